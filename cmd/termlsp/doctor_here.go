package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/autostart"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/link"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/setup"
	"github.com/termlsp/termlsp/internal/sys/workspace"
	"github.com/termlsp/termlsp/internal/wrapper"
	"github.com/termlsp/termlsp/internal/wrapper/render"
)

// This file follows an error's way from this terminal to an editor, and says where it would stop.

func (d *doctor) checkSetUp(ctx context.Context) {
	parts, err := setup.Plan(ctx, setup.Request{})
	if err != nil {
		d.report(yellow, "set-up", "%v", err)
		return
	}
	var done, pending []string
	for _, part := range parts {
		switch {
		case part.Lacks != nil:
			d.report(yellow, "set-up", "%s: %v", part.Name, part.Lacks)
		case part.IsDone():
			done = append(done, part.Name)
		default:
			pending = append(pending, part.Name)
		}
	}
	if len(done) > 0 {
		d.report(green, "set-up", "done for %s", strings.Join(done, ", "))
	}
	if len(pending) > 0 {
		d.report(yellow, "set-up", "missing or out of date for %s; run `%s setup`",
			strings.Join(pending, ", "), wrapper.ProgramName())
	}
}

func (d *doctor) checkHere(ctx context.Context) {
	dir, err := os.Getwd()
	if err != nil {
		d.report(yellow, "here", "cannot tell the working directory: %v", err)
		return
	}
	d.line("\nErrors in %s:", render.Printable(setup.Short(dir)))
	d.checkTerminal()
	settings := config.NewUserStore(nil).For(dir).Diagnostics
	d.checkHiding("your settings, or the project's, have", settings.Enabled, settings.Ignore)
	if len(workspace.Of([]string{dir})) == 0 {
		d.report(yellow, "project", "this is no project's directory, so no editor is shown what runs here")
		return
	}
	d.checkEditors(ctx, dir, settings)
	d.checkProblems(ctx)
}

// checkTerminal says nothing to an editor that has run the doctor itself.
func (d *doctor) checkTerminal() {
	switch {
	case autostart.IsFollowed():
		d.report(green, "terminal", "termlsp follows this one")
	case !isTerminal(os.Stdin):
	case os.Getenv("TERM_PROGRAM") == "vscode":
		d.report(dim, "terminal", "this one is VS Code's, and only the extension in its own window sees it")
	default:
		d.report(yellow, "terminal", "termlsp does not follow this one, so its errors go nowhere;\n"+
			"open a new one after `%[1]s setup`, or run `%[1]s shell`", wrapper.ProgramName())
	}
}

func (d *doctor) checkHiding(whose string, isEnabled bool, ignored []string) {
	if !isEnabled {
		d.report(yellow, "hidden", "all errors: %s diagnostics.enabled = false", whose)
	} else if len(ignored) > 0 {
		d.report(yellow, "hidden", "%s: %s that in diagnostics.ignore", render.Printable(strings.Join(ignored, ", ")), whose)
	}
}

func (d *doctor) checkEditors(ctx context.Context, dir string, own config.Diagnostics) {
	editors := link.Editors(ctx, dir)
	isLinked := func(editor link.About) bool { return editor.Sees && editor.IsCurrent() }
	elsewhere := dim
	if !slices.ContainsFunc(editors, isLinked) {
		elsewhere = yellow
		d.report(yellow, "editors", "none is linked to this directory; open it in one that is set up.\n"+
			"Helix and Emacs start termlsp only once a source file is open.")
	}
	for _, editor := range editors {
		name := render.Printable(cmp.Or(editor.Name, "an editor"))
		var roots []string
		for _, root := range editor.Roots {
			roots = append(roots, render.Printable(setup.Short(root)))
		}
		folders := cmp.Or(strings.Join(roots, ", "), "no folder")
		switch {
		case !editor.IsCurrent():
			d.report(yellow, "editors", "%s is suspended, or runs another version of termlsp; resume or restart it", name)
		case editor.Sees:
			d.report(green, "editors", "%s is linked, with %s open", name, folders)
			more := slices.DeleteFunc(editor.Ignored, func(entry string) bool { return slices.Contains(own.Ignore, entry) })
			d.checkHiding(name+"'s options for termlsp have", editor.ShowsProblems || !own.Enabled, more)
		case workspace.Folders(editor.Roots).Holds(dir):
			d.report(elsewhere, "editors", "%s has %s open, which is too wide to be a project; start it in this one",
				name, folders)
		default:
			d.report(elsewhere, "editors", "%s has only %s open", name, folders)
		}
	}
}

// checkProblems looks at what an editor would be shown now.
func (d *doctor) checkProblems(ctx context.Context) {
	a, err := projectSidecar(ctx, config.NewUserStore(nil), func(text string) { d.report(yellow, "terminals", "%s", text) })
	if err != nil {
		d.report(yellow, "problems", "%v", err)
		return
	}
	defer a.Close()
	if count := len(a.Board.All()); count > 0 {
		d.report(green, "problems", "%d in this project; `%s errors` lists them", count, wrapper.ProgramName())
	} else {
		d.report(dim, "problems", "none stands in this project")
	}
	if line, isUnplaced := unplacedFailure(ctx, a); isUnplaced {
		d.report(yellow, "problems", "%s failed, but named no line that termlsp shows, of a file in this project;\n"+
			"see diagnostics.patterns for a form of your own, and diagnostics.pathMaps for a container's paths", line)
	}
}

// unplacedFailure names the last command of this terminal, if that has failed and has given no problem.
func unplacedFailure(ctx context.Context, a *app.App) (line string, isUnplaced bool) {
	t, err := a.Core.Terminal(link.Host())
	if link.Host() == "" || err != nil || len(t.Commands()) == 0 {
		return "", false
	}
	commands := t.Commands()
	last := commands[len(commands)-1]
	result, err := t.Analysis.Result(ctx, last)
	hasFailed := last.Failed() && *last.ExitCode != record.Interrupted && !last.Unknown
	line = fmt.Sprintf("`%s`", render.Printable(analysis.Shorten(a.Guard.Mask(last.Line), 40)))
	return line, err == nil && hasFailed && len(result.Locations) == 0
}
