package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/setup"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

func (d *doctor) checkShells(ctx context.Context) {
	own := shellint.DefaultProgram()
	if shellint.ForProgram(own).Integration == nil {
		d.report(yellow, shellint.Name(own),
			"your shell has no integration, so its terminals give text but no commands; use one of those below")
	}
	for _, name := range shellint.Shells() {
		program := setup.ShellProgram(name)
		switch path, err := terminal.FindShell(program); {
		case err == nil:
			d.checkShell(ctx, path, name)
		case program == own:
			d.report(red, name, "%s cannot be run; correct $SHELL", own)
		default:
			d.report(dim, name, "not installed")
		}
	}
}

func (d *doctor) checkShell(ctx context.Context, program, name string) {
	took, err := d.runProbes(ctx, program, name)
	if err != nil {
		d.report(red, name, "%s: %v", program, err)
		return
	}
	d.report(green, name, "%s: command line, output, exit code and directory are exact (first prompt in %s)",
		program, duration(took))
}

// probe is a line that a shell runs, and what its record should hold.
type probe struct {
	what     string // names it in a message
	line     string // is typed after a space, which keeps it out of the history
	output   string
	exitCode int
}

// commonProbes read the same in every shell. They need no program but /bin/sh, since PATH may lack any.
var commonProbes = []probe{
	{"a failing command", `/bin/sh -c 'echo termlsp; exit 3'`, "termlsp", 3},
	{"a silent command", `/bin/sh -c 'exit 4'`, "", 4},
	{"a pipeline", `/bin/sh -c 'echo one' | /bin/sh -c 'read word; echo $word two'`, "one two", 0},
	{"a line with quotes", `/bin/sh -c 'printf %s $0$1' 'a;b\c' "d"`, `a;b\cd`, 0},
}

// ownProbes are for the shells whose language has more to try.
var ownProbes = map[string][]probe{
	"bash": {{"a subshell", "(exit 5)", "", 5}, {"a list of builtins", "true && false", "", 1}},
	"zsh":  {{"a subshell", "(exit 5)", "", 5}, {"a list of builtins", "true && false", "", 1}},
	"fish": {{"a list of builtins", "true; and false", "", 1}},
	"pwsh": {{"a cmdlet", "Write-Output 'a;b'", "a;b", 0}},
}

func probesFor(shell string) []probe {
	if runtime.GOOS == "windows" && shell == "pwsh" { // Only Git's shells have a /bin/sh there.
		return ownProbes[shell]
	}
	return slices.Concat(commonProbes, ownProbes[shell])
}

const (
	startUpAdvice = "Check whether a start-up file waits for input, exits or starts another program.\n" +
		"To skip such a line under termlsp, test for TERM_PROGRAM=termlsp."
	hookAdvice = "A prompt theme or plugin may be replacing the hooks. " +
		"Try again without it, and please report which it is."
)

// runProbes starts a shell and runs the probes in it. It returns how long the first prompt took.
func (d *doctor) runProbes(ctx context.Context, program, name string) (time.Duration, error) {
	scratch, err := os.MkdirTemp("", "termlsp-doctor")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	ctx, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	start := time.Now()
	a := app.New(app.Options{Settings: config.NewStore("", nil)})
	defer a.Close()
	t, err := a.Core.Create(terminal.Options{Shell: program, Cols: 100, Rows: 30}, setup.TrialSpawn(scratch))
	if err != nil {
		return 0, err
	}
	t.Local.Start()
	if err := t.WaitUntil(ctx, func() bool { return atPrompt(t) }); err != nil {
		return 0, d.stuck(t, err, "its first prompt", startUpAdvice)
	}
	took := time.Since(start)
	for _, p := range probesFor(name) {
		cwd := t.Info().Cwd
		got, err := d.runProbe(ctx, t, p)
		if err != nil {
			return 0, err
		}
		if err := p.check(got, name, cwd); err != nil {
			return 0, err
		}
	}
	return took, nil
}

func atPrompt(t *core.Terminal) bool { return t.Info().State == record.Prompt }

// runProbe types a probe at a prompt, and returns the first record that follows.
func (d *doctor) runProbe(ctx context.Context, t *core.Terminal, p probe) (record.Command, error) {
	// Once the shell has sent the probe's own exit code, there is no use in waiting for a record that is not there.
	untilEnd, hasEnded := context.WithCancel(ctx)
	defer hasEnded()
	t.Local.Watch(terminal.Watcher{Mark: func(mark terminal.Marked) {
		if mark.Outermost && p.exitCode != 0 && mark.ExitCode != nil && *mark.ExitCode == p.exitCode {
			hasEnded()
		}
	}})
	before := len(t.Commands())
	isRecorded := func() bool { return len(t.Commands()) > before }
	if err := t.Write([]byte(" " + p.line + "\r")).Err(ctx); err != nil {
		return record.Command{}, err
	}
	if t.WaitUntil(untilEnd, isRecorded) != nil && ctx.Err() == nil && untilEnd.Err() != nil && !isRecorded() {
		return record.Command{}, fmt.Errorf("%s has no record: %s\n%s", p.what, p.line, hookAdvice)
	}
	if err := t.WaitUntil(ctx, func() bool { return isRecorded() && atPrompt(t) }); err != nil {
		return record.Command{}, d.stuck(t, err, "the end of "+p.what, hookAdvice)
	}
	return t.Commands()[before], nil
}

// stuck explains the error with which a wait for something has ended.
func (d *doctor) stuck(t *core.Terminal, err error, what, advice string) error {
	if errors.Is(err, terminal.ErrEnded) {
		return fmt.Errorf("it ended before %s.\n%s%s", what, advice, lastLines(t))
	}
	return fmt.Errorf("%v passed without %s.\n%s%s", d.timeout, what, advice, lastLines(t))
}

// check says what is wrong with the record of the probe, which ran in the named shell in cwd.
func (p probe) check(got record.Command, shell, cwd string) error {
	switch {
	case strings.TrimSpace(got.Line) != p.line || !got.Trusted || got.Shell != shell || got.Cwd != cwd:
		return fmt.Errorf("%s was recorded as %q in %s.\n%s", p.what, got.Line, got.Cwd, hookAdvice)
	case got.ExitCode == nil || *got.ExitCode != p.exitCode:
		return fmt.Errorf("the exit code of %s is wrong: %s\n%s", p.what, p.line, hookAdvice)
	case !strings.Contains(got.Output, p.output):
		return fmt.Errorf("the output of %s was recorded as %q, not %q.\n%s", p.what, got.Output, p.output, hookAdvice)
	case got.Output != p.output:
		const advice = "Have it print from the prompt instead"
		return fmt.Errorf("a hook's text gets into commands' output: %q.\n%s", got.Output, advice)
	}
	return nil
}

// lastLines quotes the end of a terminal's text, for a message that says why a shell is stuck.
func lastLines(t *core.Terminal) string {
	const limit = 300 // This is enough for an error, or for a question that a start-up file asks.
	text := strings.TrimSpace(t.Local.ScreenText(limit).Text)
	if text == "" {
		return ""
	}
	return "\nIt last printed:\n  " + strings.ReplaceAll(text, "\n", "\n  ")
}
