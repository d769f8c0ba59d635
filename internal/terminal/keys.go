package terminal

import (
	"bytes"
	"io"
	"sync"

	"github.com/termlsp/termlsp/internal/record"
)

// These bound the input that may wait for a program that is not reading.
const (
	// maxWaitingKeyBytes leaves room for a very large paste.
	maxWaitingKeyBytes = 16 << 20
	// maxWaitingReplyBytes is for our replies to a program's queries, such as where the cursor is. Each is a few
	// bytes, so only a flood of queries reaches it.
	maxWaitingReplyBytes = 64 << 10
)

// keyQueue writes to a PTY in order without blocking its callers.
type keyQueue struct {
	pty io.Writer
	// try writes what the PTY takes at once, which spares most keys a goroutine. It may be nil.
	try     func([]byte) int
	mu      sync.Mutex
	waiting []byte
	writing int // bytes that the writer holds; 0 when there is no writer
}

func (q *keyQueue) add(data []byte, limit int) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if unread := q.writing + len(q.waiting); unread+len(data) > limit {
		return record.Refuse(record.Limit, "the terminal is not reading its input, and %d bytes are waiting", unread)
	}
	if q.writing > 0 {
		q.waiting = append(q.waiting, data...)
		return nil
	}
	if q.try != nil {
		data = data[q.try(data):]
	}
	if len(data) > 0 {
		q.writing = len(data)
		go q.drain(bytes.Clone(data))
	}
	return nil
}

func (q *keyQueue) drain(data []byte) {
	for len(data) > 0 {
		_, _ = q.pty.Write(data) // It fails only once the terminal has closed.
		q.mu.Lock()
		data = q.waiting
		q.waiting = nil
		q.writing = len(data)
		q.mu.Unlock()
	}
}

func (p *process) send(keys []byte) error { return p.keys.add(keys, maxWaitingKeyBytes) }
