package runner_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/agent/runner"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/rundir"
)

// These tests are about what one command leaves for the next, and for the next result.

func (a agent) finishes(id string) record.Run {
	a.t.Helper()
	a.types(id, "", "enter")
	return a.waitFor(id, record.Run.Over)
}

func TestAServerThatEndsDoesNotUndoLaterCommands(t *testing.T) {
	inEachShell(t, func(t *testing.T, a agent) {
		const show = `echo "${PWD##*/} $PORT $ONLY"`
		a.home.Put("web/x", "")
		a.home.Put("api/x", "")
		first := a.begin("cd web && export PORT=1 ONLY=first && head -n 1", "")
		second := a.begin("export PORT=2; head -n 1", "")
		a.prints("cd api", "")
		if got := a.finishes(first); got.Command.EndCwd != got.Command.Cwd {
			t.Errorf("the result says that the agent is in %s", got.Command.EndCwd)
		}
		a.finishes(second)
		a.prints(show, "api 2 first")

		a.finishes(a.begin("cd ../web && head -n 1", ""))
		a.prints(show, "web 2 first")

		third := a.begin("export PORT=3; head -n 2", "")
		a.prints("export PORT=4", "")
		a.types(third, "", "enter")
		a.finishes(third)
		a.prints(show, "web 4 first")
	})
}

// zsh is left out, since it calls termlsp after a cd, and this binary is not that.
func TestACommandHasItsOwnDirectorysVariables(t *testing.T) {
	testenv.Need(t, "direnv")
	r, home, stop := start(t)
	a := agent{r, t, home, stop}
	home.Put("~/.bashrc", `export DIRENV_LOG_FORMAT=; eval "$(direnv hook bash)"`)
	home.Put("a/.envrc", "export WHO=a")
	a.prints("direnv allow a", "")
	for _, piped := range []bool{false, true} {
		a.gives(runner.Request{Line: "echo ${WHO-nobody}", Cwd: "a", Piped: piped}, "a")
		a.gives(runner.Request{Line: "echo ${WHO-nobody}", Piped: piped}, "nobody")
	}
	a.prints("set -e; cd a", "")
	a.prints("echo $WHO", "a")
}

func TestAProgramsTerminalModesDoNotLast(t *testing.T) {
	inEachShell(t, func(_ *testing.T, a agent) {
		lines := run(a.t.Context(), a.Runner, runner.Request{Line: "seq 60"}).Command.Output
		for _, line := range []string{"stty -echo raw", `printf '\033[5;10r'`, `printf '\033[H\033[4h\033[?7l'`} {
			run(a.t.Context(), a.Runner, runner.Request{Line: line})
			a.prints("seq 60", lines)
		}
	})
}

func TestAPipedRunKeepsItsBytesAndItsJob(t *testing.T) {
	r, home, stop := start(t)
	a := agent{r, t, home, stop}
	a.gives(runner.Request{Line: `printf 'one\rtwo\r\na\0\033[1mb\n'`, Piped: true}, "one\rtwo\r\na\x00b")

	home.Put("job.sh", "until [ -e go ]; do sleep 0.01; done; seq 100000 && echo alive >result; touch over")
	a.gives(runner.Request{Line: "sh job.sh &", Piped: true}, "")
	a.prints("touch go; until [ -e over ]; do sleep 0.01; done; cat result", "alive")
}

func TestClearedTextIsShownOnceAndCanBeRead(t *testing.T) {
	r, home, stop := start(t)
	a := agent{r, t, home, stop}
	const mark = buffer.ClearMark + "\n"
	a.prints(`printf 'first\n\033csecond'`, "first\n"+mark+"second")

	id := a.begin(`echo stale; head -n 1; printf '\033cfresh\n'; head -n 1`, "stale")
	read, _ := r.Wait(t.Context(), id, runner.Wait{})
	a.types(id, "", "enter")
	a.asks(id, "fresh")
	for want, wait := range map[string]runner.Wait{
		mark + "fresh": {}, "fresh": {Cursor: read.Cursor}, "stale\n" + mark + "fresh": {WithCleared: true},
	} {
		if got, _ := r.Wait(t.Context(), id, wait); got.Command.Output != want {
			t.Errorf("got %q, want %q", got.Command.Output, want)
		}
	}
}

func TestACursorHoldsAfterALongCommandHasEnded(t *testing.T) {
	r, home, stop := start(t)
	a := agent{r, t, home, stop}
	id := a.begin("seq 20000; head -n 1; seq 20001 40000", "20000")
	read, _ := r.Wait(t.Context(), id, runner.Wait{Whole: true})
	a.finishes(id)
	got, _ := r.Wait(t.Context(), id, runner.Wait{Whole: true, Cursor: read.Cursor})
	if !strings.HasPrefix(got.Command.Output, "\n\n20001\n") || got.FirstLine != 20001 {
		t.Errorf("from line %d: %.20q", got.FirstLine, got.Command.Output)
	}
}

func TestWhichQuestionsAskForASecret(t *testing.T) {
	r, home, stop := start(t)
	a := agent{r, t, home, stop}
	for question, isSecret := range map[string]bool{
		"Max token limit?": false, "Pin version:": false, "API token:": true, "Paste your token here >": true,
		"PIN (4 digits):": true, "Token for example.test:": true, "Password hint:": true,
	} {
		id := a.begin("printf '"+question+" '; head -n 1", question)
		if err := a.send(id, "5", "enter"); (err != nil) != isSecret {
			t.Errorf("%s: %v", question, err)
		}
	}
}

func TestALineThatTheTerminalWouldCutIsRefused(t *testing.T) {
	r, home, stop := start(t)
	a := agent{r, t, home, stop}
	err := a.send(a.begin("cat", ""), strings.Repeat("x", 5000), "enter")
	if refusal, isRefused := errors.AsType[*record.Refusal](err); !isRefused || refusal.Reason != record.Limit {
		t.Errorf("got %v", err)
	}
}

func TestShellsThatEndLeaveNoExportsOnDisk(t *testing.T) {
	inEachShell(t, func(t *testing.T, a agent) {
		a.prints("export MY_TOKEN=own", "")
		var runs sync.WaitGroup
		for range 6 {
			runs.Go(func() { run(t.Context(), a.Runner, runner.Request{Line: "true"}) })
		}
		runs.Wait()
		a.stop()
		if left, _ := filepath.Glob(filepath.Join(os.Getenv(rundir.Variable), "own-*", "*.state")); len(left) > 0 {
			t.Errorf("%v are left", left)
		}
	})
}

func TestARunThatIsBeingStoppedAsksForNoInput(t *testing.T) {
	r, home, stop := start(t)
	id := agent{r, t, home, stop}.begin(testenv.Need(t, "python3")+" -q", ">>>")
	if _, err := r.Interrupt(id); err != nil {
		t.Fatal(err)
	}
	if got, _ := r.Wait(t.Context(), id, runner.Wait{}); !got.Over() {
		t.Errorf("it is %s", got.Status)
	}
}
