package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/termlsp/termlsp/internal/app/apptest"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
)

const token = "ghp_" + "x7Kq2mVb9LpT4sWn8RcY3dFh6JgZ1aUe5NoB"

// client is the SDK's own, joined to a server in memory.
type client struct {
	*sdk.ClientSession
	t *testing.T
}

func connect(t *testing.T, s *sdk.Server) client { return connectAs(t, s, "test", nil) }

func connectAs(t *testing.T, s *sdk.Server, name string, options *sdk.ClientOptions) client {
	serverEnd, clientEnd := sdk.NewInMemoryTransports()
	if _, err := s.Connect(t.Context(), serverEnd, nil); err != nil {
		t.Fatal(err)
	}
	session, err := sdk.NewClient(&sdk.Implementation{Name: name}, options).Connect(t.Context(), clientEnd, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return client{session, t}
}

// call returns the text that an agent would read, and whether it is an error.
func (c client) call(tool, arguments string) (text string, isError bool) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	if err != nil {
		c.t.Fatal(err)
	}
	return result.Content[0].(*sdk.TextContent).Text, result.IsError
}

func TestEveryToolIsInTheManual(t *testing.T) {
	manual, err := os.ReadFile("../../docs/agents.md")
	if err != nil {
		t.Fatal(err)
	}
	c := connect(t, newServer(apptest.New(t, "mcp.browser = true", nil).App, "test"))
	list, err := c.ListTools(t.Context(), nil)
	if err != nil || len(list.Tools) == 0 {
		t.Fatal(list, err)
	}
	for _, tool := range list.Tools {
		if !strings.Contains(string(manual), "`"+tool.Name+"`") {
			t.Errorf("docs/agents.md does not name %s", tool.Name)
		}
	}
}

type nested struct{ Texts []string }

func (n nested) text() string { return fmt.Sprint(n.Texts) }

func TestWhateverAToolDoesTheAgentGetsAMaskedAnswer(t *testing.T) {
	s := &server{App: apptest.New(t, "", nil).App, sdk: sdk.NewServer(&sdk.Implementation{Name: "test"}, nil)}
	add := func(name string, do func() (nested, error)) {
		addTool(s, func(context.Context, call, struct{}) (nested, error) { return do() }, sdk.Tool{Name: name})
	}
	add("returns", func() (nested, error) { return nested{[]string{"key " + token}}, nil })
	add("fails", func() (nested, error) { return nested{}, errors.New("key " + token) })
	add("panics", func() (nested, error) { panic("key " + token) })
	c := connect(t, s.sdk)
	for _, tool := range []string{"panics", "fails", "returns"} {
		text, isError := c.call(tool, `{}`)
		if text == "" || strings.Contains(text, token) || isError != (tool != "returns") {
			t.Errorf("%s: %s, an error: %v", tool, text, isError)
		}
	}
}

func TestContextListsTheFirstDiagnosticsAndCountsTheRest(t *testing.T) {
	a := apptest.New(t, "", nil)
	a.Home.Put("src/a.c", strings.Repeat("int a;\n", 40))
	var output strings.Builder
	for line := 1; line <= maxDiagnostics+3; line++ {
		fmt.Fprintf(&output, "src/a.c:%d:1: error: bad %s\n", line, token)
	}
	a.Ran(a.Observe(), "make", 2, output.String())
	text, _ := connect(t, newServer(a.App, "test")).call("get_context", `{}`)
	hasAll := strings.Contains(text, "$ make\nsrc/a.c:1: error: bad ghp_[REDACTED]\n") && strings.HasSuffix(text, "and 3 more")
	if !hasAll || strings.Contains(text, token) {
		t.Fatalf("got %s", text)
	}
}

