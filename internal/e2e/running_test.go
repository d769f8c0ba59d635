package e2e

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

func newAgent(t *testing.T, home *testenv.Home, settings object) *editor {
	if settings == nil {
		settings = object{}
	}
	settings["enabled"] = true
	return newEditor(t, home, object{"run": settings})
}

// runs runs a command, with more params as names and values in turn. It says yes to any question.
func (e *editor) runs(command string, more ...any) wire.Run {
	e.t.Helper()
	params := object{"command": command}
	for i := 0; i < len(more); i += 2 {
		params[more[i].(string)] = more[i+1]
	}
	from, id := len(e.messages()), e.begin(wire.CommandRun, params)
	for {
		var next message
		e.await("the run of "+command, func() bool {
			for _, m := range e.messages()[from:] {
				if from++; m.Method == wire.CommandConfirm || m.Method == "" && *m.ID == id {
					next = m
					return true
				}
			}
			return false
		})
		if next.Error != nil {
			e.t.Fatalf("%s: %+v", command, *next.Error)
		} else if next.Method == "" {
			return decode[wire.Run](e.t, next.Result)
		}
		e.send(object{"id": next.ID, "result": object{"approved": true}})
	}
}

func (e *editor) prints(command string, more ...any) string {
	e.t.Helper()
	run := e.runs(command, more...)
	if run.Status != "exited" {
		e.t.Fatalf("%.100s: %s: %s", command, run.Status, run.Message)
	}
	return run.Command.Output
}

func (e *editor) waits(params object) wire.Run {
	e.t.Helper()
	return call[wire.Run](e, wire.CommandWait, params)
}

