package e2e

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

func TestLifecycle(t *testing.T) {
	t.Parallel()
	e := startServer(t, testenv.NewHome(t))
	same(t, "before initialize", e.refused(wire.TerminalList, nil).Code, -32002)
	e.initialize(nil, object{})
	same(t, "capability", e.info["capabilities"].(object)["experimental"], any(object{"termlsp": object{"version": 1.0}}))
	same(t, "a second initialize", e.refused("initialize", object{}).Code, -32600)
	id := call[wire.Terminal](e, wire.TerminalObserve, nil).ID
	e.do(wire.TerminalReport, object{"terminalId": id, "commandLine": "true"})
	e.do("shutdown", nil)
	same(t, "after shutdown", e.refused(wire.TerminalList, nil).Code, -32600)
	e.notify("exit", nil)
	same(t, "exit code", e.exitCode(), 0)
	for _, m := range e.messages() {
		same(t, "a message to a plain client", m.Method, "")
	}

	e = newEditor(t, testenv.NewHome(t), nil)
	e.notify("exit", nil)
	same(t, "exit code without shutdown", e.exitCode(), 1)
}

func TestTheServerEndsWithTheEditorsProcess(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	parent := home.Command("sleep", "600")
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	e := startServer(t, home)
	e.do("initialize", object{"processId": parent.Process.Pid})
	_ = parent.Process.Kill()
	_ = parent.Wait()
	same(t, "exit code", e.exitCode(), 0)

	inContainer := startServer(t, home)
	inContainer.do("initialize", object{"processId": parent.Process.Pid, "capabilities": object{"experimental": object{"termlsp": object{}}}})
	same(t, "with a process that it never saw", inContainer.open(nil).run("echo alive").Output, "alive")
}

func TestARootThatIsOnlyAPath(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	e := startServer(t, home)
	e.do("initialize", object{"rootPath": home.Work, "rootUri": nil, "workspaceFolders": []object{}})
	same(t, "where a terminal starts", call[wire.Terminal](e, wire.TerminalObserve, nil).Cwd, home.Work)
}

func TestAnEditorThatTakesOnlyCommands(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "gcc")
	home := promptHome(t, nil, "")
	home.Put("main.c", misspeltC)
	e := startServer(t, home).initialize(nil, object{"workspace": object{"applyEdit": true}})
	same(t, "the capability", e.info["capabilities"].(object)["codeActionProvider"], any(true))
	wrapped(t, home).keys("gcc main.c\r")
	mark := e.marked("main.c", 3)[0]
	commands := call[[]struct {
		Title, Command string
		Arguments      []any
	}](e, "textDocument/codeAction", object{"textDocument": e.document("main.c"), "range": mark.Range})
	same(t, "the first", commands[0].Title, "Change `totl` to `total`")
	request := e.begin("workspace/executeCommand", object{"command": commands[0].Command, "arguments": commands[0].Arguments})
	holds(t, fmt.Sprint(e.asked("workspace/applyEdit", object{"applied": true})["edit"]), "main.c", "newText:total")
	same(t, "its error", e.reply(request).Error, nil)
}

func TestShellsEndWithTheServer(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*editor){
		"end of input": func(e *editor) { e.in.Close() },
		"SIGTERM":      func(e *editor) { _ = e.cmd.Process.Signal(syscall.SIGTERM) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newEditor(t, testenv.NewHome(t), nil).open(nil)
			pid := call[wire.TerminalsResult](s.editor, wire.TerminalList, nil).Terminals[0].PID
			s.write("echo start''ed; sleep 600\r")
			until(t, "output", func() bool { return strings.Contains(s.text(), "started") })
			end(s.editor)
			same(t, "exit code", s.exitCode(), 0)
			same(t, "signalling the shell", syscall.Kill(pid, 0), error(syscall.ESRCH))
			same(t, "its command's exit code", s.executed()[0].ExitCode, nil)
		})
	}
}

