package mcp

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/termlsp/termlsp/internal/link"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/wrapper/render"
)

// MCP has a tool ask the person in two calls. The first ends with the question and a token. The client asks,
// and repeats the call with the token and the answer. Before twoCallsVersion, the server sends the question itself.
// If the client cannot ask, or brings back no answer that a person has given, an editor is asked.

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
	// twoCallsVersion is the first version of MCP in which a tool asks in two calls.
	twoCallsVersion = "2026-07-28"
)

// questionError ends a tool's first call. addTool sends its result in place of an error.
type questionError struct{ result *sdk.CallToolResult }

func (questionError) Error() string { return "the user has to be asked first" }

// confirmer returns the way in which a call gets its answer, or a questionError if the client has to ask first.
// No argument of a tool can stand for a yes.
func (q *questions) confirmer(ctx context.Context, c call, question record.Confirmation) (record.Confirmer, error) {
	if asked, isSecondCall := q.take(c.Params.RequestState); isSecondCall {
		reply, _ := c.Params.InputResponses[answerKey].(*sdk.ElicitResult)
		return answering(asked, reply), nil
	}
	needsAnswer := question.Assessment.RequiresConfirmation && question.Assessment.Risk != record.Blocked
	if !needsAnswer || !showsForms(c.ClientCapabilities()) {
		return link.AskEditor, nil
	}
	if version, _ := c.Params.Meta[sdk.MetaKeyProtocolVersion].(string); version < twoCallsVersion {
		// The SDK would do this for us, but it ends the call with a raw error if the question fails.
		reply, err := c.Session.Elicit(ctx, form(question))
		if err != nil {
			slog.Warn("the client could not ask the user", "error", err)
		}
		return answering(question, reply), ctx.Err()
	}
	requests := sdk.InputRequestMap{answerKey: form(question)}
	return nil, questionError{&sdk.CallToolResult{InputRequests: requests, RequestState: q.put(question)}}
}

// put keeps a question for its second call, and returns its token.
func (q *questions) put(question record.Confirmation) string {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.open == nil || len(q.open) >= maxOpen {
		q.open = map[string]record.Confirmation{}
	}
	token := rand.Text()
	q.open[token] = question
	return token
}

// take returns the question that has a token, once.
func (q *questions) take(token string) (question record.Confirmation, found bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	question, found = q.open[token]
	delete(q.open, token)
	return question, found
}

// showsForms reports whether a client can show a form. One that names no kind of elicitation can.
func showsForms(abilities *sdk.ClientCapabilities) bool {
	if abilities == nil || abilities.Elicitation == nil {
		return false
	}
	return abilities.Elicitation.Form != nil || abilities.Elicitation.URL == nil
}

// These are the choices of a form's field "remember". They are their own titles, which not every client shows.
const (
	forOnce    = "once"
	forThisRun = "for this run of the server"
	forAlways  = "always"
)

// form returns the question as MCP's elicitation. It requires "approved", since the SDKs would otherwise fill that in
// for an answer that is empty.
func form(question record.Confirmation) *sdk.ElicitParams {
	fields := map[string]any{"approved": map[string]any{"type": "boolean", "title": "Run it", "default": true}}
	if question.MayGrant {
		fields["remember"] = map[string]any{
			"type": "string", "title": "Allow it", "enum": []string{forOnce, forThisRun, forAlways}, "default": forOnce,
		}
	}
	schema := map[string]any{"type": "object", "properties": fields, "required": []string{"approved"}}
	return &sdk.ElicitParams{Message: wording(question), RequestedSchema: schema}
}

// answering returns a confirmer that gives a client's reply, but only for the question that was shown.
func answering(asked record.Confirmation, reply *sdk.ElicitResult) record.Confirmer {
	answer := answerIn(reply)
	if answer == record.Unasked {
		return link.AskEditor
	}
	return func(_ context.Context, now record.Confirmation) record.Answer {
		isSameRisk := slices.Equal(now.Assessment.Reasons, asked.Assessment.Reasons)
		switch {
		case now.Line != asked.Line || now.Cwd != asked.Cwd:
			return record.Unanswered
		case answer.Lasts() && (!isSameRisk || !asked.MayGrant):
			return record.Once
		}
		return answer
	}
}

func answerIn(reply *sdk.ElicitResult) record.Answer {
	if reply == nil {
		return record.Unasked
	}
	approved, isAnswered := reply.Content["approved"].(bool)
	switch {
	case reply.Action == "decline":
		return record.No
	case reply.Action == "cancel":
		return record.Unanswered
	case reply.Action != "accept" || !isAnswered:
		return record.Unasked
	case approved && reply.Content["remember"] == forThisRun:
		return record.ThisRun
	case approved && reply.Content["remember"] == forAlways:
		return record.Always
	}
	return record.AnswerOf(approved)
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
	if question.MayGrant {
		text.WriteString("\n\nA yes for this run of the server, or for always, covers only this exact command in this " +
			"directory. `termlsp policy grants` lists them.")
	}
	return text.String()
}