func TestProblemsAreToldAsChanges(t *testing.T) {
	const unchecked = "; last checked by `gcc a.c`, and any later edits are unchecked]"
	a := apptest.New(t, "", nil)
	a.Home.Put("a.c", "int a;\nint b;\nint c;\n")
	terminal := a.Observe()
	c := connect(t, newServer(a.App, "test"))
	for _, step := range [][2]string{
		{"a.c:1:1: error: one\na.c:2:1: error: two\n", "$ gcc a.c\na.c:1: error: one\na.c:2: error: two\n[problems: 2"},
		{
			"a.c:2:1: error: two\na.c:3:1: error: three\n",
			"New:\n$ gcc a.c\na.c:3: error: three\nFixed:\na.c:1: error: one\nAs before:\na.c:2: error: two\n[1 new, 1 fixed, 1 as before",
		},
	} {
		a.Ran(terminal, "gcc a.c", 1, step[0])
		if text, _ := c.call("get_problems", `{}`); text != step[1]+unchecked {
			t.Errorf("got %s", text)
		}
	}
}

func TestProblemsSayWhatHasChecked(t *testing.T) {
	const unchecked = "no watcher is running, so edits since the last build or test are unchecked"
	a := apptest.New(t, "", nil)
	a.Home.Put("a.c", "int a;\n")
	c := connect(t, newServer(a.App, "test"))
	says := func(when, want string) {
		t.Helper()
		if text, _ := c.call("get_problems", `{"waitMs": 0}`); !strings.Contains(text, "; "+want) {
			t.Errorf("%s: %s", when, text)
		}
	}
	prints := func(terminal *core.Terminal, text string) {
		t.Helper()
		terminal.Local.Feed([]byte(text + "\r\n"))
		lastWord := text[strings.LastIndexByte(text, ' ')+1:]
		for !strings.Contains(terminal.Analysis.Newest().Output, lastWord) {
			time.Sleep(10 * time.Millisecond)
		}
	}
	starts := func(line, text string) *core.Terminal {
		terminal := a.Observe()
		terminal.Local.Begin(record.Command{Line: line})
		prints(terminal, text)
		return terminal
	}

	starts("vim a.c", "int a;")
	starts("tail -f log", "Found 0 errors. Watching for file changes.")
	starts("npm run dev", "  Local: http://localhost:5173/\r\n  press h + enter to show help")
	once := a.Observe()
	a.Ran(once, "git status", 0, "")
	a.Ran(once, "gcc a.c 2>&1 | head -1", 0, "In file included from b.h\n")
	a.Ran(once, " gcc a.c", 0, "")
	says("with nothing that checks and may be seen", unchecked)

	a.Ran(once, "gcc a.c", 0, "")
	a.Ran(once, "ls", 0, "a.c\n")
	says("after a build", "last checked by `gcc a.c`, and any later edits are unchecked")
	says("with no build since", unchecked)

	script := starts("sh watch.sh", "a.c:1:1: error: broken")
	says("after a script's first error", "last checked by `sh watch.sh`")
	prints(script, "\x1b[H\x1b[2J\x1b[3Jit is mended")
	says("once it has taken that back", "checked by `sh watch.sh`")
	script.Local.End(new(record.Interrupted))
	script.Analysis.Drain(time.Minute)
	says("once it has ended", unchecked)

	starts("tsc -w", "Found 0 errors. Watching for file changes.")
	says("at a watcher's start", "checked by `tsc -w`")
	says("while it runs", "checked by `tsc -w`")
}

func TestBadArgumentsAreNamed(t *testing.T) {
	a := apptest.New(t, "", nil)
	users, _ := a.Attach()
	c := connect(t, newServer(a.App, "test"))
	for _, bad := range []struct{ tool, arguments, want string }{
		{"run_command", `{"command": " "}`, "command is empty"},
		{"run_command", `{"command": "ls", "terminalId": "gone"}`, `no terminal "gone"`},
		{"run_command", `{"command": "ls", "confirmed": true}`, "confirmed"},
		{"get_context", `{"maxChars": "many"}`, "maxChars"},
		{"wait_for_command", `{}`, "a requestId or a terminalId"},
		{"wait_for_command", `{"requestId": "a", "lines": "last"}`, "FROM-TO"},
		{"get_fixes", `{}`, "no command has failed"},
		{"close_terminal", `{"terminalId": "` + users.TerminalID + `"}`, "the user's"},
	} {
		if text, isError := c.call(bad.tool, bad.arguments); !isError || !strings.Contains(text, bad.want) {
			t.Errorf("%s %s: %s", bad.tool, bad.arguments, text)
		}
	}
}
