// Package quickfix finds the commands that would mend a failed one, with no model and no network.
// It reads the output and the disk, and runs nothing. docs/fixes.md describes the mechanisms.
package quickfix

import (
	"path/filepath"
	"slices"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

// Setting is what exists for the terminal in which a command ran.
type Setting struct {
	Names      record.Names
	Home       string
	Privileged bool     // the shell is root's, so sudo changes nothing
	Worked     []string // earlier lines that succeeded
	Remedies   []string // lines that mended this same failure before, best first
	// PortHolder describes the process that listens on a port, or gives 0. It may be nil.
	PortHolder func(port int) (pid int, description string)
}

// Engine keeps the index of programs warm. The zero value is ready, and it is safe for concurrent use.
type Engine struct{ index inventory.Index }

// Fixes returns the fixes for a finished command, best first.
func (e *Engine) Fixes(command record.Command, setting Setting) []record.Fix {
	if command.ExitCode == nil || stopped(*command.ExitCode) {
		return nil
	}
	var fixes []record.Fix
	if command.Failed() {
		q := newInquiry(&e.index, command, setting).asCorrected()
		fixes = append(q.remembered(), q.rank(q.propose())...)
	} else if fixes = pullRequest(command); MayHideFailure(command) {
		q := newInquiry(&e.index, command, setting)
		fixes = append(fixes, q.rank(q.masked())...)
	}
	var distinct []record.Fix
	for _, fix := range fixes {
		if len(distinct) < maxFixes && !slices.ContainsFunc(distinct, func(other record.Fix) bool { return other.Title == fix.Title }) {
			distinct = append(distinct, fix)
		}
	}
	return distinct
}

// stopped reports whether a status is that of Ctrl-C, a kill, a broken pipe or Ctrl-Z.
func stopped(status int) bool { return slices.Contains([]int{130, 137, 141, 143, 146, 148}, status) }

// Programs names the programs that a command runs, those behind sudo, npx and the like included.
func Programs(command record.Command) (names []string) {
	for _, s := range newInquiry(nil, record.Command{Line: command.Line, Shell: command.Shell}, Setting{}).slots {
		if s.Kind == grammar.Program || s.Kind == grammar.Packaged || s.Kind == grammar.Module {
			names = append(names, filepath.Base(s.Text))
		}
	}
	return names
}
