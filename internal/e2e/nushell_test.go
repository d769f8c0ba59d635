package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

// Each fix is run, so Nushell itself shows that it reads the line as it was meant.
func TestNushellRunsItsFixes(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	home.Put("my dir/note", "")
	home.Put("docs/guide.md", "")
	home.Put("build.sh", "#!/bin/sh\n")
	home.Put("api/Makefile", "test:\n\t@true\n")
	home.Put(".venv/bin/activate", "")
	home.Put(".venv/bin/mytool", "#!/bin/sh\n")
	home.Put("old/bin/activate", "deactivate () { :; }")
	home.Put("old/bin/activate.nu", "export-env { $env.VIRTUAL_ENV = 'old' }")
	s := newEditor(t, home, nil).open(object{"shell": testenv.Need(t, "nu")})
	s.run("chmod +x .venv/bin/mytool; chmod -x build.sh")
	for _, c := range [][2]string{
		{"^gerp the notes.txt", "^grep the notes.txt"},
		{"open ntoes.txt | lines", "open notes.txt | lines"},
		{"ls | sort-yb name", "ls | sort-by name"},
		{"ls --ful-paths", "ls --full-paths"},
		{"ls --colr", "^ls --color"},
		{"mkdir made; ls -ltr", "mkdir made; ^ls -ltr"},
		{"fnid . -name '*.md'", "^find . -name '*.md'"},
		{"du -sh docs", "^du -sh docs"},
		{"mkdir -p a/b", "mkdir a/b"},
		{"touch new/file", "mkdir new; touch new/file"},
		{"cp docs copy", "cp -r docs copy"},
		{"./build.sh", "chmod +x ./build.sh; ./build.sh"},
		{"haed notes.txt && ls", "head notes.txt; ls"},
		{"export MODE=1", "$env.MODE = '1'"},
		{"echo $HOME", "echo $env.HOME"},
		{"mytool now", ".venv/bin/mytool now"},
		{"source old/bin/activate", "overlay use old/bin/activate.nu"},
		{"cd my dir", "cd 'my dir'"},
		{"cd ../dcos", "cd ../docs"},
	} {
		fix := s.best(c[0]).TerminalCommand
		same(t, "fix for "+c[0], fix, c[1])
		same(t, "exit code of "+fix, *s.run(fix).ExitCode, 0)
	}
	for _, line := range []string{"ls -ltr | where size > 1kb", "ls || ls", "../old/bin/missing"} {
		fixes := call[wire.FixesResult](s.editor, wire.QuickFixProvide, object{"commandId": s.run(line).ID})
		same(t, "fixes for "+line, len(fixes.Fixes), 0)
	}
}

func TestNushellWithoutHistoryIsPrivate(t *testing.T) {
	t.Parallel()
	s := newEditor(t, promptHome(t, nil, ""), nil).open(object{"shell": testenv.Need(t, "nu"), "args": []string{"--no-history"}})
	hidden := s.run("echo hush-hush")
	same(t, "reason", s.refused(wire.AssistPreview, object{"commandId": hidden.ID}).Data.Reason, "disabled")
}

func TestNushellKeepsItsHistoryAndItsNonce(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	home.Put("editor.sh", `echo "print '${#TERMLSP_NONCE}'" >"$1"`)
	addToRC(home, "nu", "$env.config.buffer_editor = [sh editor.sh]")
	s := newEditor(t, home, nil).open(object{"shell": testenv.Need(t, "nu")})
	s.run("^false")
	edited := s.finishing(func() {
		s.write("\x0f") // This is Ctrl-O.
		until(t, "the edited line", func() bool { return strings.Contains(s.text(), "print") })
		s.write("\r")
	})
	same(t, "line", edited.CommandLine, "print '0'")
	s.awaitPrompt()
	same(t, "history", home.Read("~/.config/nushell/history.txt"), "^false\nprint '0'\n")
}

func TestRunReadsNushellsConfig(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	home.Put("~/.config/nushell/env.nu", "$env.WORD = 'loud'")
	addToRC(home, "nu", "print greeting; alias shout = tr a-z A-Z")
	got := cli(t, home, "", "run", "--json", "--shell", testenv.Need(t, "nu"), "$env.WORD | shout")
	same(t, "output", decode[runResult](t, []byte(got.stdout)).Command.Output, "LOUD")
}

