package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/autostart"
	"github.com/termlsp/termlsp/internal/link"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/server/wire"
	"github.com/termlsp/termlsp/shellint"
)

type runOptions struct {
	json, ai bool
	shell    string
}

func runCommand() *cobra.Command {
	var options runOptions
	cmd := &cobra.Command{
		Use:   "run [flags] COMMAND",
		Short: "Run a line in your shell, and show its exit code, duration and fixes",
		Long: "Run a line in your own shell, with your aliases and functions, and exit with its code.\n" +
			"One argument is a shell line; several are words, and reach the program unchanged.",
		Example: `  termlsp run 'make && ./app | head'
  termlsp run --json -- grep -r 'two words' src`,
		RunE: func(_ *cobra.Command, args []string) error {
			if options.shell == "" {
				options.shell = shellint.DefaultProgram()
			}
			line := lineOf(args, options.shell)
			if strings.TrimSpace(line) == "" {
				return errors.New("give a command to run, as in: termlsp run 'make test'")
			}
			return run(line, options)
		},
	}
	cmd.Flags().SetInterspersed(false)
	cmd.Flags().BoolVar(&options.json, "json", false, "print only {command, fixes, diagnostics}")
	cmd.Flags().BoolVar(&options.ai, "ai", false, "if it fails, ask the model for fixes too")
	cmd.Flags().StringVar(&options.shell, "shell", "", "the shell to use (default $SHELL)")
	return cmd
}

// drainTimeout is how long the command has to be analysed, for the editors, before `termlsp run` ends.
const drainTimeout = time.Second

func run(line string, options runOptions) error {
	ctx, stop := untilSignalled()
	defer stop()
	a := app.New(app.Options{Role: app.Owner, Settings: userSettings(), Warn: warn})
	id := terminal.NewID()
	source := link.NewSource(a.Guard, id, 0)
	if options.json || !autostart.IsFollowed() { // Otherwise the outer terminal reports the output already.
		a.Core.Follow(func(t *terminal.Local) analysis.Follower {
			source.Start(t)
			return source
		})
	}
	t, err := runLive(ctx, a.Core, line, options, id)
	if err != nil {
		return err
	}
	defer a.Close()
	defer func() {
		t.Analysis.Drain(timeouts.Limit(drainTimeout))
		source.Close(t.Info().ExitCode)
	}()
	commands := t.Commands()
	command := commands[len(commands)-1] // Any others ran in a shell that it started.
	errs := newPrinter(os.Stderr)
	if !options.json {
		showStatus(errs, command)
	}
	found, err := t.Analysis.Result(context.WithoutCancel(ctx), command)
	if err != nil {
		return err
	}
	if options.ai && command.Failed() {
		found.Command = privacy.AskedToSend(found.Command)
		result := a.Assistant.WithModelFixes(ctx, t, found)
		found = result.Analysis
		if err := result.ModelError; err != nil && !errors.Is(err, context.Canceled) {
			warn("no fixes from the model: " + err.Error())
		}
	}
	if options.json {
		if printout := t.Local.TakePrintout(command.ID); printout != nil {
			command.Output, command.OmittedBytes = printout.Text()
		}
		result := runResult{
			Command:     wire.FromCommand(command),
			Fixes:       wire.Each(found.Fixes, wire.FromFix),
			Diagnostics: wire.Each(found.Locations, wire.FromLocation),
		}
		if err := printJSON(result); err != nil {
			return err
		}
	} else {
		showLocations(errs, found)
		showFixes(errs, found.Fixes)
	}
	if command.ExitCode == nil {
		return exitStatus(interrupted)
	}
	return exitStatus(*command.ExitCode)
}

type runResult struct {
	Command     wire.Command          `json:"command"`
	Fixes       []wire.Fix            `json:"fixes"`
	Diagnostics []wire.FileDiagnostic `json:"diagnostics"`
}

func showStatus(p printer, command record.Command) {
	took := p.paint(dim, "in "+duration(command.EndedAt.Sub(command.StartedAt)))
	switch {
	case command.ExitCode == nil:
		p.line("%s %s", p.paint(yellow, "✗ stopped"), took)
	case command.Failed():
		p.line("%s %d %s", p.paint(red, "✗ exit"), *command.ExitCode, took)
	default:
		p.line("%s 0 %s", p.paint(green, "✓ exit"), took)
	}
}

func showFixes(p printer, fixes []record.Fix) {
	for _, fix := range fixes {
		p.line("%s", strings.TrimRight("  fix: "+p.paint(bold, fix.Title)+"  "+p.paint(dim, fix.Description), " "))
	}
}

func showLocations(p printer, found record.Analysis) {
	const maxShown = 5
	for _, location := range found.Locations[:min(len(found.Locations), maxShown)] {
		name := location.Path
		if relative, err := filepath.Rel(found.Command.Cwd, name); err == nil {
			name = relative
		}
		message, _, _ := strings.Cut(location.Message, "\n")
		p.line("  at:  %s:%d  %s", name, location.Line, p.paint(dim, message))
	}
	if more := len(found.Locations) - maxShown; more > 0 {
		p.line("       %s", p.paint(dim, fmt.Sprintf("and %d more", more)))
	}
}
