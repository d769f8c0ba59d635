package e2e

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/internal/history"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/server/wire"
)

const zshWithHistory = "HISTFILE=~/.h; SAVEHIST=9"

func TestPrivateModes(t *testing.T) {
	const fishOff = "set -e fish_private_mode"
	modes := map[string][][2]string{ // Each is the way in, and the way out.
		"bash": {
			{"set +o history", "set -o history"}, {"shopt -uo history", "shopt -so history"}, {"unset HISTFILE", "HISTFILE=~/.h"},
			{"export HISTFILE=/dev/null", "HISTFILE=~/.h"}, {"HISTSIZE=0", "HISTSIZE=9"},
		},
		"zsh":  {{"unset HISTFILE", "HISTFILE=~/.h"}, {"fc -p", "fc -P"}, {"SAVEHIST=0", "SAVEHIST=9"}, {"HISTFILE=/dev/null", "HISTFILE=~/.h"}},
		"fish": {{"set -g fish_private_mode 1", fishOff}, {"set -g fish_history ''", "set -e fish_history"}},
		"pwsh": {{"Set-PSReadLineOption -HistorySaveStyle SaveNothing", "Set-PSReadLineOption -HistorySaveStyle SaveIncrementally"}},
	}
	inEachShell(t, "bash zsh fish pwsh", func(t *testing.T, name, program string) {
		home := promptHome(t, nil, "")
		addToRC(home, "zsh", zshWithHistory)
		s := newEditor(t, home, nil).open(object{"shell": program})
		for _, mode := range modes[name] {
			s.run(mode[0])
			hidden := s.run("echo hush-hush")
			same(t, mode[0], s.refused(wire.AssistPreview, object{"commandId": hidden.ID}).Data.Reason, "disabled")
			s.run(mode[1])
			s.do(wire.AssistPreview, object{"commandId": s.run("echo in the open").ID})
		}
		s.run("echo the end")
		lacks(t, s.context(), "hush-hush")
		awaitStored(t, home, "the end")
		lacks(t, stored(home), "hush-hush")
	})
}

func TestLinesThatAShellIgnoresAreNotStored(t *testing.T) {
	rules := map[string]string{
		"bash": "HISTIGNORE='&:ls:*hush*'",
		"zsh":  zshWithHistory + "; HISTORY_IGNORE='(ls|*hush*)'",
		"fish": "function fish_should_add_to_history; not string match -q '*hush*' -- $argv; end",
	}
	inEachShell(t, "bash zsh fish", func(t *testing.T, name, program string) {
		home := promptHome(t, nil, "")
		addToRC(home, name, rules[name])
		s := newEditor(t, home, nil).open(object{"shell": program})
		s.run("echo hush-hush")
		s.run(`termlsp run "echo hush-hush; false"`)
		s.run("echo the end")
		holds(t, s.context(), "hush-hush")
		s.finishing(func() { s.write("echo hush-hush; exit\r") })
		s.editor.open(object{"shell": program}).run("echo the very end")
		awaitStored(t, home, "the very end")
		lacks(t, stored(home), "hush-hush")
	})
}

func TestAShellThatNeverHadAHistoryFileIsNotPrivate(t *testing.T) {
	inEachShell(t, "bash zsh", func(t *testing.T, name, program string) {
		home := promptHome(t, nil, "")
		addToRC(home, name, "unset HISTFILE; HISTORY_IGNORE='(unclosed'")
		s := newEditor(t, home, nil).open(object{"shell": program})
		s.run("A=1")
		same(t, "output", s.run("echo kept").Output, "kept")
		awaitStored(t, home, "echo kept")
	})
}

func TestAPrivateFishStaysPrivate(t *testing.T) {
	inEachShell(t, "fish", func(t *testing.T, name, program string) {
		home := promptHome(t, nil, "")
		home.Put(rcFiles[name], "termlsp autostart fish | source\n"+home.Read(rcFiles[name]))
		agent := newMCPClient(t, home, false)
		p := newPane(t, home, program, "--private")
		p.ends(ready)
		p.enter("ehco hush $fish_private_mode", "Ctrl-G")
		p.enter("echo hush $fish_private_mode", "hush 1")

		p = newPane(t, home, program)
		p.ends(ready)
		p.enter(program+" --private", "persisted.")
		p.enter("echo hush", "hush")
		p.enter("exit 3", "exit 3")
		p.enter("echo the end", "the end")
		awaitStored(t, home, "the end")
		until(t, "both terminals", func() bool { return strings.Count(agent.text("list_terminals", nil), "user") == 2 })
		for _, terminal := range agent.call("list_terminals", nil)["terminals"].([]any) {
			lacks(t, agent.text("get_context", object{"terminalId": terminal.(object)["terminalId"]}), "hush")
		}
		lacks(t, stored(home)+filesBelow(home.Path("~/.local/share/fish")), "hush")
	})
}

