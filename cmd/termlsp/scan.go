package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/link"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

func scanCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "scan [FILE]",
		Short: "Show the errors of a log, such as CI's, in your editor",
		Long: "Find the errors in a log, from the file or standard input, and mark them in this project's files.\n" +
			"The exit code is 1 if there is an error.",
		Example: "  gh run view --log-failed | termlsp scan\n  termlsp scan build.log",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			found, err := scan(args)
			if err != nil {
				return err
			}
			if len(found) == 0 && !asJSON {
				warn("the log names no problem in this project's files")
			}
			if err := printProblems(found, asJSON); err != nil || !problems.HasErrors(found) {
				return err
			}
			return exitStatus(1)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print only {diagnostics}")
	return cmd
}

// scan reads the file that args name, or else standard input.
func scan(args []string) ([]record.Location, error) {
	log, name := os.Stdin, "standard input"
	if len(args) > 0 && args[0] != "-" {
		name = args[0]
		var err error
		if log, err = os.Open(name); err != nil {
			return nil, cannotRead(name, err)
		}
		defer log.Close()
	} else if isTerminal(os.Stdin) {
		return nil, errors.New("name a log, or pipe one in, as in: gh run view --log-failed | termlsp scan")
	}
	a := app.New(app.Options{Role: app.Bare, Settings: userSettings()})
	defer a.Close()
	const cols, rows = 200, 50
	options := terminal.Options{ID: terminal.NewID(), Name: "termlsp scan", Cols: cols, Rows: rows}
	options.Incognito = privacy.RunsPrivately()
	source := link.NewSource(a.Guard, options.ID, 0)
	a.Core.Follow(func(t *terminal.Local) analysis.Follower {
		source.Start(t)
		return source
	})
	t, err := a.Core.OpenLog(options)
	if err != nil {
		return nil, err
	}
	defer source.Close(nil)
	defer t.Analysis.Drain(timeouts.Limit(drainTimeout))
	title := shellint.Join("sh", append([]string{"termlsp", "scan"}, args...))
	found, err := t.Analysis.ReadLog(context.Background(), title, log)
	if err != nil {
		return nil, cannotRead(name, err)
	}
	return found.Locations, nil
}

func cannotRead(name string, err error) error {
	if ofPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = ofPath.Err
	}
	return fmt.Errorf("cannot scan %s: %w", name, err)
}
