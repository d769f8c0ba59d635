package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
	"github.com/termlsp/termlsp/internal/sys/workspace"
	"github.com/termlsp/termlsp/internal/wrapper/render"
	"github.com/termlsp/termlsp/server/wire"
)

func errorsCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:     "errors",
		Short:   "List the problems that stand in this project",
		Example: "  vim -q <(termlsp errors)\n  termlsp errors | fzf",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			found, err := standingProblems()
			if err != nil {
				return err
			}
			return printProblems(found, asJSON)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print only {diagnostics}")
	return cmd
}

// projectSidecar is one for a moment, and so learns what an editor would. The caller closes it.
func projectSidecar(ctx context.Context, settings *config.Store, warn func(string)) (*app.App, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, fmt.Errorf("cannot tell the working directory: %w", err)
	}
	roots := []string{cmp.Or(gitdir.Find(dir).Top, dir)}
	if len(workspace.Of(roots)) == 0 { // The home directory may be a repository.
		roots = []string{dir}
	}
	if len(workspace.Of(roots)) == 0 {
		return nil, fmt.Errorf("%s is no project's directory; run this in one", dir)
	}
	a := app.New(app.Options{Role: app.AgentSidecar, Settings: settings})
	a.Core.SetRoots(roots)
	if err := a.Listen(warn); err != nil {
		warn("the open terminals cannot be reached: " + err.Error())
	}
	a.Links.Gather(ctx)
	return a, nil
}

func standingProblems() (found []record.Location, _ error) {
	ctx, stop := untilSignalled()
	defer stop()
	a, err := projectSidecar(ctx, userSettings(), warn)
	if err != nil {
		return nil, err
	}
	defer a.Close()
	for _, d := range a.Board.All() {
		found = append(found, d.Location)
	}
	slices.SortStableFunc(found, func(a, b record.Location) int {
		return cmp.Or(cmp.Compare(a.Severity, b.Severity), strings.Compare(a.Path, b.Path), a.Line-b.Line, a.Start-b.Start)
	})
	return found, nil
}

// severityWords are those that Vim's and Emacs's default formats know.
var severityWords = map[record.Severity]string{
	record.Error: "error", record.Warning: "warning", record.Information: "info", record.Hint: "note",
}

// printProblems gives each a line as a compiler would. A column counts bytes, as Vim does.
func printProblems(found []record.Location, asJSON bool) error {
	if asJSON {
		return printJSON(map[string]any{"diagnostics": wire.Each(found, wire.FromLocation)})
	}
	dir, _ := os.Getwd() // Without it, the paths stay absolute.
	out := bufio.NewWriter(os.Stdout)
	for _, problem := range found {
		name, err := filepath.Rel(dir, problem.Path)
		if err != nil {
			name = problem.Path
		}
		message, _, _ := strings.Cut(problem.Message, "\n")
		line := fmt.Sprintf("%s:%d:%d: %s: %s", name, problem.Line, problem.Start+1, severityWords[problem.Severity], message)
		fmt.Fprintln(out, render.Printable(line))
	}
	return out.Flush()
}
