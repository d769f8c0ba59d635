package link_test

import (
	"context"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/rundir"
	"github.com/termlsp/termlsp/internal/terminal"
)

// willingEditor says that it has typed whatever it is given.
type willingEditor struct{ wasAsked atomic.Bool }

func (e *willingEditor) SendText(string, string, bool) terminal.Receipt {
	e.wasAsked.Store(true)
	return terminal.Done(nil)
}

// openings passes on the id of each terminal that links itself.
type openings struct {
	core.NopListener
	ids chan string
}

func (o openings) Opened(info record.Terminal) { o.ids <- info.ID }

// sidecar starts a sidecar that listens for links, with a directory as its workspace.
func sidecar(t *testing.T, dir string, options app.Options) *app.App {
	t.Helper()
	options.Settings = config.NewStore("", nil)
	a := app.New(options)
	t.Cleanup(a.Close)
	a.Core.SetRoots([]string{dir})
	if err := a.Links.Listen(func(warning string) { t.Error(warning) }); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestAnAgentsLineForAnEditorsTerminalIsRefusedAndClaimsNothing(t *testing.T) {
	sockets, err := os.MkdirTemp("", "link") // The path of t.TempDir is too long for a socket.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(sockets) })
	t.Setenv(rundir.Variable, sockets)
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("TERMLSP_PATIENCE", "30s")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()

	dir := t.TempDir()
	editor := &willingEditor{}
	linked := openings{ids: make(chan string, 1)}
	editors := sidecar(t, dir, app.Options{Role: app.EditorSidecar, Editor: editor})
	agents := sidecar(t, dir, app.Options{Role: app.AgentSidecar, Listener: linked})
	observed, _, err := editors.Core.Observe(terminal.Options{Cwd: dir, Cols: 80, Rows: 24})
	if err != nil {
		t.Fatal(err)
	}
	observed.Local.Report("true", dir, new(0), "") // This leaves it at a prompt, where it would take a line.
	select {
	case <-linked.ids:
	case <-ctx.Done():
		t.Fatal("the terminal did not link itself to the agent's sidecar")
	}
	mirror, err := agents.Core.Terminal(observed.ID())
	if err != nil {
		t.Fatal(err)
	}

	request := &terminal.Request{ID: "request", Line: "make", Dir: dir}
	err = mirror.Type(terminal.Suggestion{Line: request.Line, Dir: dir, Execute: true, For: request}).Err(ctx)
	if err == nil || err.Error() != terminal.ErrCannotType.Error() {
		t.Errorf("typing gave %v, want %v", err, terminal.ErrCannotType)
	}
	if editor.wasAsked.Load() {
		t.Error("the editor was asked to type the agent's line")
	}
	next := observed.Local.Report("ls", dir, new(0), "")
	if next.Line != "ls" || next.ByAgent || next.RequestID != "" {
		t.Errorf("the person's next command was recorded as %+v", next)
	}
}
