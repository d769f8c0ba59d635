package e2e

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

// pidIn waits for a process to write its id to a file, and sees to it that it does not outlive the test.
func pidIn(t *testing.T, home *testenv.Home, file string) int {
	t.Helper()
	until(t, "pid in "+file, func() bool { return strings.HasSuffix(home.Read(file), "\n") })
	pid, err := strconv.Atoi(strings.TrimSpace(home.Read(file)))
	if err != nil {
		t.Fatal(err)
	}
	if process, err := os.FindProcess(pid); err == nil { // On Linux its handle never comes to mean another.
		t.Cleanup(func() { _ = process.Kill() })
	}
	return pid
}

// answers reports whether a process that runs daemonScript still acts on a signal.
func answers(t *testing.T, home *testenv.Home, name string, pid int) bool {
	t.Helper()
	_ = syscall.Kill(pid, syscall.SIGUSR1) // It may be gone, which is then the answer.
	until(t, "answer or end of "+name, func() bool { return home.Read(name+".answer") != "" || !alive(pid) })
	return home.Read(name+".answer") != ""
}

const daemonScript = `trap "echo yes >$1.answer" USR1; echo $$ >$1; while :; do sleep 0.05; done`

func agentIn(t *testing.T, program string) (*editor, *testenv.Home) {
	home := testenv.NewHome(t)
	home.Env = append(home.Env, "SHELL="+program)
	home.Put("~/.zshrc", "")
	home.Put("daemon.sh", daemonScript)
	home.Put("deaf.sh", "trap '' INT; echo ready; sleep 600")
	return newAgent(t, home, nil), home
}

// starts begins a run, says yes if it asks, and returns its id.
func (e *editor) starts(line string) (id string) {
	e.t.Helper()
	id = fmt.Sprint("run", e.lastID)
	e.begin(wire.CommandRun, object{"command": line, "requestId": id, "yieldMs": testTimeout.Milliseconds()})
	if call[wire.Assessment](e, wire.CommandAssess, object{"command": line}).RequiresConfirmation {
		question := e.first("a question", func(m message) bool {
			return m.Method == wire.CommandConfirm && decode[wire.ConfirmParams](e.t, m.Params).RequestID == id
		})
		e.send(object{"id": question.ID, "result": object{"approved": true}})
	}
	return id
}

// stops starts a line, and stops it once it has printed "ready".
func (e *editor) stops(line string) {
	e.t.Helper()
	id := e.starts(line)
	e.waits(object{"requestId": id, "pattern": "ready"})
	e.do(wire.CommandInterrupt, object{"requestId": id})
}

func TestWhatAFinishedRunDetachedStays(t *testing.T) {
	detached := map[string]string{
		"setsid": "setsid -f sh daemon.sh setsid >/dev/null 2>&1",
		"forked": "sh -c 'sh daemon.sh forked &' >/dev/null 2>&1",
		"nohup":  "nohup sh daemon.sh nohup >/dev/null 2>&1 &",
		"disown": "sh daemon.sh disown >/dev/null 2>&1 & disown",
	}
	endings := map[string]func(e *editor){
		"the client quits": func(*editor) {},
		"the shell exits":  func(e *editor) { e.runs("exit 1") },
		"a run is stopped": func(e *editor) { e.stops("sh deaf.sh; echo rest") },
		"an exec is":       func(e *editor) { e.stops("exec sh deaf.sh") },
	}
	for ending, end := range endings {
		t.Run(ending, func(t *testing.T) {
			inEachShell(t, "bash zsh dash", func(t *testing.T, _, program string) {
				testenv.Need(t, "setsid")
				e, home := agentIn(t, program)
				pids := map[string]int{}
				for name, line := range detached {
					e.prints(line) // dash has no disown, but no terminal to hang up either.
					pids[name] = pidIn(t, home, name)
				}
				end(e)
				e.do("shutdown", nil)
				for name, pid := range pids {
					same(t, name+" lives", answers(t, home, name, pid), true)
				}
			})
		})
	}
}

func TestATmuxServerOutlivesTheAgent(t *testing.T) {
	t.Parallel()
	tmux := testenv.Need(t, "tmux")
	e, home := agentIn(t, "bash")
	t.Cleanup(func() { _ = home.Command(tmux, "-S", "socket", "kill-server").Run() })
	e.prints("tmux -S socket new-session -d")
	id := e.starts("sh deaf.sh; echo rest")
	e.waits(object{"requestId": id, "pattern": "ready"})
	if err := home.Command(tmux, "-S", "socket", "new-window", "sh daemon.sh pane").Run(); err != nil {
		t.Fatal(err)
	}
	pane := pidIn(t, home, "pane")
	e.do("shutdown", nil)
	same(t, "the user's pane lives", answers(t, home, "pane", pane), true)
}

func TestAStopSparesWhatADaemonStartsMeanwhile(t *testing.T) {
	inEachShell(t, "bash zsh dash", func(t *testing.T, _, program string) {
		testenv.Need(t, "setsid")
		e, home := agentIn(t, program)
		home.Put("spawn.sh", `until [ -e go ]; do sleep 0.01; done
			(sh daemon.sh $1-orphan &); setsid -f sh daemon.sh $1-daemon`)
		e.prints("setsid -f sh spawn.sh away >/dev/null 2>&1; nohup sh spawn.sh near >/dev/null 2>&1 &")
		id := e.starts("touch go; sh deaf.sh")
		pids := map[string]int{}
		for _, name := range []string{"away-orphan", "away-daemon", "near-orphan", "near-daemon"} {
			pids[name] = pidIn(t, home, name)
		}
		e.do(wire.CommandInterrupt, object{"requestId": id})
		for name, pid := range pids {
			same(t, name+" lives", answers(t, home, name, pid), true)
		}
	})
}