func TestABashThatIsStartedPrivateStaysSo(t *testing.T) {
	inEachShell(t, "bash", func(t *testing.T, name, program string) {
		commands := [][]string{{program}, {"HISTFILE=/dev/null", program}}
		// bash 4 turns its history on whatever this option says.
		if version, _ := testenv.NewHome(t).Command(program, "-c", "echo $BASH_VERSION").Output(); !strings.HasPrefix(string(version), "4") {
			commands = append(commands, []string{program, "+o", "history"})
		}
		for _, command := range commands {
			home := promptHome(t, nil, "")
			home.Put(rcFiles[name], `eval "$(termlsp autostart bash)"`+"\n"+home.Read(rcFiles[name]))
			e := newEditor(t, home, nil)
			newPane(t, home, command...)
			s := e.linked()
			s.run("echo hush")
			same(t, fmt.Sprint(command, " is private"), !strings.Contains(s.context(), "hush"), len(command) > 1)
		}
	})
}

func TestWhatAPrivateLineStartsIsPrivate(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	home.Put("nested", `PS1='inner> '; eval "$(termlsp integration bash)"`)
	e := newEditor(t, home, nil)
	p := wrapped(t, home)
	s := e.linked()
	p.keys(" termlsp run 'echo hush one'\r")
	p.shows("exit 0")
	p.ends(ready)
	p.enter(` termlsp console -c 'open t; run "echo hush four" | count'`, "1")
	for _, session := range [][2]string{{" bash --rcfile nested", "echo hush two"}, {"bash --rcfile nested", " echo hush three"}} {
		p.keys(session[0] + "\r")
		p.ends("inner>")
		p.keys(session[1] + "\r")
		p.ends(strings.TrimPrefix(strings.TrimSpace(session[1]), "echo "), "inner>")
		p.enter("exit 3", "exit")
	}
	p.enter("history", "history")
	p.enter("echo the end", "the end")
	awaitStored(t, home, "the end")
	e.await("the last command", func() bool { return lines(e.executed())[len(e.executed())-1] == "echo the end" })
	e.notify(wire.TerminalDidChangeSelection, object{"terminalId": s.id, "text": "ready> echo the end\nthe end\ninner>  echo hush three"})
	holds(t, s.context(), "$ history", "$ bash --rcfile nested")
	lacks(t, s.context()+stored(home), "hush")
}

func TestAPasswordAtThePromptOfAnyTerminal(t *testing.T) {
	slips := []string{"Tr0ub4dorHorse", "Zlue Sky42", "correct horse battery staple", "qzx/wv99"}
	inEachShell(t, "bash zsh fish nu pwsh", func(t *testing.T, _, program string) {
		home := promptHome(t, nil, "")
		home.Put("Makefile", "all:\n\t@echo 'build.sh: line 2: syntax error'; exit 127\n")
		s := newEditor(t, home, nil).open(object{"shell": program, "cols": 200})
		for _, line := range slips {
			slip := s.run(line)
			fixes := call[wire.FixesResult](s.editor, wire.QuickFixProvide, object{"commandId": slip.ID, "ai": true})
			holds(t, fixes.AIError, "may be a password")
			holds(t, call[wire.Preview](s.editor, wire.AssistPreview, object{"commandId": slip.ID}).Messages[1].Content, line)
		}
		s.run("echo again Tr0ub4dorHorse")
		s.run("make")
		s.run("gti status")
		holds(t, s.context(), "syntax error", "gti status")
		lacks(t, s.context(), slips...)
		awaitStored(t, home, "gti status")
		lacks(t, stored(home), slips...)
	})
}

