package e2e

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

func lines(commands []wire.Command) []string {
	return wire.Each(commands, func(command wire.Command) string { return command.CommandLine })
}

func editorAt(t *testing.T, home *testenv.Home, root string) *editor {
	e := startServer(t, home)
	e.do("initialize", object{"rootUri": "file://" + root, "capabilities": object{"experimental": object{"termlsp": object{}}}})
	e.notify("initialized", object{})
	return e
}

func (e *editor) heard(want ...string) {
	e.t.Helper()
	e.await(fmt.Sprint(want), func() bool { return len(e.executed()) >= len(want) })
	same(e.t, "commands", lines(e.executed()), want)
}

func TestEachEditorSeesItsOwnWorkspace(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	home.Put("a/job.sh", "true\nnowhere\n")
	home.Put("b/x", "")
	if err := os.Symlink(home.Path("a"), home.Path("~/link")); err != nil {
		t.Fatal(err)
	}
	early, atHome := editorAt(t, home, home.Path("b")), editorAt(t, home, filepath.Dir(home.Dir))
	p := wrapped(t, home)
	p.enter("cd a", "cd a")
	p.enter("bash job.sh", "termlsp errors has the list")
	p.enter("cd ../b", "cd ../b")
	p.enter("echo only-b", "only-b")
	early.heard("echo only-b")

	late := editorAt(t, home, home.Path("~/link"))
	late.heard("bash job.sh", "cd ../b")
	late.marked("~/link/job.sh", 2)
	same(t, "its buffer", call[wire.BufferResult](late, wire.TerminalBuffer, nil).Text, "$ bash job.sh\njob.sh: line 2: nowhere: command not found\n$ cd ../b")
	lacks(t, call[wire.Context](late, wire.TerminalContext, nil).Markdown, "only-b")
	same(t, "typing there", late.refused(wire.TerminalWrite, object{"text": "x"}).Data.Reason, "stale")
	until(t, "the history", func() bool { return len(call[wire.CommandsResult](early, wire.HistorySearch, nil).Commands) > 0 })
	same(t, "its history", lines(call[wire.CommandsResult](late, wire.HistorySearch, nil).Commands), []string{"cd ../b", "bash job.sh"})
	same(t, "an editor above the home", len(call[wire.TerminalsResult](atHome, wire.TerminalList, nil).Terminals), 0)
}

func TestALateEditorHasTheProblemsOfAnEarlyOne(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "shell.hints = false")
	names := []string{"stays.sh", "cleared.sh", "mended.sh"}
	early, first := newEditor(t, home, nil), wrapped(t, home)
	for _, name := range names {
		home.Put(name, "./helper-of-"+name+"\n")
		first.enter("bash "+name, "helper-of-"+name+": No such file or directory")
		early.marked(name, 1)
	}
	early.choose("cleared.sh", 1, "Clear the errors of bash cleared.sh")
	early.marked("cleared.sh")
	early.do("shutdown", nil)

	// With no editor open, a terminal checks a problem and closes, and the first one runs many other commands.
	if err := os.WriteFile(home.Path("helper-of-mended.sh"), []byte("echo is mended"), 0o700); err != nil {
		t.Fatal(err)
	}
	holds(t, cli(t, home, "", "run", "sh ./mended.sh").stdout, "is mended")
	for i := range 70 {
		first.enter(fmt.Sprintf("echo $((%d + 1000))", i), fmt.Sprint(i+1000))
	}

	late := newEditor(t, home, nil)
	late.await("the last command", func() bool { return slices.Contains(lines(late.executed()), "echo $((69 + 1000))") })
	late.marked("stays.sh", 1)
	same(t, "the others", len(late.diagnostics("cleared.sh"))+len(late.diagnostics("mended.sh")), 0)
}

const journal = "~/../run/problems.jsonl"

func TestALateEditorHasTheProblemsOfClosedTerminals(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	home.Put("stays.sh", "true\n./helper\nexit 1\n./helper\n")
	home.Put("mended.sh", "./other-helper\n")
	home.Put("private.sh", "./unspoken\n")
	home.Put("secret.sh", "echo API_TOKEN=kq83hfa72hs9; echo \"secret.sh:1:1: error: kq83hfa72hs9 is refused\"; exit 1\n")
	for _, name := range []string{"stays.sh", "mended.sh", "secret.sh"} {
		cli(t, home, "", "run", "bash "+name)
	}
	if err := os.WriteFile(home.Path("other-helper"), []byte("echo is mended"), 0o700); err != nil {
		t.Fatal(err)
	}
	holds(t, cli(t, home, "", "run", " bash private.sh").stdout, "unspoken")
	holds(t, cli(t, home, "", "run", " bash mended.sh").stdout, "is mended")
	home.Put("stays.sh", "# new\n"+home.Read("stays.sh"))

	late := newEditor(t, home, nil)
	late.marked("stays.sh", 3)
	same(t, "a masked message", late.marked("secret.sh", 1)[0].Message, "[REDACTED] is refused")
	same(t, "the others", len(late.diagnostics("mended.sh"))+len(late.diagnostics("private.sh")), 0)
	late.choose("stays.sh", 3, "Show the output of bash stays.sh")
	holds(t, late.page(), "stays.sh: line 2: ./helper: No such file")
	holds(t, home.Read(journal), "stays.sh")
	lacks(t, home.Read(journal), "kq83hfa72hs9", "unspoken", "private.sh")

	// A terminal of another editor has no link to this one.
	home.Put("helper", "")
	newEditor(t, home, nil).open(nil).run("bash stays.sh")
	late.await("its error", func() bool {
		shown := late.diagnostics("stays.sh")
		return len(shown) == 1 && strings.Contains(shown[0].Message, "Permission denied")
	})
}