func TestAStopNamesWhatItEnds(t *testing.T) {
	inEachShell(t, "bash zsh", func(t *testing.T, _, program string) {
		testenv.Need(t, "setsid")
		e, home := agentIn(t, program)
		home.Put("hidden.sh", "trap '' TERM; echo $$ >hidden; exec sleep 600")
		id := e.starts("env -i setsid -f sh hidden.sh; sh -c 'echo $$ >front; exec sleep 600'")
		hidden := pidIn(t, home, "hidden")
		front := pidIn(t, home, "front")
		ended := call[wire.Run](e, wire.CommandInterrupt, object{"requestId": id}).Ended
		killed := map[int]bool{}
		for _, process := range ended {
			killed[process.PID] = process.Killed
		}
		same(t, "ended, and whether killed", killed, map[int]bool{hidden: true, front: false})
		same(t, "alive", []bool{alive(hidden), alive(front)}, []bool{false, false})
		same(t, "named by a timeout", len(e.runs("sleep 600", "timeoutMs", 300).Ended), 1)
	})
}

func TestAStoppedProgramGetsToSave(t *testing.T) {
	// A second signal would end its `sleep`, or the script itself.
	const save = `trap 'trap - INT TERM; sleep 2.5 && echo all >saved; exit' %s; echo ready; while :; do sleep 0.05; done`
	for name, c := range map[string]struct{ script, line string }{
		"on Ctrl-C":            {fmt.Sprintf(save, "INT"), "sh save.sh"},
		"on SIGTERM":           {"trap '' INT; " + fmt.Sprintf(save, "TERM"), "sh save.sh; echo rest"},
		"in the shell's place": {"trap '' INT; " + fmt.Sprintf(save, "TERM"), "exec sh save.sh"},
		"in a helper of its own": {
			"trap '' INT; trap '(sleep 2.5 && echo all >saved) & exit' TERM; echo ready; while :; do sleep 0.05; done",
			"sh save.sh",
		},
		"after its parent's exit": {fmt.Sprintf(save, "INT"), "sh save.sh | cat"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e, home := agentIn(t, "bash")
			home.Put("save.sh", c.script)
			e.stops(c.line)
			same(t, "saved", home.Read("saved"), "all\n")
		})
	}
}

func TestAStopKeepsTheShellAndItsJobs(t *testing.T) {
	inEachShell(t, "bash zsh", func(t *testing.T, _, program string) {
		e, home := agentIn(t, program)
		e.prints("export KEPT=yes; sh daemon.sh job >/dev/null 2>&1 &")
		job := pidIn(t, home, "job")
		for _, line := range []string{
			"sh deaf.sh; touch rest",
			"for n in 1 2; do sh deaf.sh || touch rest; done",
			"text=$(exec sh deaf.sh >&2); touch rest",
			"trap 'echo caught' INT; sh deaf.sh; touch rest",
			"trap '' INT; echo ready; while :; do :; done; touch rest",
		} {
			e.stops(line)
			same(t, "after "+line, e.prints("echo $KEPT; ls | grep -c rest"), "yes\n0")
		}
		same(t, "the job lives", answers(t, home, "job", job), true)
		e.do("shutdown", nil)
		until(t, "end of a job whose terminal has closed", func() bool { return !alive(job) })
	})
}

func TestAStoppedLineDoesNotGoOnInOtherShells(t *testing.T) {
	inEachShell(t, "fish nu pwsh", func(t *testing.T, name, _ string) {
		e, _ := agentIn(t, "bash")
		e.prints("sh -c true", "shell", name)
		id := e.runs("sh deaf.sh; touch rest", "shell", name, "yieldMs", 1000).RequestID
		first := e.waits(object{"requestId": id, "pattern": "ready"})
		e.do(wire.CommandInterrupt, object{"requestId": id})
		next := e.runs("sh -c 'ls | grep -c rest'", "shell", name)
		same(t, "files of the rest", next.Command.Output, "0")
		same(t, "the terminal", next.TerminalID, first.TerminalID)
	})
}

func TestARunEndsWithItsClient(t *testing.T) {
	inEachShell(t, "bash dash", func(t *testing.T, _, program string) {
		testenv.Need(t, "setsid")
		e, home := agentIn(t, program)
		e.starts(`sh -c "trap '' INT TERM HUP; setsid -f sh daemon.sh away; sh daemon.sh front"`)
		away := pidIn(t, home, "away")
		front := pidIn(t, home, "front")
		e.in.Close()
		e.exitCode()
		same(t, "alive", []bool{alive(away), alive(front)}, []bool{false, false})
	})
}

func TestEveryFaceNamesWhatItEnds(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	const line = "sh -c 'echo ready; exec sleep 600'"
	c := newMCPClient(t, home, false)
	namesIt := func(result object) {
		t.Helper()
		ended, _ := result["ended"].(string)
		holds(t, ended, "(pid ")
		holds(t, result["text"].(string), "ended s", "ended "+ended)
	}
	namesIt(c.call("run_command", object{"command": line, "timeoutMs": 300}))
	for tool, key := range map[string]string{"stop_command": "requestId", "close_terminal": "terminalId"} {
		c.call("run_command", object{"command": line, "yieldMs": 1, "requestId": tool})
		run := c.call("wait_for_command", object{"requestId": tool, "pattern": "ready"})
		namesIt(c.call(tool, object{key: run[key]}))
	}
	console := cli(t, home, "", "console", "-c", `open a; send "`+line+`"; wait "ready"; close`)
	holds(t, console.stderr, "ended s")
}
