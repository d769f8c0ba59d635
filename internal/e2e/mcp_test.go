package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

// mcpClient is the official TypeScript SDK's client, on `termlsp mcp`.
type mcpClient struct {
	t       *testing.T
	in      io.Writer
	out     *bufio.Reader
	tools   []string
	answer  string // to the next question
	lastAsk string
}

func newMCPClient(t *testing.T, home *testenv.Home, canAsk bool) *mcpClient {
	dir, _ := filepath.Abs("testdata/mcpclient")
	testenv.Need(t, filepath.Join(dir, "node_modules/.bin/eslint")) // which `npm ci` there installs, with the SDK
	cmd := home.Command(testenv.Need(t, "node"), filepath.Join(dir, "client.js"), binary, fmt.Sprint(canAsk))
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if cmd.Stderr = os.Stderr; cmd.Start() != nil {
		t.Fatal("cannot start node")
	}
	t.Cleanup(func() {
		in.Close()
		if err := cmd.Wait(); err != nil {
			t.Error(err)
		}
	})
	c := &mcpClient{t: t, in: in, out: bufio.NewReader(out)}
	c.tools = decode[[]string](t, c.line())
	return c
}

func (c *mcpClient) line() []byte {
	c.t.Helper()
	line, err := c.out.ReadBytes('\n')
	if err != nil {
		c.t.Fatal("the client has ended: ", err)
	}
	return line
}

// call returns a tool's structured result, with its text under "text".
func (c *mcpClient) call(name string, arguments object) object {
	c.t.Helper()
	if arguments == nil {
		arguments = object{}
	}
	if err := json.NewEncoder(c.in).Encode(object{"name": name, "arguments": arguments, "answer": c.answer}); err != nil {
		c.t.Fatal(err)
	}
	reply := decode[struct {
		StructuredContent object
		Content           []struct{ Text string }
		Asked             string
	}](c.t, c.line())
	if c.lastAsk = reply.Asked; reply.StructuredContent == nil {
		reply.StructuredContent = object{}
	}
	reply.StructuredContent["text"] = reply.Content[0].Text
	return reply.StructuredContent
}

func (c *mcpClient) text(name string, arguments object) string {
	c.t.Helper()
	return c.call(name, arguments)["text"].(string)
}

func TestMCPRunsCommands(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("victim", "")
	home.Put("sub/notes.txt", "API_TOKEN=abcdef123456\n")
	home.Put("ask.sh", `printf 'Name? '; read -r name; echo "hello $name"; stty -echo; printf 'Password: '; read -r secret`)
	c := newMCPClient(t, home, true)
	// These have been released, and must stay.
	holds(t, strings.Join(c.tools, " "), "run_command", "wait_for_command", "send_input", "stop_command", "open_terminal",
		"close_terminal", "list_terminals", "get_context", "search_history", "get_fixes")
	same(t, "the browser by default", slices.Contains(c.tools, "browser"), false)
	same(t, "redacted", c.call("run_command", object{"command": "cat sub/notes.txt"})["output"], any("API_TOKEN=[REDACTED]"))
	failed := c.call("run_command", object{"command": "cat sub/ntoes.txt"})
	same(t, "a failure", []any{failed["exitCode"], failed["fix"]}, []any{1.0, "cat sub/notes.txt"})
	holds(t, c.text("get_fixes", object{"commandId": failed["commandId"]}), "cat sub/notes.txt")

	c.answer = "decline"
	same(t, "declined", c.call("run_command", object{"command": "rm victim", "reason": "tidy up"})["status"], any("denied"))
	holds(t, c.lastAsk, "rm victim", home.Work, "tidy up", "high")
	c.answer = "accept"
	same(t, "accepted", c.call("run_command", object{"command": "rm victim"})["exitCode"], any(0.0))

	asking := c.call("run_command", object{"command": "sh ask.sh", "requestId": "ask"})
	same(t, "a question", asking["status"], any("waitingForInput"))
	asking = c.call("send_input", object{"requestId": "ask", "text": "Ada", "yieldMs": 60000})
	same(t, "a password", []any{asking["output"], asking["secretInput"]}, []any{"Ada\nhello Ada\nPassword: ", true})
	holds(t, c.text("send_input", object{"requestId": "ask", "text": "guess"}), "only the person")
	holds(t, c.text("list_terminals", nil), "requestId ask")
	same(t, "stopped", c.call("stop_command", object{"requestId": "ask"})["exitCode"], any(130.0))
	holds(t, c.text("send_input", object{"requestId": "ask", "text": "ls"}), "not running")

	own := c.call("open_terminal", object{"name": "own", "cwd": "sub"})["terminalId"]
	same(t, "a server", c.call("run_command", object{"command": "pwd; sleep 600", "terminalId": own, "yieldMs": 1, "requestId": "s"})["status"], any("running"))
	same(t, "its output", c.call("wait_for_command", object{"requestId": "s", "pattern": "sub$", "yieldMs": 60000})["output"], any(home.Path("sub")))
	same(t, "closed", c.call("close_terminal", object{"terminalId": own})["closed"], any(true))
	until(t, "the history", func() bool {
		return strings.Contains(c.text("search_history", object{"query": "victim"}), "by an agent")
	})
}

