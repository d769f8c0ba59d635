package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

// politeScript takes Ctrl-C for a request to finish, and succeeds.
const politeScript = `trap 'touch saved; exit 0' INT; echo ready >&2; while :; do sleep 0.01; done`

func pidsOf(processes []wire.EndedProcess) []int {
	return wire.Each(processes, func(p wire.EndedProcess) int { return p.PID })
}

func TestAStoppedScriptDoesNotGoOn(t *testing.T) {
	inEachShell(t, "bash zsh dash", func(t *testing.T, name, program string) {
		e, home := agentIn(t, program)
		home.Put("polite.sh", politeScript)
		home.Put("steps.sh", "#!/usr/bin/env bash\nsh polite.sh\ntouch rest\n")
		home.Put("nested.sh", "trap 'exit 1' INT; (sh polite.sh && touch rest)")
		e.prints("export KEPT=yes")
		lines := []string{"bash -c 'sh polite.sh && touch rest'", "./steps.sh", "bash nested.sh"}
		if name != "dash" { // A plain process gets no Ctrl-C if its line has a semicolon.
			lines = append(lines,
				"(cd . && sh polite.sh && touch rest)",
				"(./steps.sh; touch rest); touch rest",
				"{ sh polite.sh; touch rest; } | tail",
				"echo 1 | while read n; do sh polite.sh; touch rest; done",
			)
		}
		for _, line := range lines {
			e.stops(line)
			same(t, "files after "+line, e.prints("ls | grep -x -e rest -e saved; rm -f rest saved"), "saved")
		}
		if name != "dash" {
			same(t, "the shell's variable", e.prints("echo $KEPT"), "yes")
		}
	})
}

func TestAStoppedScriptCleansUp(t *testing.T) {
	t.Parallel()
	e, home := agentIn(t, "bash")
	home.Put("polite.sh", politeScript)
	home.Put("traps.sh", "trap 'touch clean; exit' INT")
	home.Put("exit.sh", "trap '[ -e saved ] && touch clean' EXIT; sh polite.sh; touch rest")
	home.Put("int.sh", "trap '\n  touch clean; exit\n' HUP SIGINT\nsh polite.sh; touch rest")
	home.Put("sourced.sh", ". ./traps.sh; sh -c 'echo ready; exec sleep 600'; touch rest")
	home.Put("sub.sh", "(trap 'touch clean; exit' INT; sh polite.sh; touch rest) || exit")
	for _, line := range []string{"bash exit.sh", "bash int.sh", "bash sourced.sh", "bash sub.sh"} {
		e.stops(line)
		same(t, "files after "+line, e.prints("ls | grep -x -e rest -e clean; rm -f rest clean saved"), "clean")
	}
}

func TestAStoppedSubshellDoesNotGoOnInAPersonsTerminal(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	home.Put("polite.sh", politeScript)
	e := newAgent(t, home, nil)
	wrapped(t, home)
	s := e.linked()
	id := e.runs("(sh polite.sh && touch rest); touch rest", "terminalId", s.id, "yieldMs", 0).RequestID
	e.waits(object{"requestId": id, "pattern": "^ready"})
	e.do(wire.CommandInterrupt, object{"requestId": id})
	s.awaitPrompt()
	same(t, "files", e.prints("ls | grep -x -e rest -e saved", "terminalId", s.id), "saved")
}

// hardToEnd answers Ctrl-C without ending, and outlives its terminal.
const hardToEnd = `trap : INT; trap '' HUP; echo $$ >pid; while :; do sleep 0.01; done`

func TestAQuittingClientIsNotKeptWaiting(t *testing.T) {
	for how, quit := range map[string]func(e *editor){
		"it closes our input": func(e *editor) { e.in.Close() },
		"it sends SIGTERM":    func(e *editor) { _ = e.cmd.Process.Signal(syscall.SIGTERM) },
	} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			home := testenv.NewHome(t)
			home.Env = append(home.Env, "TERMLSP_PATIENCE=10m") // Whatever waits out a grace fails the test.
			home.Put("slow.sh", `trap 'echo yes >told; until [ -e done ]; do sleep 0.01; done; exit' TERM; `+hardToEnd)
			e := newAgent(t, home, nil)
			e.starts("sh slow.sh")
			pid := pidIn(t, home, "pid")
			quit(e)
			until(t, "SIGTERM", func() bool { return home.Read("told") != "" })
			until(t, "removal of the socket and the scripts", func() bool {
				return !slices.ContainsFunc(runtimeFiles(home), func(path string) bool {
					return strings.HasSuffix(path, ".sock") || strings.HasSuffix(path, ".jobs")
				})
			})
			home.Put("done", "")
			e.exitCode()
			same(t, "alive", alive(pid), false)
		})
	}
}

func TestAPromptIsNotWaitedFor(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Env = append(home.Env, "TERMLSP_PATIENCE=10m") // Whatever waits out a grace fails the test.
	home.Put("repl.sh", `trap : INT; stty -icanon; while :; do printf 'ready> '; read -r line; done`)
	e := newAgent(t, home, nil)
	e.stops("sh repl.sh")
	same(t, "the next command", e.prints("echo next"), "next")
}

