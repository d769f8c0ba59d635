package terminal

import (
	"os"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// Observe returns a terminal whose PTY is an editor's. Given a shell, it also returns how the
// editor should start that.
func Observe(options Options) (*Terminal, *Launch, error) {
	if options.Shell == "" {
		return newTerminal(record.Observed, options), nil, nil
	}
	nonce := shellint.NewNonce()
	launch, err := Prepare(options.Shell, options.Args, "", options.Cwd, nonce, os.LookupEnv)
	if err != nil {
		return nil, nil, err
	}
	t := newTerminal(record.Observed, options)
	t.nonce = nonce
	t.inbox = openInbox(launch)
	return t, &launch, nil
}

// Tab returns a terminal that is fed what a browser's tab logs.
func Tab(options Options) *Terminal {
	options.Shell = record.BrowserShell
	return newTerminal(record.Tab, options)
}

// IsTab reports whether the terminal is a browser's tab.
func (t *Terminal) IsTab() bool { return t.tab }

// Rename gives the terminal another name.
func (t *Terminal) Rename(name string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.info.State != record.Exited {
		t.info.Name = name
		t.announce()
	}
}

// Begin starts a command whose boundaries the editor knows. An empty cwd leaves the last one.
func (t *Terminal) Begin(line, cwd string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.isSuperseded() || t.info.State == record.Exited { // an editor can close a tab that goes on loading pages
		t.endBounded(nil)
		return
	}
	t.beginBounded(line, cwd)
}

// End ends the command that Begin started, if there is one.
func (t *Terminal) End(exitCode *int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.endBounded(exitCode)
}

// Report records a whole command. Its output may hold escapes, and either kind of line end.
func (t *Terminal) Report(line, cwd string, exitCode *int, output string) record.Command {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.isSuperseded() {
		return record.Command{TerminalID: t.id, Line: line, Cwd: cwd, ExitCode: exitCode, StartedAt: time.Now(), EndedAt: time.Now()}
	}
	t.beginBounded(line, cwd)
	t.scanner.Scan([]byte(strings.ReplaceAll(output, "\n", "\r\n")), (*stream)(t))
	t.endBounded(exitCode)
	return t.commands[len(t.commands)-1]
}

func (t *Terminal) beginBounded(line, cwd string) {
	own := t.sessions[0]
	t.endBounded(nil)
	t.finish(own, nil)
	own.input.reset()
	if cwd != "" {
		own.cwd = cwd
	}
	own.trusted, t.info.Integrated, t.unechoed = false, true, false
	t.begin(own, line)
	own.run.bounded = true
	t.announce()
}

func (t *Terminal) endBounded(exitCode *int) {
	own := t.sessions[0]
	if own.run == nil || !own.run.bounded {
		return
	}
	t.scanner = shellint.Scanner{}
	t.screen.Interrupt()
	t.finish(own, exitCode)
	t.screen.FreshLine() // in place of the prompt, which is not fed
	t.info.State = record.Prompt
	t.announce()
}
