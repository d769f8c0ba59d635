package loop_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/app/apptest"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/loop"
	"github.com/termlsp/termlsp/internal/record"
)

const (
	makeRule = "[[fixes.rules]]\ncommandLineMatcher = 'make'\ncommand = 'ls -l'\n"
	model    = "ai = { provider = 'openai', model = 'm', baseUrl = 'http://127.0.0.1:1' }\n"
	gccError = "main.c:1:5: error: 'cuont' undeclared; did you mean 'count'?\n"
	goTests  = "package shop\n\nfunc TestA(t *testing.T) {\n\tt.Fail()\n}\n\nfunc TestB(t *testing.T) {\n\tt.Error()\n}\n"
	aFails   = "--- FAIL: TestA (0.00s)\n    a_test.go:4: no\n"
	bFails   = "--- FAIL: TestB (0.00s)\n    a_test.go:8: no\n"
	goFails  = "FAIL\nFAIL\tshop\t0.1s\n"
)

// desk is an editor with one terminal of its own, whose lines it vouches for.
type desk struct {
	*apptest.App
	t        *testing.T
	terminal *core.Terminal
}

func newDesk(t *testing.T, settings string) desk {
	a := apptest.New(t, settings+"\n"+makeRule, nil)
	a.Home.Put("main.c", "int cuont;\n\n")
	a.Home.Put("go.mod", "module shop\n")
	a.Home.Put("a_test.go", goTests)
	return desk{App: a, t: t, terminal: a.Observe()}
}

func (d desk) begin(line string) {
	d.terminal.Local.Begin(record.Command{Line: line, Vouched: true})
	d.terminal.Analysis.Drain(time.Minute)
}

func (d desk) end(exitCode int, output string) {
	d.terminal.Local.Feed([]byte(strings.ReplaceAll(output, "\n", "\r\n")))
	d.terminal.Local.End(&exitCode)
	d.terminal.Analysis.Drain(time.Minute)
}

func (d desk) run(line string, exitCode int, output string) {
	d.begin(line)
	d.end(exitCode, output)
}

func (d desk) actions(name string, line int) []loop.Action {
	d.t.Helper()
	place := loop.Place{Path: d.Home.Path(name), First: line, Last: line, Cursor: func(string) int { return 0 }}
	actions, err := d.Loop.ActionsAt(place)(d.t.Context())
	if err != nil {
		d.t.Fatal(err)
	}
	return actions
}

func (d desk) wantActions(when string, line int, want ...string) {
	d.t.Helper()
	var titles []string
	for _, action := range d.actions("main.c", line) {
		titles = append(titles, action.Title)
	}
	if !slices.Equal(titles, want) {
		d.t.Errorf("%s:\n got %q\nwant %q", when, titles, want)
	}
}

// typed waits for the next line that the editor is asked to type.
func (d desk) typed(err error) string {
	d.t.Helper()
	if err != nil {
		d.t.Fatal(err)
	}
	select {
	case line := <-d.Editor.Lines:
		return line
	case <-time.After(time.Minute):
		d.t.Fatal("nothing was typed")
		return ""
	}
}

