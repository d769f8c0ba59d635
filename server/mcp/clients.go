package mcp

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// textOnlyClients start the names of the clients that give their model a result's structure, as JSON, in place of its
// text. That is longer and harder to read, so they are sent no structure. They are Claude Code, the same inside
// Claude's desktop app, and Codex.
var textOnlyClients = []string{"claude-code", "local-agent-mode", "codex-mcp-client"}

func wantsOnlyText(client *sdk.Implementation) bool {
	return client != nil && slices.ContainsFunc(textOnlyClients, func(name string) bool {
		return strings.HasPrefix(client.Name, name)
	})
}

// suitClients stands between the clients and the tools, and allows for how real clients differ from the protocol.
func suitClients(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, request sdk.Request) (sdk.Result, error) {
		if c, isCall := request.(call); isCall && c.Params != nil {
			c.Params.Arguments = withoutNulls(c.Params.Arguments)
		}
		result, err := next(ctx, method, request)
		from, _ := request.(interface{ ClientInfo() *sdk.Implementation })
		if err != nil || from == nil || !wantsOnlyText(from.ClientInfo()) {
			return result, err
		}
		switch result := result.(type) {
		case *sdk.CallToolResult:
			result.StructuredContent = nil
		case *sdk.ListToolsResult: // A tool that has a schema for its structure must send one.
			result.Tools = slices.Clone(result.Tools)
			for i, tool := range result.Tools {
				result.Tools[i] = new(*tool)
				result.Tools[i].OutputSchema = nil
			}
		}
		return result, nil
	}
}

// withoutNulls leaves out the arguments that are null, which is how some models say that they give none.
func withoutNulls(arguments json.RawMessage) json.RawMessage {
	byName := map[string]json.RawMessage{}
	if json.Unmarshal(arguments, &byName) != nil {
		return arguments // The SDK says what is wrong with them.
	}
	if byName == nil {
		return nil
	}
	maps.DeleteFunc(byName, func(_ string, value json.RawMessage) bool { return string(value) == "null" })
	kept, _ := json.Marshal(byName) // It has just been read.
	return kept
}
