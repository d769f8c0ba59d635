package runner_test

import (
	"context"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/agent/runner"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/internal/record"
)

// agent is a runner with one shell as the user's.
type agent struct {
	*runner.Runner
	t    *testing.T
	home *testenv.Home
	stop func()
}

func inEachShell(t *testing.T, test func(t *testing.T, a agent)) {
	for _, shell := range []string{"bash", "zsh"} {
		t.Run(shell, func(t *testing.T) {
			r, home, stop := start(t)
			t.Setenv("SHELL", testenv.Need(t, shell))
			home.Put("~/.zshrc", "")
			test(t, agent{r, t, home, stop})
		})
	}
}

func (a agent) gives(request runner.Request, want string) record.Run {
	a.t.Helper()
	got := run(a.t.Context(), a.Runner, request)
	if got.Command == nil || got.Command.Output != want {
		a.t.Fatalf("%s: %s: %s: got %+v, want %q", request.Line, got.Status, got.Message, got.Command, want)
	}
	return got
}

func (a agent) prints(line, want string) record.Run {
	a.t.Helper()
	return a.gives(runner.Request{Line: line}, want)
}

// waitFor waits until what a client gets of a run is as wanted.
func (a agent) waitFor(id string, isWanted func(record.Run) bool) record.Run {
	a.t.Helper()
	var got record.Run
	for overdue := time.Now().Add(time.Minute); time.Now().Before(overdue); {
		got, _ = a.Wait(a.t.Context(), id, runner.Wait{Yield: 2 * time.Second})
		if got.Command != nil && isWanted(got) {
			return got
		}
	}
	a.t.Fatalf("%s: %s: %+v", got.Status, got.Message, got.Command)
	return got
}

func (a agent) asks(id, text string) {
	a.t.Helper()
	a.waitFor(id, func(got record.Run) bool {
		return got.Status == record.WaitingForInput && strings.Contains(got.Command.Output, text)
	})
}

// begin starts a line, and returns its id once it waits for input after printing a text.
func (a agent) begin(line, text string) string {
	a.t.Helper()
	yes := func(context.Context, record.Confirmation) record.Answer { return record.Once }
	a.Start(runner.Request{ID: line, Line: line, Confirm: yes})
	a.asks(line, text)
	return line
}

// send types with nobody to ask.
func (a agent) send(id, text, key string) error {
	return a.Send(a.t.Context(), runner.Input{RequestID: id, Text: text, Key: key})
}

func (a agent) types(id, text, key string) {
	a.t.Helper()
	if err := a.send(id, text, key); err != nil {
		a.t.Fatalf("%q: %v", text, err)
	}
}

func TestOutputIsExact(t *testing.T) {
	inEachShell(t, func(_ *testing.T, a agent) {
		text := "\nall:\n\techo hi  \n1234567\t2\n" + strings.Repeat("wide\t", 60) + "\n\n \t\n"
		a.home.Put("Makefile", text+"\n")
		for _, piped := range []bool{false, true} {
			a.gives(runner.Request{Line: "cat Makefile", Piped: piped}, text)
			a.gives(runner.Request{Line: `printf 'no\tend '`, Piped: piped}, "no\tend ")
		}
	})
}

func TestEveryTerminalHasTheExportsAndTheDirectory(t *testing.T) {
	inEachShell(t, func(t *testing.T, a agent) {
		const show = `echo "${PWD##*/}|$FLAVOUR|${GONE-gone}|$MY_TOKEN|$RC_SECRET"`
		a.home.Put("sub/deeper/x", "")
		a.home.Put("~/.bashrc", "export GONE=here RC_SECRET=from-the-rc")
		a.home.Put("~/.zshrc", "export GONE=here RC_SECRET=from-the-rc")
		first := a.prints("cd sub; export FLAVOUR=$'two\\n\\'lines' MY_TOKEN=own; unset GONE", "")
		server := a.begin("head -n 1", "")
		if beside := a.prints(show, "sub|two\n'lines|gone|own|"); beside.TerminalID == first.TerminalID {
			t.Fatal("it ran in the server's terminal")
		}
		a.gives(runner.Request{Line: "test -t 0 || test -t 1 || " + show, Piped: true}, "sub|two\n'lines|gone|own|")
		a.gives(runner.Request{Line: "cd deeper; export FLAVOUR=mint", Piped: true}, "")
		a.types(server, "", "enter")
		a.waitFor(server, record.Run.Over)
		if again := a.prints(show, "deeper|mint|gone|own|"); again.TerminalID != first.TerminalID {
			t.Fatal("it did not run in the first terminal")
		}

		if lost := a.prints("exec true", ""); !strings.Contains(lost.Message, "new shell") {
			t.Errorf("the result says: %s", lost.Message)
		}
		a.prints("exec true", "")
		a.prints(show, "deeper|mint|gone|own|")

		own, err := a.Open(t.Context(), "", "", "")
		if err != nil {
			t.Fatal(err)
		}
		a.gives(runner.Request{Line: "set -e; cd ..; export FLAVOUR=own", TerminalID: own.ID()}, "")
		a.gives(runner.Request{Line: show, TerminalID: own.ID()}, "sub|own|gone|own|")
		a.prints(show, "deeper|mint|gone|own|")
	})
}