func (d desk) want(what, got, want string) {
	d.t.Helper()
	if got != want {
		d.t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func TestTheActionsAtAPlace(t *testing.T) {
	d := newDesk(t, "")
	d.run("make", 2, gccError)
	onMark := []string{"Change `cuont` to `count`", "Fix: run ls -l", "Rerun make", "Show the output of make", "Clear the errors of make"}
	d.wantActions("on the error", 1, onMark...)
	d.wantActions("elsewhere", 2, "Fix: run ls -l", "Rerun make", "Show the output of make", "Dismiss the failure of make")
	if first := d.actions("main.c", 1)[0]; !first.IsPreferred {
		t.Errorf("%+v is not preferred", first)
	}
	d.run("false", 1, "")
	d.wantActions("on the error, after another failure", 1, onMark...)
	d.run("ls", 0, "")
	d.wantActions("elsewhere, after a success", 2)
	d.Loop.Dismiss("")
	d.wantActions("once cleared", 1)
	d.want("the status once cleared", d.Status(), "")
	d.run(" make", 2, "")
	d.wantActions("for a private command", 1, "Fix: run  ls -l", "Rerun make", "Dismiss the failure of make")
}

func TestAModelAddsItsActions(t *testing.T) {
	d := newDesk(t, model)
	d.run("cc main.c", 1, "main.c:1:5: error: no\n")
	d.wantActions("on the error", 1,
		"Rerun cc main.c", "Mend with AI: no", "Explain with AI: cc main.c", "Show the output of cc main.c", "Clear the errors of cc main.c")
}

func TestOneTestAndThenTheFailedOnes(t *testing.T) {
	d := newDesk(t, "")
	d.run("go test ./...", 1, aFails+bFails+goFails)
	d.want("the status", d.Status(), "2 failed")
	one := d.actions("a_test.go", 4)[0]
	d.want("the title", one.Title, "Rerun the test TestA")
	line := d.typed(d.Loop.RerunTest(t.Context(), one.CommandID, one.ProblemID, false))
	d.want("one test", line, "go test -run '^TestA$' .\n")

	d.begin(strings.TrimSpace(line))
	d.want("the status", d.Status(), "running")
	d.end(1, aFails+goFails)
	all := d.actions("a_test.go", 4)[1]
	d.want("the title on the rerun's mark", all.Title, "Rerun the 2 failed tests")
	line = d.typed(d.Loop.RerunTest(t.Context(), all.CommandID, all.ProblemID, true))
	d.want("both tests", line, "go test -run '^TestB$|^TestA$' .\n")
	d.run(strings.TrimSpace(line), 0, "ok  \tshop\t0.1s\n")
	d.want("the status", d.Status(), "passed")
	d.want("the marks", fmt.Sprint(len(d.Board.All())), "0")

	d.run("git status", 0, "")
	d.run("git stauts", 1, "")
	d.want("the key, after other commands", d.typed(d.Loop.Rerun(t.Context(), "")), line)
}

func TestWhatIsNotRunAgain(t *testing.T) {
	d := newDesk(t, "policy.ask = ['make']")
	d.want("with nothing run", string(record.ReasonOf(d.Loop.Rerun(t.Context(), ""))), "commandNotFound")
	d.run("make", 2, gccError)
	d.want("a line that needs a yes", d.typed(d.Loop.Rerun(t.Context(), "")), "make")
	d.run("cc main.c && git commit -m x", 1, gccError)
	d.want("a line that does more than check", d.typed(d.Loop.Rerun(t.Context(), "")), "cc main.c && git commit -m x")
	d.Ran(d.terminal, "cc main.c", 1, gccError)
	d.want("a line that nobody vouches for", d.typed(d.Loop.Rerun(t.Context(), "")), "cc main.c")
	d.begin("cc main.c")
	d.want("one that still runs", string(record.ReasonOf(d.Loop.Rerun(t.Context(), ""))), "busy")
	d.end(record.Interrupted, "")
	d.want("the status", d.Status(), "stopped")
}

func TestARerunStraightAfterTheEnd(t *testing.T) {
	d := newDesk(t, "")
	exitCode := 1
	d.begin("cc main.c")
	d.terminal.Local.Feed([]byte(strings.Repeat("main.c:1:5: error: no\r\n", 5000)))
	d.terminal.Local.End(&exitCode)
	d.want("before it has been analysed", d.typed(d.Loop.Rerun(t.Context(), "")), "cc main.c\n")
}

func TestALinterFixesASavedFileOnce(t *testing.T) {
	d := newDesk(t, "")
	file := d.Home.Put("a.py", "import os\n")
	d.run("ruff check .", 1, "a.py:1:8: F401 [*] `os` imported but unused\n")
	fix := d.actions("a.py", 1)[0]
	d.want("the title", fix.Title, "Fix: run ruff check --fix a.py")
	d.Board.Show(file, "import os\nunsaved = 1\n")
	d.want("with unsaved edits", string(record.ReasonOf(d.Loop.Autofix(t.Context(), fix.CommandID, fix.ProblemID))), "busy")
	d.Board.Hide(file)
	d.run(strings.TrimSpace(d.typed(d.Loop.Autofix(t.Context(), fix.CommandID, fix.ProblemID))), 0, "")
	d.want("the key", d.typed(d.Loop.Rerun(t.Context(), "")), "ruff check .\n")
}

func TestSavesMakeOneRunAtATime(t *testing.T) {
	d := newDesk(t, "rerun.onSave = true\npolicy.ask = ['make']")
	refusals := make(chan error, 8)
	save := func() { d.Loop.Saved(t.Context(), d.Home.Path("main.c"), func(err error) { refusals <- err }) }
	d.run("cc main.c", 0, "")
	save()
	save()
	d.want("after a check that has passed", d.typed(nil), "cc main.c\n")
	d.begin("cc main.c")
	save()
	save()
	d.end(1, gccError)
	d.want("after the run under way", d.typed(nil), "cc main.c\n")
	d.run("cc main.c", 1, gccError)

	for line, why := range map[string]string{"make": "approval", "git commit -m x": "more than check"} {
		d.run(line, 2, gccError)
		save()
		if err := <-refusals; !strings.Contains(err.Error(), why) || len(d.Editor.Lines) > 0 {
			t.Errorf("got %v, and %d more lines", err, len(d.Editor.Lines))
		}
	}
}

func TestOnlyTheUserSwitchesRerunsOnSaveOn(t *testing.T) {
	home := newDesk(t, "").Home
	home.Put(".termlsp.toml", "rerun.onSave = true")
	store := config.NewStore(home.Path("~/config.toml"), func(config.Problem) {})
	store.SetClient(map[string]any{"rerun.onSave": true})
	if store.For(home.Work).Rerun.OnSave {
		t.Error("it is on")
	}
}

func TestAFailuresActionsGoWhenItsTerminalMovesOn(t *testing.T) {
	d := newDesk(t, "")
	d.run("false", 1, "")
	d.Observe().Local.Begin(record.Command{Line: "top"})
	d.Analyzer.Drain(time.Minute)
	d.wantActions("while another terminal is busy", 2, "Rerun false", "Show the output of false", "Dismiss the failure of false")
	d.begin("npm run dev")
	d.wantActions("while its own is", 2)
}
