package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/console"
	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/panics"
)

type browserArguments struct {
	Statement string `json:"statement" jsonschema:"such as: extract \".price\" | sort desc | first 3"`
}

// browsing is a statement under way. A question ends the tool's call, and the statement waits for the
// call that brings the answer, so that nothing is done twice.
type browsing struct {
	questions chan record.Confirmation
	answers   chan record.Answer
	done      chan *sdk.CallToolResult
	cancel    context.CancelFunc
	asked     record.Confirmation // the question that is being put
}

// answerTimeout is how long a statement waits for a call that may never come.
const answerTimeout = 5 * time.Minute

func (s *server) browse(ctx context.Context, c call, args browserArguments) (*sdk.CallToolResult, any, error) {
	if !s.settings().MCP.Browser {
		return nil, nil, errors.New("the browser is off; see mcp.browser")
	}
	var b *browsing
	switch waiting, found := s.browsings.LoadAndDelete(c.Params.RequestState); {
	case found:
		b = waiting.(*browsing)
		confirm, _ := s.questions.confirmer(ctx, c, b.asked) // If the question has been forgotten, the answer is no.
		b.answers <- confirm.Ask(ctx, b.asked)
	case c.Params.RequestState != "":
		return nil, nil, errors.New("the answer came too late")
	default:
		b = s.beginBrowsing(args.Statement)
	}
	for {
		select {
		case result := <-b.done:
			return result, nil, nil
		case <-ctx.Done():
			b.cancel()
			return nil, nil, ctx.Err()
		case b.asked = <-b.questions:
		}
		confirm, err := s.questions.confirmer(ctx, c, b.asked)
		if question, ok := errors.AsType[questionError](err); ok {
			s.keepForAnswer(question.result.RequestState, b)
			return question.result, nil, nil
		}
		b.answers <- confirm.Ask(ctx, b.asked)
	}
}

// keepForAnswer lets the call that brings a token find its statement, and ends that if none comes.
func (s *server) keepForAnswer(token string, b *browsing) {
	s.browsings.Store(token, b)
	time.AfterFunc(answerTimeout, func() {
		if s.browsings.CompareAndDelete(token, b) {
			b.cancel()
		}
	})
}

func (s *server) beginBrowsing(statement string) *browsing {
	ctx, cancel := context.WithCancel(context.Background())
	b := &browsing{
		questions: make(chan record.Confirmation, 1), answers: make(chan record.Answer, 1),
		done: make(chan *sdk.CallToolResult, 1), cancel: cancel,
	}
	confirm := func(_ context.Context, question record.Confirmation) record.Answer { // The console asks one at a time.
		b.questions <- question
		select {
		case answer := <-b.answers:
			return answer
		case <-ctx.Done():
			return record.Unanswered
		}
	}
	go func() {
		defer cancel()
		b.done <- s.evaluate(ctx, statement, confirm)
	}()
	return b
}

// maxImages bounds a result, since a statement may take a screenshot of every tab.
const maxImages = 4

// evaluate runs a statement, and returns its errors and its value as masked text, followed by its screenshots.
func (s *server) evaluate(ctx context.Context, statement string, confirm record.Confirmer) *sdk.CallToolResult {
	var lines []string
	var images []sdk.Content
	show := func(shot console.Screenshot) {
		if len(images) == maxImages {
			shot.Caption += fmt.Sprintf("; not shown, since a call gives at most %d images", maxImages)
		} else {
			images = append(images, &sdk.ImageContent{Data: shot.Data, MIMEType: shot.MediaType})
		}
		lines = append(lines, shot.Caption)
	}
	err := panics.AsError(func() error {
		result, err := s.Console.Evaluate(ctx, statement, console.Caller{Confirm: confirm, Agent: true, OnImage: show})
		if images == nil || len(value.List(result.Value)) > 0 {
			lines = slices.Insert(lines, 0, value.Cell(value.Redact(result.Value, s.Guard.Masker())))
		}
		return errors.Join(append(result.Errors, err)...)
	})
	if err != nil {
		lines = slices.Insert(lines, 0, s.Guard.Mask(err.Error()))
	}
	text := &sdk.TextContent{Text: clip.Chars(s.settings().Run.MaxOutputBytes).Clip(strings.Join(lines, "\n"))}
	return &sdk.CallToolResult{IsError: err != nil, Content: append([]sdk.Content{text}, images...)}
}