func TestExportsOutlastALineThatRemovesTheHooks(t *testing.T) {
	inEachShell(t, func(_ *testing.T, a agent) {
		a.prints("PROMPT_COMMAND=:; precmd_functions=(); export FLAVOUR=mint", "")
		a.gives(runner.Request{Line: "echo $FLAVOUR", Piped: true}, "mint")
	})
}

func TestOptionsAndExitHoldForOneRun(t *testing.T) {
	inEachShell(t, func(t *testing.T, a agent) {
		a.home.Put("strict.sh", "set -eu -o pipefail")
		first := a.prints("kept() { echo kept; }", "")
		for line, code := range map[string]int{
			"set -euo pipefail; export A=1; false; echo on": 1, "test -f absent || exit 7; echo on": 7,
			". ./strict.sh": 0, "set -u": 0, "trap 'export B=1' EXIT": 0,
		} {
			if got := a.prints(line, ""); *got.Command.ExitCode != code || got.Message != "" {
				t.Errorf("%s: %d: %s", line, *got.Command.ExitCode, got.Message)
			}
			if next := a.prints("false; false | true && kept$UNSET", "kept"); next.TerminalID != first.TerminalID {
				t.Errorf("%s has cost the shell", line)
			}
		}
		a.prints("echo $A", "1")

		runs, _ := a.Script(t.Context(), runner.Request{}, []string{"set -o pipefail", "false | true", "touch after"}, nil)
		if len(runs) != 2 {
			t.Errorf("a script with pipefail has run %d statements", len(runs))
		}
	})
}

func TestTheJobOfALineThatRanApartEndsWithTheTerminal(t *testing.T) {
	hangUps := make(chan os.Signal, 1)
	signal.Notify(hangUps, syscall.SIGHUP) // Under nohup, the jobs would otherwise ignore it as we do.
	defer signal.Stop(hangUps)
	inEachShell(t, func(t *testing.T, a agent) {
		a.prints("set -e; sleep 600 & echo $! >apart", "")
		a.gives(runner.Request{Line: "sleep 600 & echo $! >piped", Piped: true}, "")
		if got := a.Assess("kill "+a.home.Read("apart")+"kill "+a.home.Read("piped"), a.home.Work, ""); got.RequiresConfirmation {
			t.Errorf("they are not the agent's own: %v", got.Reasons)
		}
		a.stop()
		for _, file := range []string{"apart", "piped"} {
			pid, _ := strconv.Atoi(strings.TrimSpace(a.home.Read(file)))
			for overdue := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
				if args, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline"); len(args) == 0 {
					break
				} else if time.Now().After(overdue) {
					t.Fatalf("the %s job goes on", file)
				}
			}
		}
	})
}

func TestInputIsJudgedByItsReader(t *testing.T) {
	python := testenv.Need(t, "python3")
	inEachShell(t, func(t *testing.T, a agent) {
		repl := a.begin(python+" -q", ">>>")
		a.types(repl, "def answer(xs):\n\treturn xs['a'][0] * 7\n", "enter")
		a.types(repl, "print(answer({'a': [6]}))", "enter")
		a.asks(repl, "42")
		if err := a.send(repl, "import shutil; shutil.rmtree('absent')", "enter"); err == nil {
			t.Error("code that needs a yes on a command line needs none at the prompt")
		}

		a.home.Put("install.sh", `printf 'Where? '; read -r place; echo "to $place"`)
		installer := a.begin("sh install.sh", "Where?")
		a.types(installer, "Bob's files (2)", "enter")
		if got := a.waitFor(installer, record.Run.Over); !strings.HasSuffix(got.Command.Output, "to Bob's files (2)") {
			t.Errorf("got %q", got.Command.Output)
		}

		for _, line := range []string{"sh", "head -n 1; sh", "cat | sh", "read -r x"} {
			if err := a.send(a.begin(line, ""), "rm absent", "enter"); err == nil || !strings.Contains(err.Error(), "a shell could read") {
				t.Errorf("%s: %v", line, err)
			}
		}
	})
}

