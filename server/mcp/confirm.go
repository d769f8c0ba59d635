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

// MCP has a tool ask the person in two calls. The first ends with the question and a token. The client asks,
// and repeats the call with the token and the answer.

// questions are those that wait for their second call.
type questions struct {
	mu   sync.Mutex
	open map[string]record.Confirmation // by token
}

const (
	// maxOpen bounds the questions that a client has left unanswered.
	maxOpen = 64
	// answerKey names the question in a result, and its answer in the next call.
	answerKey = "confirm"
)

// questionError ends a tool's first call. addTool sends its result in place of an error.
type questionError struct{ result *sdk.CallToolResult }

func (questionError) Error() string { return "the user has to be asked first" }

// confirmer returns the way in which a call gets its answer, or a questionError if the client has to ask first.
// No argument of a tool can stand for a yes.
func (q *questions) confirmer(c call, question record.Confirmation) (record.Confirmer, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if asked, isSecondCall := q.open[c.Params.RequestState]; isSecondCall {
		delete(q.open, c.Params.RequestState)
		reply, _ := c.Params.InputResponses[answerKey].(*sdk.ElicitResult)
		yes := reply != nil && reply.Action == "accept" && reply.Content["approved"] != false
		return func(_ context.Context, now record.Confirmation) bool {
			return yes && now.Line == asked.Line && now.Cwd == asked.Cwd
		}, nil
	}
	needsAnswer := question.Assessment.RequiresConfirmation && question.Assessment.Risk != record.Blocked
	abilities := c.ClientCapabilities()
	if !needsAnswer || abilities == nil || abilities.Elicitation == nil {
		return link.AskEditor, nil
	}
	if q.open == nil || len(q.open) >= maxOpen {
		q.open = map[string]record.Confirmation{}
	}
	token := rand.Text()
	q.open[token] = question
	ask := &sdk.ElicitParams{Message: wording(question), RequestedSchema: map[string]any{
		"type":       "object",
		"properties": map[string]any{"approved": map[string]any{"type": "boolean", "title": "Run it", "default": true}},
	}}
	result := &sdk.CallToolResult{InputRequests: sdk.InputRequestMap{answerKey: ask}, RequestState: token}
	return nil, questionError{result}
}

func wording(question record.Confirmation) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Let the agent run this in %s?\n\n", render.Printable(question.Cwd))
	for line := range strings.SplitSeq(question.Line, "\n") {
		text.WriteString("    " + render.Printable(line) + "\n")
	}
	reasons := strings.Join(question.Assessment.Reasons, "; ")
	fmt.Fprintf(&text, "\nRisk: %s (%s)", question.Assessment.Risk, render.Printable(reasons))
	if question.Reason != "" {
		fmt.Fprintf(&text, "\nReason given: %.300s", render.Printable(question.Reason))
	}
	return text.String()
}
