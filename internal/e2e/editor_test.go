package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/textproto"
	"os/exec"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

type object = map[string]any

type rpcError struct {
	Code    int
	Message string
	Data    struct{ Reason string }
}

type message struct {
	ID     *int
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *rpcError
}

// editor is a client of `termlsp --stdio` that shares no code with the server.
type editor struct {
	t       testing.TB
	home    *testenv.Home
	cmd     *exec.Cmd
	in      io.WriteCloser
	lastID  int
	reading sync.Mutex // held by a test to stop reading
	gone    chan struct{}
	info    object

	mu       sync.Mutex
	received []message
	arrived  chan struct{}
}

func startServer(t testing.TB, home *testenv.Home) *editor {
	t.Helper()
	return startServerAs(t, home, home.Command(binary, "--stdio"))
}

func startServerAs(t testing.TB, home *testenv.Home, cmd *exec.Cmd) *editor {
	t.Helper()
	e := &editor{t: t, home: home, cmd: cmd, gone: make(chan struct{}), arrived: make(chan struct{}, 1)}
	var stderr bytes.Buffer
	e.cmd.Stderr = &stderr
	e.in, _ = e.cmd.StdinPipe()
	out, _ := e.cmd.StdoutPipe()
	if err := e.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	go e.read(bufio.NewReader(out))
	t.Cleanup(func() {
		e.in.Close()
		e.exitCode()
		if stderr.Len() > 0 {
			t.Errorf("the server wrote to standard error:\n%s", &stderr)
		}
	})
	return e
}

// newEditor starts a server and initializes it, asking for termlsp's own messages.
func newEditor(t testing.TB, home *testenv.Home, settings object) *editor {
	t.Helper()
	return startServer(t, home).initialize(settings, object{"experimental": object{"termlsp": object{}}})
}

func (e *editor) initialize(settings, capabilities object) *editor {
	e.t.Helper()
	e.info = call[object](e, "initialize", object{"rootUri": "file://" + e.home.Work, "initializationOptions": settings, "capabilities": capabilities})
	e.notify("initialized", object{})
	return e
}

func (e *editor) read(out *bufio.Reader) {
	defer close(e.gone)
	defer e.cmd.Wait() //nolint:errcheck // exitCode reads the state
	for {
		header, err := textproto.NewReader(out).ReadMIMEHeader()
		if err != nil {
			return
		}
		length, _ := strconv.Atoi(header.Get("Content-Length"))
		body, m := make([]byte, length), message{}
		if _, err := io.ReadFull(out, body); err != nil {
			return
		}
		if err := json.Unmarshal(body, &m); err != nil {
			e.t.Errorf("the server sent %.200q: %v", body, err)
		}
		e.reading.Lock()
		e.mu.Lock()
		e.received = append(e.received, m)
		e.mu.Unlock()
		e.reading.Unlock()
		select {
		case e.arrived <- struct{}{}:
		default:
		}
	}
}

func (e *editor) exitCode() int {
	select {
	case <-e.gone:
	case <-time.After(testTimeout):
		e.t.Error("the server did not exit")
		_ = e.cmd.Process.Kill()
		<-e.gone
	}
	return e.cmd.ProcessState.ExitCode()
}

func (e *editor) frame(body string) {
	fmt.Fprintf(e.in, "Content-Length: %d\r\n\r\n%s", len(body), body)
}

func (e *editor) send(fields object) {
	fields["jsonrpc"] = "2.0"
	body, err := json.Marshal(fields)
	if err != nil {
		e.t.Fatal(err)
	}
	e.frame(string(body))
}

func (e *editor) notify(method string, params object) {
	e.send(object{"method": method, "params": params})
}

func (e *editor) begin(method string, params object) int {
	e.lastID++
	e.send(object{"id": e.lastID, "method": method, "params": params})
	return e.lastID
}

func (e *editor) messages() []message {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.received
}

// await returns once the condition holds. It is tried again after each message.
func (e *editor) await(what string, done func() bool) {
	e.t.Helper()
	for deadline := time.After(testTimeout); !done(); {
		select {
		case <-e.arrived:
		case <-e.gone:
			if !done() {
				e.t.Fatalf("the server ended before %s", what)
			}
		case <-deadline:
			e.t.Fatalf("no %s", what)
		}
	}
}

