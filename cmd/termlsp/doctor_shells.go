package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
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
		program := name
		if shellint.Name(own) == name {
			program = own
		}
		switch path, err := exec.LookPath(program); {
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
	took, err := d.runProbe(ctx, program, name)
	if err != nil {
		d.report(red, name, "%s: %v", program, err)
		return
	}
	d.report(green, name, "%s: command line, output, exit code and directory are exact (first prompt in %s)",
		program, duration(took))
}

// The probe is the line that each shell runs. It reads the same in all of them, and its leading space
// keeps it out of the history.
const (
	probeLine     = ` /bin/sh -c 'echo termlsp; exit 3'`
	probeOutput   = "termlsp"
	probeExitCode = 3
)

const (
	startUpAdvice = "Check whether a start-up file waits for input, exits or starts another program, such as tmux.\n" +
		"To skip such a line under termlsp, test for TERM_PROGRAM=termlsp."
	hookAdvice = "A prompt theme or plugin may be replacing the hooks. " +
		"Try again without it, and please report which it is."
)

// runProbe starts a shell and runs the probe in it. It returns how long the first prompt took.
func (d *doctor) runProbe(ctx context.Context, program, name string) (time.Duration, error) {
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
	spawn := terminal.Spawn{HistoryFile: filepath.Join(scratch, "history")}
	t, err := a.Core.Create(terminal.Options{Shell: program, Cols: 100, Rows: 30}, spawn)
	if err != nil {
		return 0, err
	}
	t.Local.Start()
	await := func(what, advice string, done func() bool) error {
		switch err := t.WaitUntil(ctx, done); {
		case err == nil:
			return nil
		case errors.Is(err, terminal.ErrEnded):
			what = "it ended before " + what
		default:
			what = fmt.Sprintf("%v passed without %s", d.timeout, what)
		}
		return errors.New(what + ".\n" + advice + lastLines(t))
	}
	atPrompt := func() bool { return t.Info().State == record.Prompt }
	if err := await("its first prompt", startUpAdvice, atPrompt); err != nil {
		return 0, err
	}
	took := time.Since(start)
	cwd := t.Info().Cwd

	if err := t.Write([]byte(probeLine + "\r")).Err(ctx); err != nil {
		return 0, err
	}
	hasEnded := func() bool { return len(t.Commands()) > 0 && atPrompt() }
	if err := await("the end of a command", hookAdvice, hasEnded); err != nil {
		return 0, err
	}
	return took, checkProbe(t.Commands()[0], name, cwd)
}

// checkProbe says what is wrong with the record of the probe, which ran in the named shell in cwd.
func checkProbe(got record.Command, shell, cwd string) error {
	isProbe := strings.TrimSpace(got.Line) == strings.TrimSpace(probeLine)
	switch {
	case !isProbe || !got.Trusted || got.Shell != shell || got.Cwd != cwd:
		return fmt.Errorf("the command was recorded as %q in %s.\n%s", got.Line, got.Cwd, hookAdvice)
	case got.ExitCode == nil || *got.ExitCode != probeExitCode:
		return fmt.Errorf("the exit code is wrong.\n%s", hookAdvice)
	case got.Output != probeOutput:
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