func alive(pid int) bool {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func TestAnAgentsTextArrivesExactly(t *testing.T) {
	inEachShell(t, "bash zsh", func(t *testing.T, name, program string) {
		home := testenv.NewHome(t)
		home.Env = append(home.Env, "SHELL="+program, "GITHUB_TOKEN=from-the-environment", "PASSED_TOKEN=passed")
		home.Put("~/."+name+"rc", "alias hi='echo from rc'; export PAGER=less RC_SECRET=from-the-rc; HISTFILE=~/history; SAVEHIST=9\n")
		home.Put("~/history", "mine\n")
		home.Put("~/.config/termlsp/config.toml", "run.passEnv = ['PASSED_TOKEN']")
		home.Put("sub/x", "")
		e := newAgent(t, home, nil)
		e.prints("cd sub && export FLAVOUR=mint")
		for command, want := range map[string]string{
			"echo $FLAVOUR ${PWD##*/}": "mint sub", "hi": "from rc", `echo "hi!there" '!!'`: "hi!there !!", "echo 'a\tb' | tr '\\t' _": "a_b",
			"# note\ncat <<END\none\n  é\nEND": "one\n  é", "# only a note": "", "echo " + strings.Repeat("x", 100_000) + " | wc -c": "100001",
			`echo "$PAGER [$GITHUB_TOKEN$RC_SECRET] $PASSED_TOKEN"`: "cat [] passed", "sleep 0.5": "", `printf '\033[c'; sleep 0.1; printf '\r\033[K'`: "",
		} {
			run := e.runs(command)
			same(t, "record", []any{run.Status, run.Command.CommandLine, run.Command.Origin, *run.Command.ExitCode}, []any{"exited", command, "agent", 0})
			same(t, "output", run.Command.Output, want)
		}
		elsewhere := e.runs("echo $ONCE $PWD", "cwd", ".", "env", object{"ONCE": "it's $x"}).Command
		same(t, "cwd and env", []string{elsewhere.Output, elsewhere.Cwd}, []string{"it's $x " + home.Work, home.Work})
		same(t, "afterwards", e.prints("echo $ONCE ${PWD##*/}"), "sub")
		same(t, "an open quote", e.runs("echo 'open").Status, "failed")
		same(t, "exit", *e.runs("exit 3").Command.ExitCode, 3)
		same(t, "in its replacement", e.prints("echo ${PWD##*/}"), "sub")
		holds(t, e.prints("echo start; head -c 3000 /bin/sh | gzip | tr -d '\\033'; echo; echo end"), "start\n", "binary output omitted", "\nend")
		e.do("shutdown", nil)
		same(t, "the user's history", home.Read("~/history"), "mine\n")
	})
}

func TestAgentsInOtherShells(t *testing.T) {
	inEachShell(t, "fish nu pwsh dash", func(t *testing.T, name, _ string) {
		home := testenv.NewHome(t)
		home.Env = append(home.Env, "GITHUB_TOKEN=from-the-environment")
		home.Put("sub/fail.sh", `echo "$PAGER [$GITHUB_TOKEN] $ONCE"; exit 7`)
		run := newAgent(t, home, nil).runs("sh fail.sh", "shell", name, "cwd", "sub", "env", object{"ONCE": "x y"})
		fallback := map[string]string{"dash": "noIntegration"}[name]
		same(t, "run", []any{run.Status, run.Command.Output, *run.Command.ExitCode, run.FallbackReason}, []any{"exited", "cat [] x y", 7, fallback})
	})
}

func TestATimeoutLeavesNothing(t *testing.T) {
	inEachShell(t, "bash zsh dash", func(t *testing.T, name, program string) {
		testenv.Need(t, "setsid")
		home := testenv.NewHome(t)
		home.Env = append(home.Env, "SHELL="+program)
		home.Put("~/.zshrc", "")
		home.Put("stubborn.sh", `trap '' INT TERM HUP; sleep 600 & echo $! >child; (setsid sleep 600 & echo $! >daemon); echo partial; wait`)
		pid := func(file string) int { pid, _ := strconv.Atoi(strings.TrimSpace(home.Read(file))); return pid }
		e := newAgent(t, home, nil)
		e.prints("export KEPT=yes; sleep 600 >/dev/null 2>&1 & echo $! >earlier")
		earlier := pidIn(t, home, "earlier")
		for _, line := range []string{"sh stubborn.sh", "sh stubborn.sh; touch rest"} {
			id := e.begin(wire.CommandRun, object{"command": line, "requestId": line})
			e.waits(object{"requestId": line, "pattern": "^partial"})
			e.notify("$/cancelRequest", object{"id": id})
			same(t, "a cancel", e.reply(id).Error.Code, -32800)
			holds(t, e.waits(object{"requestId": line}).Command.Output, "partial")
			same(t, "alive", []bool{alive(pid("child")), alive(pid("daemon"))}, []bool{false, false})
			if name != "dash" {
				same(t, "the shell and its earlier job", []any{e.prints("echo $KEPT"), alive(earlier)}, []any{"yes", true})
			}
		}
		run := e.runs("while true; do :; done", "timeoutMs", 100)
		same(t, "a timeout", []string{run.Status, run.FallbackReason}, []string{"timedOut", "timeout"})
		same(t, "the rest of the line", e.prints("ls | grep -c rest"), "0")
	})
}

func TestServersAndQuestions(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("sub/serve.sh", "echo listening; until [ -e go ]; do sleep 0.01; done; echo request; sleep 600")
	e := newAgent(t, home, nil)
	e.prints("cd sub")
	server := e.runs("sh serve.sh", "yieldMs", 0, "requestId", "server")
	same(t, "yielded", server.Status, "running")
	first := e.waits(object{"requestId": "server", "pattern": "listening"})
	same(t, "a repeated id", e.runs("echo another", "requestId", "server", "yieldMs", 0).Command.ID, first.Command.ID)
	same(t, "a named terminal", e.runs("true", "terminalId", first.TerminalID).FallbackReason, "busy")
	e.prints("touch go") // in a second terminal, in the same directory
	same(t, "after the cursor", e.waits(object{"requestId": "server", "pattern": ".", "cursor": first.Cursor}).Command.Output, "request")
	same(t, "interrupted", *call[wire.Run](e, wire.CommandInterrupt, object{"requestId": "server"}).Command.ExitCode, 130)

	for line, secret := range map[string]bool{"head -n 1": false, "read -e -p 'Name? ' name": false, "read -s -p 'Key: ' key": true} {
		asking := e.runs(line)
		same(t, line, []any{asking.Status, asking.SecretInput}, []any{"waitingForInput", secret})
		e.do(wire.TerminalWrite, object{"terminalId": asking.TerminalID, "text": "Ada\r"})
		until(t, "its end", func() bool { return e.waits(object{"requestId": asking.RequestID}).Status == "exited" })
	}
	same(t, "a slow step", e.prints("printf 'Building: '; sleep 0.6; echo done", "partialResultToken", "t"), "Building: done")
	var streamed strings.Builder
	for _, piece := range seen[wire.ProgressParams](e, wire.Progress) {
		streamed.WriteString(piece.Value.Text)
	}
	same(t, "streamed", streamed.String(), "Building: done")

	run := newAgent(t, home, object{"allowInteractive": false}).runs("cat")
	same(t, "not allowed to wait", []string{run.Status, run.FallbackReason}, []string{"failed", "interactive"})
	runs := call[wire.RunsResult](e, wire.CommandRunScript, object{"script": "for n in 1 2\ndo echo $n\ndone\n# note\nfalse\ntouch after\n"}).Runs
	same(t, "a script", wire.Each(runs, func(run wire.Run) string { return run.Command.Output }), []string{"1\n2", ""})
}

func TestAPersonsTerminal(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	e := newAgent(t, home, nil)
	p := wrapped(t, home)
	for _, s := range []shell{e.linked(), e.open(nil)} {
		same(t, "unnamed", e.runs("true").TerminalID == s.id, false)
		same(t, "named", e.prints("echo 'a!'\necho b", "terminalId", s.id), "a!\nb")
		s.awaitPrompt()
		same(t, "a timeout", e.runs("sleep 600", "terminalId", s.id, "timeoutMs", 50).Status, "timedOut")
		s.awaitPrompt()
		s.write("half typed")
		same(t, "at a touched prompt", e.runs("true", "terminalId", s.id).FallbackReason, "busy")
	}
	p.ends("half typed")
}

func TestRefusalsAreAudited(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("victim", "kept")
	home.Put(".termlsp.toml", "policy.deny = ['touch']")
	same(t, "without the opt-in", newEditor(t, home, nil).runs("true").FallbackReason, "disabled")
	e := newAgent(t, home, object{"maxPerMinute": 6})
	id := e.begin(wire.CommandRun, object{"command": "rm victim", "reason": "tidy"})
	same(t, "the reason", e.asked(wire.CommandConfirm, object{"approved": false})["reason"], any("tidy"))
	same(t, "declined", []string{decode[wire.Run](t, e.reply(id).Result).Status, home.Read("victim")}, []string{"denied", "kept"})
	same(t, "a rule, outside the workspace too", e.runs("env touch made", "cwd", home.Dir).Status, "denied")
	same(t, "a system directory", e.runs("true", "cwd", "/etc").Status, "denied")
	same(t, "any program as the shell", e.runs("x", "shell", "cat").Status, "failed")
	e.prints("API_TOKEN=abcdef123456 echo hi", "requestId", "good")
	e.runs("sleep 600", "timeoutMs", 1)
	holds(t, e.runs("true").Message, "rate limit")

	log := home.Read("~/.local/state/termlsp/audit.log")
	same(t, "lines", strings.Count(log, "\n"), 8)
	holds(t, log, `"decision":"declined"`, `"reason":"tidy"`, `"requestId":"good","command":"API_TOKEN=[REDACTED] echo hi"`, `"firstByteAt"`, `"terminalHealth":"ok"`)
	metrics := call[wire.Metrics](e, wire.ServerMetrics, nil)
	same(t, "metrics", []any{metrics.Runs, metrics.FallbackRate, metrics.TimeoutRate}, []any{7, 5.0 / 7, 1.0 / 7})
	holds(t, metrics.Advice, "policy")
	home.Env = append(home.Env, "PATH=/nowhere")
	holds(t, cli(t, home, "", "doctor").stdout, fmt.Sprint(8, " runs: 75% fell back"), "policy check")
}

func TestAStoppedLineDoesNotGoOn(t *testing.T) {
	inEachShell(t, "bash zsh dash", func(t *testing.T, name, program string) {
		home := testenv.NewHome(t)
		home.Env = append(home.Env, "SHELL="+program)
		home.Put("~/."+name+"rc", "both() { sh polite.sh; touch rest; }")
		home.Put("polite.sh", "trap 'exit 0' INT; echo ready; while :; do sleep 0.01; done")
		e := newAgent(t, home, nil)
		lines := []string{"sh polite.sh; touch rest", "sh polite.sh\ntouch rest", "sh polite.sh && touch rest", "both"}
		if name == "dash" { // as a plain process it reads no rc file
			lines = lines[:3]
		}
		e.prints("export KEPT=yes")
		for _, line := range append(lines, "sh polite.sh") {
			id := e.runs(line, "yieldMs", 0).RequestID
			e.waits(object{"requestId": id, "pattern": "ready"})
			run := call[wire.Run](e, wire.CommandInterrupt, object{"requestId": id})
			same(t, "after "+line, e.prints("ls | grep -c rest"), "0")
			if line == "sh polite.sh" && name != "dash" {
				same(t, "its own exit code, and the shell", []any{*run.Command.ExitCode, e.prints("echo $KEPT")}, []any{0, "yes"})
			}
		}
	})
}

func TestAnAgentsShellOutlivesItsUse(t *testing.T) {
	inEachShell(t, "bash zsh", func(t *testing.T, name, program string) {
		home := testenv.NewHome(t)
		home.Env = append(home.Env, "SHELL="+program)
		home.Put("~/."+name+"rc", "export PAGER=less RC_SECRET=from-the-rc HISTFILE=~/history")
		e := newAgent(t, home, nil)
		first := e.runs("exec " + name)
		same(t, "exec", first.Status, "exited")
		same(t, "after it", e.prints(`echo "$PAGER [$RC_SECRET]"; [ "$HISTFILE" = ~/history ] && echo shared`), "cat []")
		e.prints("mkdir gone && cd gone && rmdir ../gone")
		same(t, "out of a deleted directory", e.prints("cd .. && pwd"), home.Work)

		watched := shell{e, first.TerminalID}
		watched.awaitPrompt()
		watched.write("echo $((6 * 7))nd; sleep 600\r")
		until(t, "the person's command", func() bool { return strings.Contains(watched.text(), "42nd") })
		same(t, "beside a person's command", e.prints("echo free"), "free")

		script := call[wire.RunsResult](e, wire.CommandRunScript, object{"script": "exit 0\ntouch after"})
		same(t, "statements up to exit", len(script.Runs), 1)
	})
}

func TestStartUpFilesThatNeverEnd(t *testing.T) {
	for _, rc := range []string{"read -p 'Update? ' answer", "exec sh"} {
		t.Run(rc, func(t *testing.T) {
			t.Parallel()
			home := testenv.NewHome(t)
			home.Put("~/.bashrc", rc)
			run := newAgent(t, home, nil).runs("echo hi", "shell", "bash")
			same(t, "run", []string{run.Command.Output, run.FallbackReason}, []string{"hi", "noIntegration"})
		})
	}
}

func TestQuestionsThatAreNoPlainRead(t *testing.T) {
	t.Parallel()
	if _, err := os.Stat("/proc/self/syscall"); err != nil {
		t.Skip("this system does not say what a process waits for")
	}
	python := testenv.Need(t, "python3")
	home := testenv.NewHome(t)
	home.Put("serve.py", "import socket; s = socket.create_server(('127.0.0.1', 0)); print('up'); input()")
	e := newAgent(t, home, nil)
	for _, wait := range []string{"SelectSelector", "PollSelector", "EpollSelector"} {
		run := e.runs(python + ` -c "import selectors; s = selectors.` + wait + `(); s.register(0, 1); print('Go on (y/n)'); s.select()"`)
		same(t, wait, run.Status, "waitingForInput")
	}
	server := e.runs(python+" serve.py", "yieldMs", 0)
	e.waits(object{"requestId": server.RequestID, "pattern": "up"})
	same(t, "a server that takes keys", e.waits(object{"requestId": server.RequestID, "yieldMs": 500}).Status, "running")
}

func TestACursorSurvivesRedrawing(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("watch.sh", `after() { until [ -e $1 ]; do sleep 0.01; done; printf "$2"; }
		after . 'old\ncompiling 45%% ......'; after a '\r\033[Kready\n'; after b '\033[H\033[2J\033[3Jagain\n'; sleep 600`)
	e := newAgent(t, home, nil)
	id := e.runs("sh watch.sh", "yieldMs", 0).RequestID
	run := e.waits(object{"requestId": id, "pattern": `\.{6}`})
	for _, step := range [][2]string{{"a", "ready"}, {"b", "again"}} {
		home.Put(step[0], "")
		run = e.waits(object{"requestId": id, "pattern": step[1], "cursor": run.Cursor})
		same(t, "what is new", run.Command.Output, step[1])
	}
}

func TestAConfirmationShowsTheVariables(t *testing.T) {
	t.Parallel()
	e := newAgent(t, testenv.NewHome(t), nil)
	id := e.begin(wire.CommandRun, object{"command": "true", "env": object{"BASH_ENV": "a b"}, "requestId": "r"})
	same(t, "asked", e.asked(wire.CommandConfirm, object{"approved": false})["command"], any("BASH_ENV='a b' true"))
	same(t, "declined", decode[wire.Run](t, e.reply(id).Result).Status, "denied")
}

func TestAWatcherSeesALoadedCommand(t *testing.T) {
	t.Parallel()
	e := newAgent(t, testenv.NewHome(t), nil)
	run := e.runs("echo one\necho two")
	holds(t, shell{e, run.TerminalID}.text(), "agent: echo one\n       echo two\none\ntwo")
}

func TestASystemDirectoryIsNoTrap(t *testing.T) {
	t.Parallel()
	e := newAgent(t, testenv.NewHome(t), nil)
	e.prints("cd /etc")
	same(t, "in it", e.runs("pwd").Status, "denied")
	same(t, "next", e.prints("pwd"), e.home.Work)
}
