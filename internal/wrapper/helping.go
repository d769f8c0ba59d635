package wrapper

import (
	"bytes"
	"context"
	"io"
	"sync"
)

// helping is the help for one prompt of a pane. It may begin before anybody is there to show it, so it keeps its text.
type helping struct {
	makeWay     context.CancelFunc // says that the user has gone on
	needsCaller chan struct{}      // is closed when it waits for a caller, who watches the keyboard
	hasCaller   chan struct{}      // is closed by showOn
	done        chan struct{}
	offer       KeyOffer // is set once it is done

	mu     sync.Mutex
	text   bytes.Buffer
	screen io.Writer
}

func newHelping() (h *helping, untilKey context.Context) {
	h = &helping{needsCaller: make(chan struct{}), hasCaller: make(chan struct{}), done: make(chan struct{})}
	untilKey, h.makeWay = context.WithCancel(context.Background())
	return h, untilKey
}

func (h *helping) Write(piece []byte) (int, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.screen != nil {
		return h.screen.Write(piece)
	}
	return h.text.Write(piece)
}

// kept returns the text that no screen has got.
func (h *helping) kept() string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.text.String()
}

// showOn passes the text so far to a caller's screen, and the rest as it comes.
func (h *helping) showOn(screen io.Writer) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.screen == nil {
		close(h.hasCaller)
	}
	h.screen = screen
	_, _ = h.text.WriteTo(screen) // A caller that has gone needs no help.
}

// awaitCaller returns once there is a caller, or the user has gone on.
func (h *helping) awaitCaller(untilKey context.Context) {
	close(h.needsCaller)
	select {
	case <-h.hasCaller:
	case <-untilKey.Done():
	}
}
