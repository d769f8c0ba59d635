package core_test

import (
	"slices"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/app/apptest"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
)

// events notes what a face would hear, but for changes of state.
type events struct {
	core.NopListener
	heard []string
}

func (e *events) Opened(info record.Terminal) { e.heard = append(e.heard, "opened "+string(info.Kind)) }
func (e *events) Started(c record.Command)    { e.heard = append(e.heard, "started "+c.Line) }
func (e *events) Executed(c record.Command)   { e.heard = append(e.heard, "executed "+c.Line) }
func (e *events) Closed(record.Terminal)      { e.heard = append(e.heard, "closed") }

func (e *events) want(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(e.heard, want) {
		t.Errorf("heard %q, want %q", e.heard, want)
	}
}

func TestTheActiveTerminalIsThePersonsLatest(t *testing.T) {
	a := apptest.New(t, "", nil)
	wantActive := func(after string, want *core.Terminal) {
		t.Helper()
		if got, err := a.Core.Terminal(""); got != want {
			t.Errorf("after %s, another terminal is active (%v)", after, err)
		}
	}
	first := a.Observe()
	second := a.Observe()
	wantActive("opening", second)
	a.Ran(first, "ls", 0, "")
	wantActive("a command", first)
	second.Focus()
	wantActive("a focus", second)

	tab, err := a.Core.OpenTab(a.Home.Work)
	if err != nil {
		t.Fatal(err)
	}
	tab.Load("http://localhost/")
	wantActive("a tab's page", second)
	second.Close()
	wantActive("closing", first)
}

func TestAClosedTerminalAndItsCommandsAreNotFound(t *testing.T) {
	a := apptest.New(t, "", nil)
	observed := a.Observe()
	id := a.Ran(observed, "ls", 0, "").Command.ID
	if _, command, err := a.Core.Command(id); err != nil || command.Line != "ls" {
		t.Fatalf("got %q, %v", command.Line, err)
	}
	observed.Close()
	for _, terminalID := range []string{"", observed.ID()} {
		if _, err := a.Core.Terminal(terminalID); record.ReasonOf(err) != record.TerminalNotFound {
			t.Errorf("terminal %q: %v", terminalID, err)
		}
	}
	if _, _, err := a.Core.Command(id); record.ReasonOf(err) != record.CommandNotFound {
		t.Errorf("command: %v", err)
	}
}

func TestOpenTerminalsAreLimited(t *testing.T) {
	a := apptest.New(t, "", nil)
	for range 256 {
		a.Observe()
	}
	if _, _, err := a.Core.Observe(terminal.Options{}); record.ReasonOf(err) != record.Limit {
		t.Errorf("one too many: %v", err)
	}
	a.Core.Terminals()[0].Close()
	a.Observe()
}

func TestAFaceIsNotToldThatItOpenedATerminal(t *testing.T) {
	face := &events{}
	a := apptest.New(t, "", face)
	observed := a.Observe()
	a.Ran(observed, "ls", 0, "")
	observed.Close()
	face.want(t, "started ls", "executed ls", "closed")
}

func TestAMirrorsCommandStartsAndEndsOnce(t *testing.T) {
	face := &events{}
	a := apptest.New(t, "", face)
	attachment, _ := a.Attach()
	send := func(id, line string, ended bool) {
		command := record.Command{ID: id, Line: line, Cwd: a.Home.Work, StartedAt: time.Now()}
		if ended {
			command.EndedAt = time.Now()
		}
		attachment.Analysed(record.Analysis{Command: command})
	}
	own := attachment.TerminalID
	send(own+"-1", "followed", false)
	send(own+"-1", "followed", false)
	send(own+"-1", "followed", true)
	send(own+"-1", "followed", true)
	send(own+"-2", "heard of late", true)
	send("another-1", "of another terminal", true)
	send(own+"-3", "cut off", false)
	attachment.Detach(nil)
	face.want(t, "opened wrapped", "started followed", "executed followed",
		"started heard of late", "executed heard of late", "started cut off", "executed cut off", "closed")
}

func TestAnOwnerIsToldItsScopeWhenThatChanges(t *testing.T) {
	a := apptest.New(t, "", nil)
	_, owner := a.Attach()
	a.Observe()
	a.Core.SetRoots([]string{a.Home.Work})
	a.Core.SetRoots([]string{a.Home.Dir})
	if len(owner.Scopes) != 2 {
		t.Fatalf("told %+v", owner.Scopes)
	}
	first, second := owner.Scopes[0], owner.Scopes[1]
	if !first.Folders.Holds(a.Home.Work) || second.Folders.Holds(a.Home.Work) || first.Whole || second.Whole {
		t.Errorf("told %+v", owner.Scopes)
	}
}

func TestAnEditorSeesAllOfATerminalThatItLaunched(t *testing.T) {
	a := apptest.New(t, "", nil)
	const shellPID = 4242
	if _, _, err := a.Core.Observe(terminal.Options{PID: shellPID}); err != nil {
		t.Fatal(err)
	}
	for identity, want := range map[core.Identity]bool{
		{EditorID: a.Core.ID()}:               true,
		{Session: shellPID}:                   true,
		{EditorID: "another", Session: 31337}: false,
	} {
		owner := &apptest.Owner{}
		identity.TerminalID = terminal.NewID()
		a.Core.Attach(identity, owner)
		if got := owner.Scopes[0].Whole; got != want {
			t.Errorf("%+v: whole is %v", identity, got)
		}
	}
}
