// Package quickfix finds the commands that would mend a failed one, with no model and no network.
// It reads the output and the disk, and runs nothing. docs/fixes.md describes the mechanisms.
package quickfix

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/quickfix/grammar"
	"github.com/termlsp/termlsp/quickfix/inventory"
)

// Setting is what exists for the terminal in which a command ran.
type Setting struct {
	Names      record.Names
	Home       string
	Privileged bool     // the shell is root's, so sudo changes nothing
	Worked     []string // earlier lines that succeeded
	// PortHolder describes the process that listens on a port, or gives 0. It may be nil.
	PortHolder func(port int) (pid int, description string)
}

// Engine keeps the index of programs warm. The zero value is ready, and it is safe for concurrent use.
type Engine struct{ index inventory.Index }

// proposal is a fix in the making.
type proposal struct {
	line   string
	why    string
	cost   float64 // about the number of slips that it assumes; the cheapest comes first
	from   int     // where the statement that failed starts in line
	final  bool    // it changes what exists, so the rest of the line cannot be checked
	copied bool
}

const (
	maxFixes = 5
	// alsoRan is how much more than the best a fix may cost and still be offered.
	alsoRan = 0.35
)

// Fixes returns the fixes for a finished command, best first.
func (e *Engine) Fixes(command record.Command, setting Setting) []record.Fix {
	if command.ExitCode == nil || stopped(*command.ExitCode) {
		return nil
	}
	if !command.Failed() {
		return pullRequest(command)
	}
	q := newInquiry(&e.index, command, setting)
	proposals := q.propose()
	byCost := func(a, b proposal) int { return cmp.Compare(a.cost, b.cost) }
	slices.SortStableFunc(proposals, byCost)
	proposals = proposals[:min(len(proposals), 2*maxFixes)]
	for i, p := range proposals {
		proposals[i] = q.withoutDone(q.recheck(p))
	}
	slices.SortStableFunc(proposals, byCost)
	var fixes []record.Fix
	best := 0.0
	for _, p := range proposals {
		fix := p.fix()
		repeated := slices.ContainsFunc(fixes, func(other record.Fix) bool { return other.Title == fix.Title })
		if repeated || fix.Line == strings.TrimSpace(command.Line) || !policy.Typeable(fix.Title) || !policy.Typeable(p.why) {
			continue
		}
		if len(fixes) == 0 {
			best = p.cost
		} else if p.cost > best+0.1 {
			fix.Relevance = min(fix.Relevance, record.Medium)
		}
		if len(fixes) < maxFixes && p.cost <= best+alsoRan {
			fixes = append(fixes, fix)
		}
	}
	return fixes
}

// stopped reports whether a status is that of Ctrl-C, a kill, a broken pipe or Ctrl-Z.
func stopped(status int) bool { return slices.Contains([]int{130, 137, 141, 143, 146, 148}, status) }

func (p proposal) fix() record.Fix {
	line := strings.TrimSpace(p.line)
	fix := record.Fix{Kind: record.TerminalCommand, Source: record.FromRule, Title: line, Line: line, Description: p.why, Wary: p.copied}
	switch {
	case p.cost <= 1.25:
		fix.Relevance = record.High
	case p.cost <= 2:
		fix.Relevance = record.Medium
	}
	return fix
}

// Programs names the programs that a command runs, those behind sudo, npx and the like included.
func Programs(command record.Command) (names []string) {
	for _, s := range newInquiry(nil, record.Command{Line: command.Line, Shell: command.Shell}, Setting{}).slots {
		if s.Kind == grammar.Program || s.Kind == grammar.Packaged || s.Kind == grammar.Module {
			names = append(names, filepath.Base(s.Text))
		}
	}
	return names
}
