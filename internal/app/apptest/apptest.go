// Package apptest builds the whole program inside a test's process, with terminals that need no shell. The quick
// tests of the packages below the faces start here.
package apptest

import (
	"context"
	"sync/atomic"
	"testing"

	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/internal/loop"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
)

// App is an editor's sidecar in a home of its own, whose workspace is the home's.
type App struct {
	*app.App
	Home   *testenv.Home
	Editor *Typist
	t      testing.TB
	status atomic.Pointer[loop.Status]
}

// New builds an app with the user's settings, in TOML, and closes it when the test ends. listener may be nil.
func New(t testing.TB, settings string, listener core.Listener) *App {
	home := testenv.NewHome(t)
	home.Enter()
	a := &App{Home: home, Editor: &Typist{Lines: make(chan string, 16)}, t: t}
	store := config.NewStore(home.Put("~/config.toml", settings), func(problem config.Problem) { t.Error(problem) })
	a.App = app.New(app.Options{
		Role: app.EditorSidecar, Settings: store, Listener: listener, Editor: a.Editor, Explains: true,
		OnStatus: func(status loop.Status) { a.status.Store(&status) },
	})
	t.Cleanup(a.Close)
	a.Core.SetRoots([]string{home.Work})
	return a
}

// Status returns the newest check's, in its few words.
func (a *App) Status() string {
	if status := a.status.Load(); status != nil {
		return status.Text
	}
	return ""
}

// Observe opens a terminal in the workspace, whose commands the test reports with Ran.
func (a *App) Observe() *core.Terminal {
	a.t.Helper()
	t, _, err := a.Core.Observe(terminal.Options{Cols: 80, Rows: 24})
	if err != nil {
		a.t.Fatal(err)
	}
	return t
}

// Ran reports a finished command in an observed terminal, and waits until it has been analysed. Nothing runs.
func (a *App) Ran(t *core.Terminal, line string, exitCode int, output string) record.Analysis {
	a.t.Helper()
	command := t.Local.Report(line, "", &exitCode, output)
	analysis, err := t.Analysis.Result(a.t.Context(), command)
	if err != nil {
		a.t.Fatal(err)
	}
	return analysis
}

// Attach links a wrapped terminal in the workspace, as another process would.
func (a *App) Attach() (*core.Attachment, *Owner) {
	a.t.Helper()
	owner := &Owner{}
	attachment := a.Core.Attach(core.Identity{TerminalID: terminal.NewID()}, owner)
	if err := attachment.Describe(record.Terminal{Cwd: a.Home.Work, Shell: "bash", State: record.Prompt}); err != nil {
		a.t.Fatal(err)
	}
	return attachment, owner
}

// Typist notes the lines that it is asked to type. One that was to run ends in a newline.
type Typist struct {
	Typed []string
	// Lines has the same, for a test that waits for them. It may be nil.
	Lines chan string
}

// SendText is part of core.Editor.
func (t *Typist) SendText(_, text string, execute bool) terminal.Receipt {
	if execute {
		text += "\n"
	}
	t.Typed = append(t.Typed, text)
	select {
	case t.Lines <- text:
	default:
	}
	return terminal.Done(nil)
}

// Owner stands for the process that owns a wrapped terminal, and notes what it is asked.
type Owner struct {
	Typist
	Scopes []core.Scope
}

//revive:disable:exported They are core.Owner's.

func (o *Owner) Rescope(scope core.Scope)           { o.Scopes = append(o.Scopes, scope) }
func (o *Owner) Subscribe(bool, bool)               {}
func (o *Owner) Write(keys []byte) terminal.Receipt { return o.SendText("", string(keys), false) }

func (o *Owner) Type(suggestion terminal.Suggestion) terminal.Receipt {
	return o.SendText("", suggestion.Line, suggestion.Execute)
}

func (o *Owner) Text(int) terminal.Reply[terminal.Text] {
	return terminal.Pending(func(context.Context) (terminal.Text, error) { return terminal.Text{}, nil })
}
