// Package loop takes an editor's user from a problem to a passing run: it lists what can be done at a place in a file,
// runs checks again, and says how the last one stands.
//
// A check is a command that gives or clears the problems of a compiler, a test runner or a linter. Start at
// [Loop.ActionsAt] for the menu, and at [Loop.Analysed] for how checks are followed.
package loop

import (
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/assist"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
)

// Loop is an analysis.Observer. Set every exported field before using it. It is safe for concurrent use.
type Loop struct {
	Settings  *config.Store
	Guard     *privacy.Guard
	Board     *problems.Board
	Analyzer  *analysis.Analyzer
	Core      *core.Core
	Assistant *assist.Assistant
	// OnStatus hears of each change of the status. It must neither block nor call the loop.
	OnStatus func(Status)

	mu        sync.Mutex
	runs      []*run // the recent commands, oldest first
	requested *request
	own       *core.Terminal // the sidecar's own, if it has run a line there
	status    Status
	saves     saves
	proposal  *proposal
}

// run is a command as the loop has followed it.
type run struct {
	record.Command
	isCheck     bool
	isShown     bool // It has a status, as a check has, or what is expected to be one.
	environment []string
	request     request // zero unless the loop has asked for it
}

// request is a line that the loop has asked a terminal to run.
type request struct {
	line string
	at   time.Time
	// plain is the line and its directory, without the subshell that a shell elsewhere needs.
	plain record.Command
	// onlyTypes leaves the line at a prompt, for the user to read.
	onlyTypes bool
	// origin is the command, typed by the user, that the line was made of.
	origin record.Command
	isFix  bool // It rewrites files, so it is not to be repeated unasked.
	// environment is that of origin, which a terminal of the sidecar's own has only been lent.
	environment []string
}

// maxRuns is how many commands are remembered. The checks among them are the last to go.
const maxRuns = 2 * problems.MaxCommands

// Analysed follows the user's own commands.
func (l *Loop) Analysed(news record.Analysis, hasCleared bool) {
	command := news.Command
	if command.ByAgent || command.IsPage() || command.IsLog() {
		return
	}
	looksLikeCheck := !l.knows(command.ID) && verdict.IsCheck(command) // That reads files, so the lock is not held.
	l.mu.Lock()
	defer l.mu.Unlock()
	r := l.follow(command)
	if r.Ended() { // It has been stopped, and another may have taken its place.
		return
	}
	hasGiven := slices.ContainsFunc(news.Locations, func(found record.Location) bool { return found.Kind.IsOfCheck() })
	r.Command = command
	r.Output = ""
	r.isCheck = r.isCheck || hasGiven || hasCleared
	r.isShown = r.isShown || r.isCheck || looksLikeCheck
	if r.environment == nil {
		r.environment = news.Environment
	}
	if r.isShown {
		l.setStatus(statusOf(news))
	}
	if command.Ended() {
		l.continueSaves(r)
	}
}

func (l *Loop) knows(commandID string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.run(commandID) != nil
}

// run returns nil for a command that is not remembered. It is called with the loop locked, as is follow.
func (l *Loop) run(commandID string) *run {
	for _, r := range l.runs {
		if r.ID == commandID {
			return r
		}
	}
	return nil
}

// follow returns the run of a command, which it adds if that is new.
func (l *Loop) follow(command record.Command) *run {
	if known := l.run(command.ID); known != nil {
		return known
	}
	r := &run{Command: command}
	r.EndedAt = time.Time{} // Its end is yet to be taken.
	r.isShown = slices.ContainsFunc(l.runs, func(earlier *run) bool { return earlier.isCheck && earlier.Repeats(command) })
	if l.requested != nil && strings.TrimSpace(l.requested.line) == strings.TrimSpace(command.Line) {
		r.request = *l.requested
		r.isShown = true
		l.requested = nil
	}
	if l.own != nil && l.own.ID() == command.TerminalID {
		r.environment = r.request.environment
	}
	if len(l.runs) == maxRuns {
		oldest := max(0, slices.IndexFunc(l.runs, func(old *run) bool { return !old.isCheck && old.Ended() }))
		l.runs = slices.Delete(l.runs, oldest, oldest+1)
	}
	l.runs = append(l.runs, r)
	return r
}

