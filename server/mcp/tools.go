package mcp

import (
	"context"
	"encoding/json"
	"errors"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// addTool adds a tool whose result and error are masked, whole, on their way to the agent.
func addTool[In, Out any](s *server, tools *sdk.Server, tool *sdk.Tool, handle sdk.ToolHandlerFor[In, Out]) {
	sdk.AddTool(tools, tool, func(ctx context.Context, call *sdk.CallToolRequest, in In) (*sdk.CallToolResult, Out, error) {
		envelope, out, err := handle(ctx, call, in)
		guard := s.Guard
		guard.Scrub(&out)
		if err != nil {
			return nil, out, errors.New(guard.Mask(err.Error()))
		}
		if envelope != nil && envelope.IsError { // The SDK fills in the content only for a success.
			text, err := json.Marshal(out)
			envelope.StructuredContent = out
			envelope.Content = []sdk.Content{&sdk.TextContent{Text: string(text)}}
			return envelope, out, err
		}
		return envelope, out, nil
	})
}
