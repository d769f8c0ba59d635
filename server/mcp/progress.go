package mcp

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/termlsp/termlsp/internal/assist/clip"
)

const (
	progressInterval = time.Second
	maxProgressChars = 200
)

// progress tells a client that has asked for it that its call is alive, and what the command has printed last.
type progress struct {
	lastLine atomic.Value
	cancel   context.CancelFunc
	sending  sync.WaitGroup
}

func startProgress(ctx context.Context, c call) *progress {
	ctx, cancel := context.WithCancel(ctx)
	p := &progress{cancel: cancel}
	token := c.Params.GetProgressToken()
	if token == nil {
		return p
	}
	p.sending.Go(func() {
		ticker := time.NewTicker(progressInterval)
		defer ticker.Stop()
		for count := 1.0; ; count++ {
			select {
			case <-ctx.Done():
				return
			case <-ticker.C:
			}
			line, _ := p.lastLine.Load().(string)
			news := &sdk.ProgressNotificationParams{ProgressToken: token, Progress: count, Message: line}
			_ = c.Session.NotifyProgress(context.WithoutCancel(ctx), news) // The result still comes.
		}
	})
	return p
}

// show takes the redacted output so far.
func (p *progress) show(output string) {
	output = strings.TrimSpace(output)
	p.lastLine.Store(clip.Chars(maxProgressChars).Clip(output[strings.LastIndexByte(output, '\n')+1:]))
}

// stop returns once nothing more can be sent, since no progress may follow the result.
func (p *progress) stop() {
	p.cancel()
	p.sending.Wait()
}