func TestUnreadInputNeverReachesTheShell(t *testing.T) {
	inEachShell(t, func(_ *testing.T, a agent) {
		for i, key := range []string{"enter", "none"} {
			id := a.begin("head -n 1 >read"+strconv.Itoa(i), "")
			a.types(id, "first\n"+strings.Repeat("touch leaked\n", 500)+"touch leaked", key)
			a.waitFor(id, record.Run.Over)
			a.prints("test -e leaked || cat read"+strconv.Itoa(i), "first")
		}
	})
}

func TestAMenuAndAFullScreen(t *testing.T) {
	python := testenv.Need(t, "python3")
	testenv.Need(t, "less")
	inEachShell(t, func(t *testing.T, a agent) {
		a.home.Put("menu.py", `import os, select, tty
tty.setcbreak(0)
print("Pick one:\n❯ Vue\n  React", flush=True)
select.select([0], [], [])
print(os.read(0, 9))
`)
		menu := a.begin(python+" menu.py", "React")
		a.types(menu, "", "down")
		a.waitFor(menu, func(got record.Run) bool { return strings.HasSuffix(got.Command.Output, `b'\x1b[B'`) })

		a.prints("seq -f 'row %g.' 500 >long", "")
		less := a.begin("less long", "row 1.\nrow 2.")
		a.types(less, "", "down")
		a.waitFor(less, func(got record.Run) bool { return strings.HasPrefix(got.Screen, "row 2.") })
		a.types(less, "q", "none")
		if got := a.waitFor(less, record.Run.Over); got.Screen != "" {
			t.Errorf("after its end, the screen is %q", got.Screen)
		}
	})
}

func TestAWatcherSaysOnceThatItRests(t *testing.T) {
	r, home, _ := start(t)
	home.Put("watch.sh", `build() { echo "$1"; echo Waiting for file changes...; }
		build first; until [ -e edited ]; do sleep 0.01; done; build second; sleep 600`)
	request := runner.Request{ID: "w", Line: "sh watch.sh"}
	first, _ := r.Start(request)(t.Context(), request.Wait())
	if first.Status != record.StillRunning || !strings.Contains(first.Message, "watches for changes") {
		t.Fatalf("%s: %s", first.Status, first.Message)
	}
	if again, _ := r.Wait(t.Context(), "w", runner.Wait{UntilIdle: true, Yield: time.Second}); again.Message != "" {
		t.Errorf("with no new build: %s", again.Message)
	}
	home.Put("edited", "")
	second, _ := r.Wait(t.Context(), "w", runner.Wait{UntilIdle: true, Cursor: first.Cursor})
	if second.Command.Output != "second\nWaiting for file changes..." || second.FirstLine != 3 {
		t.Errorf("from line %d: %q", second.FirstLine, second.Command.Output)
	}
}

func TestAPatternIsFoundInTheMiddleOfAFlood(t *testing.T) {
	r, _, _ := start(t)
	pattern, _ := runner.CompilePattern("^50000$")
	r.Start(runner.Request{ID: "flood", Line: "seq 100000; echo end; sleep 600"})
	end, _ := runner.CompilePattern("^end")
	_, _ = r.Wait(t.Context(), "flood", runner.Wait{Pattern: end})
	got, _ := r.Wait(t.Context(), "flood", runner.Wait{Pattern: pattern, Whole: true, Cursor: int64(len("1\n2"))})
	if !strings.HasPrefix(got.Command.Output, "3\n4\n") || got.FirstLine != 3 || got.Command.OmittedBytes != 0 {
		t.Errorf("from line %d, less %d bytes: %.20q", got.FirstLine, got.Command.OmittedBytes, got.Command.Output)
	}
}
