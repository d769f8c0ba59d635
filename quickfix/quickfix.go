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
	Remedies   []string // lines that mended this same failure before, best first
	// PortHolder describes the process that listens on a port, or gives 0. It may be nil.
	PortHolder func(port int) (pid int, description string)
}

// Engine keeps the index of programs warm. The zero value is ready, and it is safe for concurrent use.
type Engine struct{ index inventory.Index }

// proposal is a fix in the making.
type proposal struct {
	line  string
	why   string
	cost  float64 // about the number of slips that it assumes; the cheapest comes first
	from  int     // where the statement that failed starts in line
	final bool    // it changes what exists, so the rest of the line cannot be checked
	wary  bool    // the output chose it, or it overwrites something
}

const (
	maxFixes = 5
	// alsoRan is how much more than the best a fix may cost and still be offered.
	alsoRan = 0.35
	// tied is how much more it may cost and still be of high relevance.
	tied = 0.1
)

// Fixes returns the fixes for a finished command, best first.
func (e *Engine) Fixes(command record.Command, setting Setting) []record.Fix {
	if command.ExitCode == nil || stopped(*command.ExitCode) {
		return nil
	}
	var fixes []record.Fix
	if command.Failed() {
		q := newInquiry(&e.index, command, setting)
		fixes = append(remembered(command, setting.Remedies), q.rank(q.propose())...)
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

// rank finishes the likeliest proposals, and makes fixes of the best and of those that cost little more.
func (q *inquiry) rank(proposals []proposal) (fixes []record.Fix) {
	byCost := func(a, b proposal) int { return cmp.Compare(a.cost, b.cost) }
	slices.SortStableFunc(proposals, byCost)
	proposals = proposals[:min(len(proposals), 2*maxFixes)]
	for i, p := range proposals {
		proposals[i] = q.withoutDone(q.recheck(p))
	}
	slices.SortStableFunc(proposals, byCost)
	proposals = slices.DeleteFunc(proposals, func(p proposal) bool { return !p.offerable(q.command) })
	for _, p := range proposals {
		behind := p.cost - proposals[0].cost
		if behind > alsoRan {
			break
		}
		p.wary = p.wary || q.overwrites(p)
		fix := p.fix()
		if behind > tied {
			fix.Relevance = min(fix.Relevance, record.Medium)
		}
		fixes = append(fixes, fix)
	}
	return fixes
}

func remembered(command record.Command, remedies []string) (fixes []record.Fix) {
	for _, line := range remedies {
		if p := (proposal{line: line, why: "this worked last time"}); p.offerable(command) {
			fixes = append(fixes, p.fix())
		}
	}
	return fixes
}

func (p proposal) offerable(command record.Command) bool {
	line := strings.TrimSpace(p.line)
	return line != "" && line != strings.TrimSpace(command.Line) && policy.Typeable(line) && policy.Typeable(p.why)
}

// stopped reports whether a status is that of Ctrl-C, a kill, a broken pipe or Ctrl-Z.
func stopped(status int) bool { return slices.Contains([]int{130, 137, 141, 143, 146, 148}, status) }

func (p proposal) fix() record.Fix {
	line := strings.TrimSpace(p.line)
	fix := record.Fix{Kind: record.TerminalCommand, Source: record.FromRule, Title: line, Line: line, Description: p.why, Wary: p.wary}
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