// Closed ends the commands that a terminal has taken with it.
func (l *Loop) Closed(terminalID string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, r := range l.runs {
		if r.TerminalID != terminalID || r.Ended() {
			continue
		}
		r.EndedAt = time.Now()
		if l.status.CommandID == r.ID {
			l.setStatus(statusOf(record.Analysis{Command: r.Command}))
		}
	}
}

// lastCheck returns the check that has ended last. One that only the journal has brought counts too. While there is
// none, a command that has looked like one will do, though it has found nothing.
func (l *Loop) lastCheck() (last record.Command, found bool) {
	checks := l.Board.Checks()
	l.mu.Lock()
	defer l.mu.Unlock()
	checks = slices.DeleteFunc(checks, func(command record.Command) bool {
		return command.ByAgent || command.IsLog() || l.run(command.ID) != nil
	})
	var presumed []record.Command
	for _, r := range l.runs {
		switch {
		case r.request.isFix || !r.Ended():
		case r.isCheck:
			checks = append(checks, r.Command)
		case r.isShown:
			presumed = append(presumed, r.Command)
		}
	}
	if len(checks) == 0 {
		checks = presumed
	}
	if len(checks) == 0 {
		return last, false
	}
	return slices.MaxFunc(checks, func(a, b record.Command) int { return a.EndedAt.Compare(b.EndedAt) }), true
}

// originOf returns the command that the user has typed, of which the loop has made another. It may be that very one.
func (l *Loop) originOf(command record.Command) record.Command {
	l.mu.Lock()
	defer l.mu.Unlock()
	if r := l.run(command.ID); r != nil && r.request.origin.ID != "" {
		return r.request.origin
	}
	return command
}

// failedWith lists the tests that still fail, of a command and of the reruns that stem from the same typed line.
func (l *Loop) failedWith(command record.Command, checker string) (failed []record.Location) {
	origin := l.originOf(command)
	ids := []string{origin.ID}
	l.mu.Lock()
	for _, r := range l.runs {
		if r.request.origin.ID == origin.ID {
			ids = append(ids, r.ID)
		}
	}
	l.mu.Unlock()
	for _, id := range ids {
		for _, test := range l.Board.Failed(id) {
			isSame := func(other record.Location) bool {
				return other.Subject.Test == test.Subject.Test && other.Subject.Path == test.Subject.Path
			}
			if test.Subject.Checker == checker && !slices.ContainsFunc(failed, isSame) {
				failed = append(failed, test)
			}
		}
	}
	return failed
}

// Dismiss drops a command's diagnostics and its status, or with "" all. It also stops a run that nobody can see.
func (l *Loop) Dismiss(commandID string) {
	l.Analyzer.Dismiss(commandID)
	_ = l.stopOwn() // A fix is left to finish.
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.status.State != Running && (commandID == "" || commandID == l.status.CommandID) {
		l.setStatus(Status{State: None})
	}
}

// Problem finds one of a command's diagnostics. With "" for either id, it takes the last failure, or the worst.
func (l *Loop) Problem(commandID, problemID string) (record.Command, problems.Diagnostic, error) {
	command, err := l.Analyzer.Recall(commandID)
	if err != nil {
		return command, problems.Diagnostic{}, err
	}
	for _, d := range l.Board.Shown(command.ID) {
		if d.ID == problemID || problemID == "" {
			return command, d, nil
		}
	}
	return command, problems.Diagnostic{}, record.Refuse(record.Stale,
		"%s has no such problem now; run it again", analysis.Title(command.Line))
}
