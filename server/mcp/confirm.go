package mcp

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/termlsp/termlsp/internal/link"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/wrapper/render"
)

// questions are those put to the person through the client, by the token that comes back with the answer.
type questions struct {
	mu   sync.Mutex
	open map[string]record.Confirmation
}

const (
	maxOpen     = 64
	questionKey = "confirm"
)

// confirmation returns either a result that has the client ask the person and call again, or
// the way in which this call gets its answer. No argument of a tool can stand for a yes.
func (q *questions) confirmation(call *sdk.CallToolRequest, question record.Confirmation) (*sdk.CallToolResult, record.Confirmer) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if asked, answered := q.open[call.Params.RequestState]; answered {
		delete(q.open, call.Params.RequestState)
		reply, _ := call.Params.InputResponses[questionKey].(*sdk.ElicitResult)
		yes := reply != nil && reply.Action == "accept" && reply.Content["approved"] != false
		return nil, func(_ context.Context, now record.Confirmation) bool {
			return yes && now.Line == asked.Line && now.Cwd == asked.Cwd
		}
	}
	verdict, abilities := question.Assessment, call.ClientCapabilities()
	if !verdict.RequiresConfirmation || verdict.Risk == record.Blocked || abilities == nil || abilities.Elicitation == nil {
		return nil, link.AskEditor
	}
	if len(q.open) >= maxOpen || q.open == nil {
		q.open = map[string]record.Confirmation{}
	}
	token := rand.Text()
	q.open[token] = question
	ask := &sdk.ElicitParams{Message: wording(question), RequestedSchema: map[string]any{"type": "object", "properties": map[string]any{
		"approved": map[string]any{"type": "boolean", "title": "Run it", "default": true},
	}}}
	return &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{questionKey: ask}, RequestState: token}, nil
}

func wording(question record.Confirmation) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Let the agent run this in %s?\n\n", render.Printable(question.Cwd))
	for line := range strings.SplitSeq(question.Line, "\n") {
		text.WriteString("    " + render.Printable(line) + "\n")
	}
	fmt.Fprintf(&text, "\nRisk: %s (%s)", question.Assessment.Risk, render.Printable(strings.Join(question.Assessment.Reasons, "; ")))
	if question.Reason != "" {
		fmt.Fprintf(&text, "\nReason given: %.300s", render.Printable(question.Reason))
	}
	return text.String()
}