func TestBadInputIsNamedAndSurvived(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	s := newEditor(t, home, nil).open(nil)
	for _, body := range []string{"{not json", "", `{"id":1,}`, "[]", "7", strings.Repeat(" ", 16<<20+1)} {
		s.frame(body)
	}
	_, _ = io.WriteString(s.in, "\r\nContent-Type: none\r\n\r\n")
	s.notify("$/unheardOf", nil)
	s.notify("$/cancelRequest", object{"id": 1e30})
	s.notify(wire.TerminalFeed, object{"terminalId": 7})
	s.frame(`{"jsonrpc":"2.0","method":"terminal/didFocus","params":{"terminalId":"` + "\xff" + `\ud800"}}`)
	s.frame(`{"id":900,"method":"terminal/list"}`)
	same(t, "without a version", s.reply(900).Error.Code, -32600)
	var codes []int
	for _, m := range s.messages() {
		if m.ID == nil && m.Error != nil {
			codes = append(codes, m.Error.Code)
		}
	}
	same(t, "codes", codes, []int{-32700, -32700, -32700, -32600, -32600, -32600, -32700})

	for _, c := range []struct {
		method        string
		params        object
		code          int
		reason, names string
	}{
		{"no/such", nil, -32601, "", "no/such"},
		{wire.TerminalCreate, object{"cols": "wide"}, -32602, "", "cols must be a whole number"},
		{wire.TerminalCreate, object{"rows": -1}, -32602, "", "rows must be from 1 to 1000"},
		{wire.TerminalCreate, object{"env": object{"A": 1}}, -32602, "", "env.A must be a string"},
		{wire.TerminalCreate, object{"shell": "no-such-shell"}, -32803, "spawnFailed", "no-such-shell"},
		{wire.TerminalCreate, object{"cwd": "absent"}, -32803, "spawnFailed", home.Path("absent")},
		{wire.TerminalObserve, object{"shell": "no-such-shell"}, -32803, "spawnFailed", "no-such-shell"},
		{wire.TerminalWrite, object{}, -32602, "", "text or data"},
		{wire.TerminalWrite, object{"data": "!"}, -32602, "", "data must be a base64 string"},
		{wire.TerminalClose, nil, -32602, "", "terminalId is required"},
		{wire.TerminalSubscribe, object{"terminalId": s.id, "format": "html"}, -32602, "", "format must be one of raw, text"},
		{wire.TerminalReport, object{"terminalId": s.id}, -32602, "", "observed"},
		{wire.TerminalBuffer, object{"terminalId": "absent"}, -32803, "terminalNotFound", "absent"},
		{wire.QuickFixProvide, object{"commandId": s.id + "-9"}, -32803, "commandNotFound", s.id},
		{wire.QuickFixApply, object{"fixId": "absent"}, -32803, "stale", "absent"},
		{wire.AssistExplain, object{"text": "x", "partialResultToken": object{}}, -32602, "", "partialResultToken"},
	} {
		got := s.refused(c.method, c.params)
		same(t, fmt.Sprint(c.method, c.params), []any{got.Code, got.Data.Reason}, []any{c.code, c.reason})
		holds(t, got.Message, c.names)
	}
	same(t, "output", s.run("echo alive").Output, "alive")
	holds(t, home.Read("~/.local/state/termlsp/termlsp.log"), "terminal/feed", "terminalId must be a string")
	if info, err := os.Stat(home.Path("~/.local/state/termlsp/termlsp.log")); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("the log: %v, %v", info, err)
	}
}

func TestTerminalsAreLimited(t *testing.T) {
	t.Parallel()
	e := newEditor(t, testenv.NewHome(t), nil)
	for range 255 {
		e.begin(wire.TerminalObserve, nil)
	}
	last := call[wire.Terminal](e, wire.TerminalObserve, nil)
	same(t, "reason", e.refused(wire.TerminalCreate, nil).Data.Reason, "limit")
	e.begin(wire.TerminalClose, object{"terminalId": last.ID})
	e.do(wire.TerminalObserve, nil)
	same(t, "closed", seen[wire.Terminal](e, wire.TerminalDidClose)[0].ID, last.ID)
}

func TestSettingsChangeLive(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	file := home.Put("~/.config/termlsp/config.toml", "\ufeff[buffer]\r\nmax_output_bytes = 300\r\ncomands = 1\r\nmaxBytes = 'many'\r\n")
	e := newEditor(t, home, object{"buffer": object{"commands": 4}})
	problems := fmt.Sprint(seen[object](e, "window/showMessage"))
	holds(t, problems, file+":3: buffer.comands", "buffer.commands", file+":4: buffer.maxBytes")
	id := call[wire.Terminal](e, wire.TerminalObserve, nil).ID
	kept := func() (count int, truncated bool) {
		for range 6 {
			e.begin(wire.TerminalReport, object{"terminalId": id, "output": strings.Repeat("line\n", 100)})
		}
		commands := call[wire.CommandsResult](e, wire.TerminalCommands, nil).Commands
		return len(commands), commands[0].Truncated
	}
	same(t, "from the file and the client", fmt.Sprint(kept()), "4 true")
	e.notify("workspace/didChangeConfiguration", object{"settings": object{"termlsp": object{"buffer.commands": 3}}})
	home.Put("~/.config/termlsp/config.toml", "")
	same(t, "after both changed", fmt.Sprint(kept()), "3 false")
	home.Put(".termlsp.toml", "[buffer]\ncommands = 2\n")
	same(t, "lowered by the project", fmt.Sprint(kept()), "2 false")
	home.Put(".termlsp.toml", "[buffer]\ncommands = 50\n")
	same(t, "not raised by the project", fmt.Sprint(kept()), "3 false")
}
