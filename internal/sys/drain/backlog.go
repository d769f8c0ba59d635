package drain

import (
	"io"
	"sync"
	"time"
)

// Backlog reads a stream as fast as it comes, so that its writer never has to keep anything for a slow consumer.
type Backlog struct {
	limit int

	mu      sync.Mutex
	changed sync.Cond
	waiting []byte
	over    bool
}

// NewBacklog starts reading. If more than limit bytes wait for the consumer, it closes the stream, and ends.
func NewBacklog(stream io.Reader, limit int) *Backlog {
	b := &Backlog{limit: limit}
	b.changed.L = &b.mu
	go b.fill(stream)
	return b
}

func (b *Backlog) fill(stream io.Reader) {
	const (
		floodBytes = 2 << 10
		floodPause = 2 * time.Millisecond
	)
	defer b.end()
	chunk := make([]byte, 128<<10)
	for {
		n, err := stream.Read(chunk)
		if !b.add(chunk[:n]) || err != nil {
			break
		}
		// In a flood, each small write would have to wake this process, at the writer's cost.
		if n >= floodBytes && n < len(chunk) {
			time.Sleep(floodPause)
		}
	}
	if closer, ok := stream.(io.Closer); ok {
		closer.Close()
	}
}

func (b *Backlog) add(data []byte) (fits bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.over || len(b.waiting)+len(data) > b.limit {
		return false
	}
	b.waiting = append(b.waiting, data...)
	b.changed.Signal()
	return true
}

// Finish ends the backlog, once what the writer has on its way has had a moment to come.
func (b *Backlog) Finish() { time.AfterFunc(maxWait, b.end) }

func (b *Backlog) end() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.over = true
	b.changed.Signal()
}

// All yields what is read until the stream ends. Each piece is valid only until the next.
func (b *Backlog) All(yield func([]byte) bool) {
	const mostKept = 1 << 20 // A buffer that a flood has grown is not used again.
	var piece []byte
	for {
		if cap(piece) > mostKept {
			piece = nil
		}
		piece = b.swap(piece[:0])
		if len(piece) == 0 || !yield(piece) {
			return
		}
	}
}

// swap waits for bytes, and takes them all in exchange for an empty buffer. At the end it returns none.
func (b *Backlog) swap(empty []byte) (waiting []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.waiting) == 0 && !b.over {
		b.changed.Wait()
	}
	waiting = b.waiting
	b.waiting = empty
	return waiting
}