func TestNoProblemIsStoredWithoutOutput(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	home.Put("kept/job.sh", "./kept-helper\n")
	home.Put("job.sh", "./unspoken\n")
	cli(t, home, "", "run", "bash kept/job.sh")
	home.Put(userSettings, "history.output = 'none'")
	holds(t, cli(t, home, "", "run", "bash job.sh").stdout, "unspoken")
	holds(t, home.Read(journal), "kept-helper")
	lacks(t, home.Read(journal), "unspoken")
}

func TestAnEditorTypesIntoAWrappedShell(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	p := wrapped(t, home)
	s := newEditor(t, home, nil).linked()
	s.do(wire.TerminalSubscribe, object{"terminalId": s.id, "format": "text"})
	fix := s.best("head ntoes.txt")
	p.keys("half typed")
	p.ends("half typed")
	same(t, "at a touched prompt", s.refused(wire.QuickFixApply, object{"fixId": fix.ID}).Data.Reason, "busy")
	p.keys("\x15")
	p.ends(ready)
	s.choose("any.txt", 1, "Fix: run head notes.txt")
	p.ends("the notes", ready)
	s.await("data", func() bool { _, text, _ := s.data(); return strings.Contains(text, "the notes") })
	holds(t, s.text(), "ready> head notes.txt\nthe notes")
	for input, kind := range map[string]string{"what is this about": "prompt", "ls -la here": "command", "? ls": "prompt", " what is this": "command"} {
		same(t, input, call[wire.Classification](s.editor, wire.InputClassify, object{"input": input}).Kind, kind)
	}
	s.do(wire.TerminalClose, object{"terminalId": s.id})
	p.enter("echo alive", "alive")
}

func TestRunReportsToEditors(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	home.Put("job.sh", "nowhere\n")
	e := newEditor(t, home, nil)
	e.do(wire.TerminalList, nil)
	cli(t, home, "", "run", "bash job.sh")
	e.heard("bash job.sh")
	e.marked("job.sh", 1)
}

func TestBadPeersCostTheShellNothing(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	e := newEditor(t, home, nil)
	e.do(wire.TerminalList, nil)
	dir := filepath.Join(filepath.Dir(home.Dir), "run")
	stale, err := net.ListenUnix("unix", &net.UnixAddr{Name: dir + "/editor-stale.sock"})
	if err != nil {
		t.Fatal(err)
	}
	stale.SetUnlinkOnClose(false)
	stale.Close()
	deaf, err := net.Listen("unix", dir+"/editor-deaf.sock")
	if err != nil {
		t.Fatal(err)
	}
	defer deaf.Close()

	p := wrapped(t, home)
	e.linked()
	until(t, "the stale socket's removal", func() bool { _, err := os.Stat(dir + "/editor-stale.sock"); return err != nil })
	if err := e.cmd.Process.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	var want []string
	for i := range 60 { // more than the socket and the backlog hold
		want = append(want, fmt.Sprintf("seq 20000; echo end%d", i))
		p.enter(want[i], fmt.Sprint("end", i))
	}
	if err := e.cmd.Process.Signal(syscall.SIGCONT); err != nil {
		t.Fatal(err)
	}
	e.heard(want...)

	sockets, _ := filepath.Glob(dir + "/editor-??????????.sock")
	newer, err := net.Dial("unix", sockets[0])
	if err != nil {
		t.Fatal(err)
	}
	defer newer.Close()
	const hello = `{"jsonrpc":"2.0","method":"link/hello","params":{"Version":99}}`
	fmt.Fprintf(newer, "Content-Length: %d\r\n\r\n%s", len(hello), hello)
	holds(t, string(e.first("a warning", func(m message) bool { return m.Method == "window/showMessage" }).Params), "another version")
}

func TestAWrappedTerminalSupersedesItsHost(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	e := newEditor(t, home, nil)
	host := call[wire.Terminal](e, wire.TerminalObserve, nil).ID
	keys, upTo := bare(t, home, binary, "shell")
	feed := func() { e.notify(wire.TerminalFeed, object{"terminalId": host, "data": []byte(upTo("\x1b]133;B\a"))}) }
	e.linked()
	feed()
	for _, line := range []string{"cd /", "echo outside the workspace"} {
		fmt.Fprint(keys, line+"\r")
		feed()
	}
	e.do(wire.TerminalReport, object{"terminalId": host, "commandLine": "cd /", "exitCode": 0, "output": ""})
	e.heard("cd /", "echo outside the workspace")
}