func TestMCPAndThePersonsEditor(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	home.Put("victim", "")
	home.Put("job.sh", "true\nnowhere\n")
	s := newEditor(t, home, nil).open(nil)
	s.run("bash job.sh")
	s.run(" echo private-words")
	c := newMCPClient(t, home, false)
	until(t, "the editor's terminal", func() bool { return strings.Contains(c.text("get_context", nil), "job.sh:2: error") })
	holds(t, c.text("get_context", nil), "$ bash job.sh")
	lacks(t, c.text("get_context", nil), "private-words")
	holds(t, c.text("close_terminal", object{"terminalId": s.id}), "the user's")

	answered := make(chan object)
	go func() { answered <- s.asked(wire.CommandConfirm, object{"approved": true}) }()
	result := c.call("run_command", object{"command": "rm victim && echo gone"})
	same(t, "asked in the editor", []any{(<-answered)["command"], result["output"]}, []any{"rm victim && echo gone", "gone"})
	s.await("the agent's command", func() bool { return len(s.executed()) == 3 })
	same(t, "origin", s.executed()[2].Origin, "agent")

	watched := shell{s.editor, result["terminalId"].(string)}
	s.do(wire.TerminalSubscribe, object{"terminalId": watched.id})
	holds(t, watched.text(), "gone")
	c.call("run_command", object{"command": "echo $((6 * 7))"})
	s.await("the agent's output", func() bool { raw, _, _ := watched.data(); return strings.Contains(string(raw), "42") })

	home.Put(".termlsp.toml", "mcp.userTerminals = false")
	lacks(t, c.text("get_context", nil)+c.text("list_terminals", nil)+c.text("search_history", nil)+c.text("get_fixes", nil), "job.sh", s.id)
}

func TestMCPHasNoSideDoors(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put(".termlsp.toml", "policy.deny = ['touch']")
	c := newMCPClient(t, home, true)
	c.answer = "accept"
	lacks(t, c.text("run_command", object{"command": "export MY_TOKEN=plainwords; echo API_TOKEN=abcdef123456 $MY_TOKEN; exit", "requestId": "s"}), "plainwords")
	for cursor := range 30 {
		lacks(t, c.text("wait_for_command", object{"requestId": "s", "cursor": cursor}), "456", "words")
	}

	c.call("run_command", object{"command": "bash --norc", "requestId": "shell"})
	c.call("send_input", object{"requestId": "shell", "text": "echo touch made"})
	for _, input := range []object{{"key": "up"}, {"text": "t", "key": "tab"}, {"text": "!:1-2"}, {"text": "^echo^"}} {
		input["requestId"] = "shell"
		holds(t, c.text("send_input", input), "denied")
	}
	c.call("send_input", object{"requestId": "shell", "text": "tou", "key": "none"})
	holds(t, c.text("send_input", object{"requestId": "shell", "text": "ch made"}), "denied")

	for range 40 { // more than may be open
		own := c.call("open_terminal", nil)["terminalId"]
		same(t, "exit", c.call("run_command", object{"command": "exec true", "terminalId": own})["status"], any("exited"))
	}
}

func TestTwoAgentsWithOneRequestID(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	s := newAgent(t, home, nil).open(nil)
	s.prints("echo first", "terminalId", s.id, "requestId", "1")
	s.awaitPrompt()
	c := newMCPClient(t, home, false)
	until(t, "the editor's terminal", func() bool { return strings.Contains(c.text("list_terminals", nil), ": prompt") })
	same(t, "output", c.call("run_command", object{"command": "echo second", "terminalId": s.id, "requestId": "1"})["output"], any("second"))
}
