package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/termlsp/termlsp/internal/app/apptest"
)

func TestAClientThatWouldShowTheStructureGetsOnlyText(t *testing.T) {
	s := newServer(apptest.New(t, "", nil).App, "test")
	for _, name := range []string{"claude-code", "codex-mcp-client", "another"} {
		c := connectAs(t, s, name, nil)
		list, err := c.ListTools(t.Context(), nil)
		result, callErr := c.CallTool(t.Context(), &sdk.CallToolParams{Name: "get_context", Arguments: map[string]any{"maxChars": nil}})
		if err != nil || callErr != nil || result.IsError {
			t.Fatal(err, callErr, result)
		}
		for _, tool := range list.Tools {
			if tool.InputSchema.(map[string]any)["properties"] == nil || (tool.OutputSchema != nil) != (name == "another") {
				t.Errorf("%s: %s has %v and %v", name, tool.Name, tool.InputSchema, tool.OutputSchema)
			}
		}
		if (result.StructuredContent != nil) != (name == "another") {
			t.Errorf("%s gets %v", name, result.StructuredContent)
		}
	}
}

func TestProgressTellsOfTheLastLine(t *testing.T) {
	a := apptest.New(t, "run.enabled = true", nil)
	a.Home.Put("slow.sh", "echo key "+token+"; until [ -e go ]; do sleep 0.01; done; echo done")
	options := &sdk.ClientOptions{ProgressNotificationHandler: func(_ context.Context, news *sdk.ProgressNotificationClientRequest) {
		if news.Params.Message == "key ghp_[REDACTED]" {
			a.Home.Put("go", "")
		}
	}}
	params := &sdk.CallToolParams{Name: "run_command", Arguments: map[string]any{"command": "sh slow.sh", "timeoutMs": 60000}}
	params.SetProgressToken("p")
	result, err := connectAs(t, newServer(a.App, "test"), "test", options).CallTool(t.Context(), params)
	if err != nil || result.Content[0].(*sdk.TextContent).Text != "key ghp_[REDACTED]\ndone\n[exit 0]" {
		t.Fatal(result.Content[0], err)
	}
}

func TestALineThatIsNoMessageIsAnsweredAndPassedOver(t *testing.T) {
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	gone := make(chan struct{})
	if _, err := newServer(apptest.New(t, "", nil).App, "test").Connect(t.Context(), newTransport(in, out, func() { close(gone) }), nil); err != nil {
		t.Fatal(err)
	}
	replies := bufio.NewReader(fromServer)
	for _, c := range [][2]string{
		{"Starting…", "-32700"},
		{`{"jsonrpc": "2.0", "id": 1`, "-32700"},
		{`42`, "-32600"},
		{"\n\ufeff" + `{"jsonrpc": "2.0", "id": 7, "method": "ping"}` + "\r", `"id":7`},
	} {
		go fmt.Fprintln(toServer, c[0])
		if reply, err := replies.ReadString('\n'); err != nil || !json.Valid([]byte(reply)) || !strings.Contains(reply, c[1]) {
			t.Errorf("%s: %s, %v", c[0], reply, err)
		}
	}
	toServer.Close()
	<-gone
}
