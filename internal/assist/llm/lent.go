package llm

import (
	"context"
	"errors"
	"strings"
	"sync"
)

// Lent is a model that another program asks for us. It returns the whole reply, and may pass pieces of that to onText
// first, from any goroutine.
type Lent func(ctx context.Context, r Request, onText func(string)) (string, error)

func (l Lent) ask(ctx context.Context, r Request, out *reply) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var mu sync.Mutex
	var streamed strings.Builder
	whole, err := l(ctx, r, func(piece string) {
		mu.Lock()
		defer mu.Unlock()
		if streamed.Len()+len(piece) > maxReplyBytes {
			stop(errLentTooLong)
		}
		if ctx.Err() == nil {
			streamed.WriteString(piece)
			out.add(piece)
		}
	})

	mu.Lock()
	defer mu.Unlock()
	defer stop(nil) // This runs before the unlocking, so that no late piece gets in.
	rest, addsUp := strings.CutPrefix(whole, streamed.String())
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case err != nil:
		return errors.New(printable(err.Error(), ""))
	case len(whole) > maxReplyBytes:
		return errLentTooLong
	case !addsUp:
		return errors.New("the pieces that the editor has sent are not the start of its reply")
	}
	out.add(rest)
	return nil
}

var errLentTooLong = errors.New("the reply is too large")