func TestAPasswordThatMissedItsQuestion(t *testing.T) {
	inEachWay(t, "bash zsh fish", func(t *testing.T, _ string, start starter) {
		model := llmtest.New(t, llmtest.Reply{Text: prose})
		home := promptHome(t, model, "")
		// It asks in no language that is known, and gives up when it is told to.
		home.Put("ask", `stty -echo; printf 'Kennwort? '; timeout --foreground 1 cat; stty echo; echo`)
		home.Put("slow", `echo working; until test -e go; do sleep 0.01; done; echo failed; exit 2`)
		p := start(home)
		p.enter("sh ask", "Kennwort?")
		p.keys("my dog has fleas 99\r")
		p.shows("may be a password")
		p.keys("my dog has fleas 99\r")
		p.waitFor("the second note", func(screen string) bool { return strings.Count(screen, "may be a password") == 2 })
		p.enter("sh ask", "Kennwort?")
		p.enter("? why did that fail", "─")
		p.enter("true", "true")
		p.enter("and what should I do now", "─")
		same(t, "requests", len(model.Requests()), 2)

		p.keys("sh slow\r")
		p.ends("working")
		p.keys("Tr0ub4dorHorse\r")
		p.ends("Tr0ub4dorHorse")
		home.Put("go", "")
		p.shows("failed")
		p.waitFor("the shell's refusal", func(screen string) bool { return strings.Count(screen, "Tr0ub4dorHorse") > 2 })
		p.enter("echo the end", "the end")
		p.enter("? what happened", "─")
		awaitStored(t, home, "the end")
		for _, request := range model.Requests() {
			lacks(t, request.User, "fleas", "Tr0ub4dor")
		}
		lacks(t, stored(home), "fleas", "Tr0ub4dor")
	})
}

func TestExplainSendsAnUnknownLineAndNobodyElseGetsIt(t *testing.T) {
	t.Parallel()
	model := llmtest.New(t, llmtest.Reply{Text: "Install qzxtop first."})
	home := promptHome(t, model, "")
	agent := newMCPClient(t, home, false)
	p := wrapped(t, home)
	p.enter("qzxtop -d 5", "command not found", "Ctrl-G explains this")
	p.keys("termlsp fix --ai\r")
	p.shows("may be a password")
	p.ends(ready)
	same(t, "requests", len(model.Requests()), 0)
	p.enter("termlsp explain", "─")
	holds(t, model.Requests()[0].User, "qzxtop -d 5")
	p.enter("echo the end", "the end")
	until(t, "the context", func() bool { return strings.Contains(agent.text("get_context", nil), "the end") })
	lacks(t, agent.text("get_context", nil)+agent.text("get_fixes", nil)+agent.text("search_history", nil), "qzxtop")
}

func TestAPasswordThatAnOldHistoryHoldsGoesNoFurther(t *testing.T) {
	t.Parallel()
	model := llmtest.New(t, llmtest.Reply{Text: prose})
	home := promptHome(t, model, "")
	store := history.Open(home.Path(historyFile), func(err error) { t.Error(err) })
	for i, line := range []string{"Zlue Sky42", "gti status"} {
		output := "bash: " + strings.Fields(line)[0] + ": command not found"
		c := record.Command{ID: fmt.Sprint("aa-", i), Line: line, Shell: "bash", Cwd: home.Work, ExitCode: new(127), Output: output, EndedAt: time.Now()}
		store.Add(func() (history.Entry, bool, bool) { return history.Entry{Command: c}, true, true }, 0)
	}
	store.Close(testTimeout)
	wrapped(t, home, "--resume").enter("? what failed", "─")
	for _, text := range []string{newMCPClient(t, home, false).text("search_history", nil), model.Requests()[0].User} {
		holds(t, text, "gti status")
		lacks(t, text, "Zlue")
	}
}

func TestAnEditorsOwnTerminalKeepsTheSameRule(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	addToRC(home, "bash", "API_TOKEN=fromthestartfile\nHISTIGNORE='ls:vault *'\n# HISTIGNORE='*'")
	addToRC(home, "zsh", "HISTORY_IGNORE='(pass *|op *)'")
	e := newEditor(t, home, nil)
	s := shell{e, call[wire.Terminal](e, wire.TerminalObserve, object{"cwd": home.Work}).ID}
	report := func(line string, code int, output string) {
		e.do(wire.TerminalReport, object{"terminalId": s.id, "commandLine": line, "exitCode": code, "output": output})
	}
	report("set +o history", 0, "")
	report("unset HISTFILE", 0, "")
	report("set -o history", 0, "")
	report("echo hush", 0, "hush")
	report("export HISTFILE=~/.h", 0, "")
	report("hush Sky42", 127, "bash: hush: command not found")
	report("vault ignored", 0, "")
	report("op ignored", 0, "")
	report("sh app", 2, "refused fromthestartfile")
	holds(t, s.context(), "vault ignored", "refused [REDACTED]")
	lacks(t, s.context(), "hush")
	awaitStored(t, home, "sh app")
	lacks(t, stored(home), "hush", "ignored", "fromthestartfile")
}
