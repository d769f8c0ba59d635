package e2e

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/creack/pty"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

func TestWindowsKeepTheEnd(t *testing.T) {
	t.Parallel()
	s := newEditor(t, testenv.NewHome(t), nil).open(nil)
	command := s.run("seq 1 100000")
	if !strings.HasPrefix(command.Output, "1\n2\n") || !strings.HasSuffix(command.Output, "\n100000") || len(command.Output) > 64<<10 {
		t.Errorf("%d bytes: %.50q", len(command.Output), command.Output)
	}
	holds(t, command.Output, fmt.Sprintf("\n[… %d bytes omitted …]\n", command.OmittedBytes))
	window := call[wire.BufferResult](s.editor, wire.TerminalBuffer, object{"maxChars": 500})
	same(t, "window", []any{command.Truncated, window.Truncated, utf8.RuneCountInString(window.Text)}, []any{true, true, 500})

	for _, line := range []string{
		`head -c 3000000 /dev/zero | tr '\0' x`,
		`printf '\033]633;E;'; head -c 3000000 /dev/zero | tr '\0' x`,
		`printf '\033[999999999C\033[999999999@x\033P'`,
		`head -c 300000 ` + binary + ` | tr -d '\033'`,
	} {
		same(t, line, *s.run(line + "; (exit 3)").ExitCode, 3)
	}
	same(t, "the newest commands", len(call[wire.CommandsResult](s.editor, wire.TerminalCommands, object{"limit": 2}).Commands), 2)

	last := s.finishing(func() { s.write("(trap '' HUP; while kill -0 $PPID; do sleep 0.1; done) & seq 1 50000; exit 9\r") })
	holds(t, last.Output, "\n49999\n50000")
	s.await("close", func() bool { return len(seen[wire.Terminal](s.editor, wire.TerminalDidClose)) > 0 })
	same(t, "exit codes", []int{*last.ExitCode, *seen[wire.Terminal](s.editor, wire.TerminalDidClose)[0].ExitCode}, []int{9, 9})
	same(t, "after the close", s.refused(wire.TerminalBuffer, object{"terminalId": s.id}).Data.Reason, "terminalNotFound")
}

func TestCreateAndResize(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("sub/file", "")
	s := newEditor(t, home, nil).open(object{"cwd": "sub", "env": object{"FLAVOUR": "mint"}, "name": "mine", "cols": 90})
	same(t, "output", s.run("echo $FLAVOUR; stty size; ls; cd ..").Output, "mint\n30 90\nfile")
	s.do(wire.TerminalResize, object{"terminalId": s.id, "cols": 50, "rows": 10})
	last := s.run("stty size")
	same(t, "size", last.Output, "10 50")
	info := call[wire.TerminalsResult](s.editor, wire.TerminalList, nil).Terminals[0]
	same(t, "terminal", info, wire.Terminal{
		ID: s.id, Name: "mine", Kind: "managed", Shell: "bash", Cwd: home.Work, PID: info.PID, Integrated: true, State: "prompt", LastCommandID: last.ID,
	})
	same(t, "last command", call[wire.Command](s.editor, wire.TerminalLastCommand, nil), last)
}

func TestSelectionAndContext(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put(".git/HEAD", "ref: refs/heads/topic\n")
	e := newEditor(t, home, nil)
	first, second := e.open(nil), e.open(nil)
	failed := first.run("echo 'the widget has exp''loded'; false")
	first.run("echo fine")
	first.run(" echo hidden")
	second.run("echo elsewhere")
	same(t, "the active terminal", call[wire.Command](e, wire.TerminalLastCommand, nil).TerminalID, second.id)
	e.notify(wire.TerminalDidFocus, object{"terminalId": first.id})
	same(t, "no selection", call[wire.Selection](e, wire.TerminalSelection, nil), wire.Selection{})
	e.notify(wire.TerminalDidChangeSelection, object{"terminalId": first.id, "text": "\x1b[1mwidget has expl\r\noded"})
	same(t, "a wrapped selection", call[wire.Selection](e, wire.TerminalSelection, nil), wire.Selection{Text: new("widget has expl\noded"), CommandID: failed.ID})
	first.run("echo the widget has exploded")
	context := call[wire.Context](e, wire.TerminalContext, nil)
	same(t, "context", []any{context.GitBranch, context.Selection.CommandID, len(context.Commands)}, []any{"topic", failed.ID, 3})
	holds(t, context.Markdown, "Shell: bash", "Git branch: topic", "Exit code 1", "$ echo fine\nfine", "Selected text")
	lacks(t, context.Markdown, "hidden", "elsewhere")
	for _, limit := range []int{1, 60, 250} {
		if got := call[wire.Context](e, wire.TerminalContext, object{"maxChars": limit}).Markdown; utf8.RuneCountInString(got) > limit {
			t.Errorf("over %d characters: %q", limit, got)
		}
	}
	e.notify(wire.TerminalDidChangeSelection, object{"terminalId": first.id, "text": nil})
	same(t, "cleared", call[wire.Selection](e, wire.TerminalSelection, nil), wire.Selection{})
}