func TestAStopSparesATmuxServer(t *testing.T) {
	t.Parallel()
	tmux := testenv.Need(t, "tmux")
	testenv.Need(t, "setsid")
	e, home := agentIn(t, "bash")
	t.Cleanup(func() { _ = home.Command(tmux, "-S", "socket", "kill-server").Run() })
	id := e.starts("setsid -f sh daemon.sh own; tmux -S socket new-session -d; echo ready; sleep 600")
	e.waits(object{"requestId": id, "pattern": "ready"})
	const work = "setsid -f sh daemon.sh guest; exec sh daemon.sh pane"
	if err := home.Command(tmux, "-S", "socket", "new-session", "-d", work).Run(); err != nil {
		t.Fatal(err)
	}
	pids := map[string]int{"pane": pidIn(t, home, "pane"), "guest": pidIn(t, home, "guest")}
	own := pidIn(t, home, "own")
	run := call[wire.Run](e, wire.CommandInterrupt, object{"requestId": id})
	for name, pid := range pids {
		same(t, name+" lives", answers(t, home, name, pid), true)
		same(t, name+" is named as left", slices.Contains(pidsOf(run.LeftRunning), pid), true)
	}
	holds(t, fmt.Sprint(run.LeftRunning), "tmux")
	same(t, "the command's other daemon lives", alive(own), false)
}

func TestAnotherUsersProgramGetsCtrlC(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		return // Only root can start a program as another user.
	}
	setpriv := testenv.Need(t, "setpriv")
	home := promptHome(t, nil, "")
	home.Env = append(home.Env, "TERMLSP_PATIENCE=") // The second stop waits out the grace for a prompt.
	e := startServerAs(t, home, home.Command(setpriv, "--bounding-set=-kill", binary, "--stdio"))
	e.initialize(object{"run": object{"enabled": true}}, object{"experimental": object{"termlsp": object{}}})
	const script = `exec setpriv --reuid=65534 sh -c '%s echo $$; echo ready >&2; exec sleep 600' >pid`
	stop := func(first string, more ...any) (wire.Run, int) {
		home.Put("other.sh", fmt.Sprintf(script, first))
		id := e.runs("sh other.sh", append(more, "yieldMs", 0)...).RequestID
		e.waits(object{"requestId": id, "pattern": "^ready"})
		pid := pidIn(t, home, "pid")
		return call[wire.Run](e, wire.CommandInterrupt, object{"requestId": id}), pid
	}

	e.prints("export KEPT=yes")
	run, pid := stop("")
	same(t, "ended", pidsOf(run.Ended), []int{pid})
	same(t, "the shell's variable", e.prints("echo $KEPT"), "yes")

	persons := e.open(nil)
	persons.awaitPrompt()
	run, pid = stop(`trap "" INT;`, "terminalId", persons.id)
	same(t, "what cannot be ended", []any{run.Status, pidsOf(run.LeftRunning)}, []any{"failed", []int{pid}})
	same(t, "ended", len(run.Ended), 0)
}

func TestAReplacedShellsJobsAreHungUp(t *testing.T) {
	for how, end := range map[string]func(e *editor) wire.Run{
		"exit": func(e *editor) wire.Run { e.prints("leave() { exit; }"); return e.runs("leave") },
		"exec": func(e *editor) wire.Run { return e.runs("exec sleep 600", "timeoutMs", 300) },
	} {
		t.Run(how, func(t *testing.T) {
			inEachShell(t, "bash zsh", func(t *testing.T, _, program string) {
				e, home := agentIn(t, program)
				e.prints("true | sh daemon.sh job >/dev/null 2>&1 &")
				e.prints("sh daemon.sh disowned >/dev/null 2>&1 & disown")
				job := pidIn(t, home, "job")
				disowned := pidIn(t, home, "disowned")
				holds(t, end(e).Message, "the shell has ended")
				until(t, "end of the job", func() bool { return !alive(job) })
				same(t, "the disowned job lives", answers(t, home, "disowned", disowned), true)
			})
		})
	}
}

func TestAJobInTheForegroundIsTheCommands(t *testing.T) {
	inEachShell(t, "bash zsh", func(t *testing.T, _, program string) {
		e, home := agentIn(t, program)
		home.Put("job.sh", `trap '' INT; trap 'echo yes >told; exit' TERM; trap 'echo ready' CONT
			echo $$ >job; kill -STOP $$; while :; do sleep 0.01; done`)
		e.prints("export KEPT=yes; sh job.sh")
		job := pidIn(t, home, "job")
		id := e.starts("fg")
		e.waits(object{"requestId": id, "pattern": "^ready"})
		run := call[wire.Run](e, wire.CommandInterrupt, object{"requestId": id})
		same(t, "named", slices.Contains(pidsOf(run.Ended), job), true)
		same(t, "it had SIGTERM", home.Read("told"), "yes\n")
		same(t, "the shell's variable", e.prints("echo $KEPT"), "yes")
	})
}
