package terminal

import (
	"os"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// Observe returns a terminal whose output the caller feeds, as an editor does from its own PTY. Given a shell, it
// also returns how the caller should start that.
func Observe(options Options, host Host) (*Terminal, *Launch, error) {
	t := newLocal(record.Observed, options, host)
	if options.Shell == "" {
		return t.terminal(), nil, nil
	}
	t.nonce = shellint.NewNonce()
	launch, err := Prepare(options.Shell, options.Args, "", options.Cwd, t.nonce, os.LookupEnv)
	if err != nil {
		return nil, nil, err
	}
	t.inbox = openInbox(launch)
	return t.terminal(), &launch, nil
}

// NewTab returns a terminal that is fed what a browser's tab logs.
func NewTab(options Options, host Host) *Terminal {
	options.Shell = record.BrowserShell
	return newLocal(record.Tab, options, host).terminal()
}

// NewLog returns a terminal that is told what a log says, through Report.
func NewLog(options Options, host Host) *Terminal {
	options.Shell = record.LogShell
	return newLocal(record.Observed, options, host).terminal()
}

// Rename gives the terminal another name.
func (t *Local) Rename(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.isOver() {
		t.info.Name = name
		t.announce()
	}
}

// Begin starts a command whose boundaries the caller knows. It takes Line, Vouched and Cwd, of which an empty
// one leaves the last.
func (t *Local) Begin(command record.Command) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.isSuperseded() || t.isOver() { // A tab that an editor has closed may go on loading pages.
		t.endReported(nil)
		return
	}
	t.beginReported(command.Line, command.Cwd)
	t.own().run.command.Vouched = command.Vouched
}

// End ends the command that Begin started, if there is one.
func (t *Local) End(exitCode *int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.endReported(exitCode)
}

// Report records a whole command. Its output may hold escapes, and either kind of line end.
func (t *Local) Report(line, cwd string, exitCode *int, output string) record.Command {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.isSuperseded() {
		now := time.Now()
		return record.Command{TerminalID: t.id, Line: line, Cwd: cwd, ExitCode: exitCode, StartedAt: now, EndedAt: now}
	}
	t.beginReported(line, cwd)
	t.scan([]byte(strings.ReplaceAll(output, "\n", "\r\n")))
	t.endReported(exitCode)
	return t.commands[len(t.commands)-1]
}

// beginReported starts a command that only endReported can end.
func (t *Local) beginReported(line, cwd string) {
	own := t.own()
	t.endReported(nil)
	t.finish(own, nil)
	own.input.reset()
	if cwd != "" {
		own.cwd = cwd
	}
	own.trusted = false
	t.info.Integrated = true
	t.unechoed = false
	t.begin(own, line)
	own.run.reported = true
	t.announce()
}

func (t *Local) endReported(exitCode *int) {
	own := t.own()
	if own.run == nil || !own.run.reported {
		return
	}
	t.scanner = shellint.Scanner{}
	t.screen.Interrupt()
	t.finish(own, exitCode)
	t.screen.FreshLine() // The editor feeds no prompt, which would have ended the line.
	t.info.State = record.Prompt
	t.announce()
}