// first waits for a message that matches.
func (e *editor) first(what string, matches func(message) bool) (found message) {
	e.t.Helper()
	next := 0
	e.await(what, func() bool {
		for all := e.messages(); next < len(all); next++ {
			if found = all[next]; matches(found) {
				return true
			}
		}
		return false
	})
	return found
}

func (e *editor) reply(id int) message {
	e.t.Helper()
	return e.first(fmt.Sprint("reply to request ", id), func(m message) bool { return m.Method == "" && m.ID != nil && *m.ID == id })
}

// asked waits for the server's request, answers it, and returns its params.
func (e *editor) asked(method string, result any) object {
	e.t.Helper()
	m := e.first(method, func(m message) bool { return m.Method == method })
	e.send(object{"id": m.ID, "result": result})
	return decode[object](e.t, m.Params)
}

func decode[T any](t testing.TB, encoded []byte) (value T) {
	t.Helper()
	if err := json.Unmarshal(encoded, &value); err != nil {
		t.Fatalf("%v in %.500s", err, encoded)
	}
	return value
}

func call[T any](e *editor, method string, params object) T {
	e.t.Helper()
	reply := e.reply(e.begin(method, params))
	if reply.Error != nil {
		e.t.Fatalf("%s: %+v", method, *reply.Error)
	}
	return decode[T](e.t, reply.Result)
}

func (e *editor) do(method string, params object) {
	e.t.Helper()
	call[any](e, method, params)
}

func (e *editor) refused(method string, params object) rpcError {
	e.t.Helper()
	reply := e.reply(e.begin(method, params))
	if reply.Error == nil {
		e.t.Fatalf("%s gave %.300s, not an error", method, reply.Result)
	}
	return *reply.Error
}

func seen[T any](e *editor, method string) (all []T) {
	e.t.Helper()
	for _, m := range e.messages() {
		if m.Method == method {
			all = append(all, decode[T](e.t, m.Params))
		}
	}
	return all
}

func (e *editor) executed() []wire.Command {
	return seen[wire.Command](e, wire.TerminalDidExecuteCommand)
}

// shell is a managed terminal.
type shell struct {
	*editor
	id string
}

func (e *editor) open(params object) shell {
	e.t.Helper()
	s := shell{e, call[wire.Terminal](e, wire.TerminalCreate, params).ID}
	s.awaitPrompt()
	return s
}

func (s shell) awaitPrompt() {
	s.t.Helper()
	s.await("prompt", func() bool {
		state := ""
		for _, change := range append(seen[wire.Terminal](s.editor, wire.TerminalDidOpen), seen[wire.Terminal](s.editor, wire.TerminalDidChange)...) {
			if change.ID == s.id {
				state = change.State
			}
		}
		return state == "prompt"
	})
}

func (s shell) write(keys string) {
	s.t.Helper()
	s.do(wire.TerminalWrite, object{"terminalId": s.id, "text": keys})
}

// finishing does something, and returns the command that ends next.
func (s shell) finishing(act func()) wire.Command {
	s.t.Helper()
	before := len(s.executed())
	act()
	s.await("end of a command", func() bool { return len(s.executed()) > before })
	return s.executed()[before]
}

// run enters a line, and returns its record once the prompt is back.
func (s shell) run(line string) wire.Command {
	s.t.Helper()
	command := s.finishing(func() { s.write(line + "\r") })
	s.awaitPrompt()
	return command
}

func (s shell) text() string {
	s.t.Helper()
	return call[wire.BufferResult](s.editor, wire.TerminalBuffer, object{"terminalId": s.id}).Text
}

func (s shell) data() (raw []byte, text string, dropped int64) {
	for _, batch := range seen[wire.DataParams](s.editor, wire.TerminalDidWriteData) {
		raw, text, dropped = append(raw, batch.Data...), text+batch.Text, dropped+batch.DroppedBytes
	}
	return raw, text, dropped
}