func TestSubscriptions(t *testing.T) {
	t.Parallel()
	s := newEditor(t, testenv.NewHome(t), nil).open(nil)
	for _, format := range []string{"raw", "text"} {
		s.do(wire.TerminalSubscribe, object{"terminalId": s.id, "format": format})
	}
	s.run(`printf '\033[31mr%s\033[0m\377\n' ed`)
	raw, text, _ := s.data()
	holds(t, string(raw), "\x1b]633;C\a\x1b[31mred\x1b[0m\xff\r\n")
	lacks(t, string(raw), ";n=")
	holds(t, text, "\nred\ufffd\n")
	lacks(t, text, "\x1b")
	s.do(wire.TerminalUnsubscribe, object{"terminalId": s.id})
	s.run("echo unheard")
	raw, text, _ = s.data()
	lacks(t, string(raw)+text, "unheard")
}

func TestAStalledClientLosesDataAndNothingElse(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	s := newEditor(t, home, nil).open(nil)
	s.do(wire.TerminalSubscribe, object{"terminalId": s.id})
	s.reading.Lock()
	s.begin(wire.TerminalWrite, object{"text": "yes $(printf %099d 0) | head -c 9000000; echo the''end\recho >done\r"})
	until(t, "end of the flood", func() bool { return home.Read("done") != "" })
	s.reading.Unlock()
	s.await("both commands", func() bool { return len(s.executed()) == 2 })
	raw, _, dropped := s.data()
	holds(t, string(raw[len(raw)-1000:]), "theend")
	if dropped == 0 || dropped+int64(len(raw)) < 9000000 {
		t.Errorf("%d bytes came and %d were dropped", len(raw), dropped)
	}
}

func TestADisplayedTerminalLosesNothing(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("~/.bashrc", "echo first bytes")
	s := newEditor(t, home, nil).open(object{"display": true})
	s.run(`yes $(printf %099d 0) | head -n 60000`)
	raw, _, dropped := s.data()
	same(t, "lines and loss", []int64{int64(bytes.Count(raw, []byte("000000\r\n"))), dropped}, []int64{60000, 0})
	holds(t, string(raw[:200]), "first bytes")

	asked := s.finishing(func() {
		s.write(`stty -echo; printf 'ask\033[6n'; read -r -d R; stty echo; echo "${REPLY#*[}"` + "\r")
		until(t, "question", func() bool { return strings.HasSuffix(s.text(), "\nask") })
		s.write("\x1b[77;88R")
	})
	same(t, "the client's own answer", asked.Output, "ask77;88")
}

func TestObservedLaunch(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	e := newEditor(t, home, nil)
	observed := call[wire.ObservedTerminal](e, wire.TerminalObserve, object{"shell": "bash"})
	cmd := home.Command(observed.Launch.Command, observed.Launch.Args...)
	for name, value := range observed.Launch.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: 120, Rows: 30})
	if err != nil {
		t.Fatal(err)
	}
	defer tty.Close()
	fmt.Fprint(tty, "echo hi; false\rexit\r")
	for chunk := make([]byte, 5); ; {
		n, err := tty.Read(chunk)
		if err != nil {
			break
		}
		e.notify(wire.TerminalFeed, object{"terminalId": observed.ID, "data": chunk[:n]})
	}
	_ = cmd.Wait()
	got := call[wire.Command](e, wire.TerminalLastCommand, nil)
	same(t, "command", []any{got.CommandLine, got.Output, *got.ExitCode, got.Trusted}, []any{"echo hi; false", "hi", 1, true})
	if _, err := os.Stat(home.Path("~/.bashrc")); err == nil {
		t.Error("a dotfile was written")
	}
}

func TestTheEditorGivesTheBoundaries(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	e := newEditor(t, home, nil)
	id := call[wire.Terminal](e, wire.TerminalObserve, nil).ID
	e.notify(wire.TerminalBeginCommand, object{"terminalId": id, "commandLine": "make", "cwd": "/srv"})
	e.notify(wire.TerminalFeed, object{"terminalId": id, "data": []byte("\x1b]633;C\aone\r\n\x1b]633;D;0\atwo\x1b[?1049h\x1b]0;")})
	e.notify(wire.TerminalEndCommand, object{"terminalId": id, "exitCode": 2})
	e.do(wire.TerminalReport, object{"terminalId": id, "commandLine": "ls", "exitCode": nil, "output": "\x1b[1ma\x1b[0m\nb\r\n"})
	var got []string
	for _, c := range e.executed() {
		got = append(got, fmt.Sprintf("%s %s %q %v %v", c.CommandLine, c.Cwd, c.Output, c.ExitCode != nil, c.Trusted))
	}
	same(t, "commands", got, []string{`make /srv "one\ntwo" true false`, `ls /srv "a\nb" false false`})
	request := e.begin(wire.TerminalWrite, object{"text": "q"})
	same(t, "sendText", e.asked(wire.TerminalSendText, nil), object{"terminalId": id, "text": "q", "execute": false})
	same(t, "error", e.reply(request).Error, nil)
}

func TestAChatteringJobDoesNotKeepATerminalOpen(t *testing.T) {
	t.Parallel()
	s := newEditor(t, testenv.NewHome(t), nil).open(nil)
	last := s.finishing(func() { s.write("(trap '' HUP; while printf .; do sleep 0.05; done) & exit\r") })
	if dots := strings.Count(last.Output, "."); dots > 100 {
		t.Errorf("the terminal stayed open for %d more writes", dots)
	}
}