// Nushell asks again where the cursor is if its prompt is held for long, and runs its hooks each time.
func TestALongExplanationLeavesNushellsScreenWhole(t *testing.T) {
	t.Parallel()
	gate := llmtest.NewGate()
	home := promptHome(t, llmtest.New(t, llmtest.Reply{Text: prose, Gate: gate}), "")
	addToRC(home, "nu", "$env.config.hooks.pre_prompt ++= [{|| 'x' | save --append prompts }]")
	p := wrapped(t, home, "--shell", testenv.Need(t, "nu"))
	p.keys("sh -c 'echo corrupt; exit 3'\r")
	until(t, "the third try", func() bool { return len(home.Read("prompts")) > 3 })
	gate.Open()
	p.ends(ready)
	p.enter("print one two three", "three")
	p.enter("print four", "four")
	p.ends("one", "two", "three", ready, "print four", "four", ready)
	holds(t, p.screen(), "corrupt", "The build stopped")
}

func TestNushellsAutostartOutsideTmux(t *testing.T) {
	t.Parallel()
	program := testenv.Need(t, "nu")
	home := promptHome(t, nil, "")
	home.Put("mine.nu", "$env.MINE = 'loaded'")
	addToRC(home, "nu", "$env.config.show_banner = 'short'")
	addAutostart(home, "nu", rcFiles["nu"])
	home.Put("~/.config/nushell/login.nu", "$env.PATH ++= [/from/login]")
	start := func(args ...string) *pane {
		p := newPane(t, home, append([]string{"env", "-u", "TMUX", "-u", "TMUX_PANE", program}, args...)...)
		p.ends(ready)
		return p
	}
	p := start("--login", "--execute", "source mine.nu")
	p.enter("print $nu.is-login $env.MINE $env.SHLVL", "true", "loaded", "1")
	p.enter("$env.PATH | find /from/login | length", "length", "1")
	p.enter("head ntoes.txt", "fix: head notes.txt Ctrl-G")
	same(t, "banners", strings.Count(p.screen(), "Startup Time"), 1)

	start("--execute", "'x' | save --append once")
	same(t, "runs of a line that was given", home.Read("once"), "x")
	out, _ := home.Command(program, "--login", "-c", "print plain").CombinedOutput()
	same(t, "a command's output", string(out), "plain\n")

	home.Put(rcFiles["nu"], strings.Replace(home.Read(rcFiles["nu"]), binary, "uninstalled", 1))
	lacks(t, start().screen(), "Error")
}

// On a busy machine, Nushell's exec may come before it has taken the terminal back from its last job.
func TestTheWrapperTakesTheTerminalFromAJobThatHasEnded(t *testing.T) {
	t.Parallel()
	const replace = `import os, signal, sys
for number in signal.SIGTTOU, signal.SIGTTIN:
    signal.signal(number, signal.SIG_IGN)
job = os.fork()
if job == 0:
    os.setpgid(0, 0)
    os.tcsetpgrp(0, os.getpid())
    os._exit(0)
os.waitid(os.P_PID, job, os.WEXITED | getattr(os, sys.argv[2]))
os.execv(sys.argv[1], ["termlsp", "shell", "--shell", "bash"])`
	for _, option := range []string{"WNOWAIT", "WEXITED"} { // The first leaves a zombie.
		window(t, promptHome(t, nil, ""), testenv.Need(t, "python3"), "-c", replace, binary, option).enter("echo alive", "alive")
	}
}

func TestTheKeyLeavesNoTraceInNushell(t *testing.T) {
	inEachWay(t, "nu", func(t *testing.T, _ string, start starter) {
		home := autostartHome(t, "nu")
		editor := newEditor(t, home, nil)
		p := start(home)
		for _, shell := range []string{"the terminal's own", "a nested one"} {
			p.enter("head ntoes.txt", "fix: head notes.txt Ctrl-G")
			p.keys(fixKey)
			p.ends(ready, "head notes.txt")
			p.enter("\x15print $env.LAST_EXIT_CODE ($env.config.keybindings | length)", "1", "0")
			line := `print "in ` + shell + `"`
			p.enter(line, "in "+shell)
			same(t, "trust in "+shell, editor.awaitRecord(line).Trusted, true)
			p.enter("nu", "nu")
		}
		lacks(t, fmt.Sprint(editor.executed()), "on_key")
	})
}

func TestAgentsOfANushellUserGetBash(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Env = append(home.Env, "SHELL="+testenv.Need(t, "nu"))
	same(t, "output", newAgent(t, home, nil).runs("true && echo $((6 * 7))").Command.Output, "42")
}
