package rpc

import (
	"bufio"
	"io"
	"sync"
	"time"
)

// These limit the bytes that may wait for a peer that is not reading.
const (
	// pauseAt stops the reading of requests, whose replies would only pile up.
	pauseAt = 32 << 20
	// giveUpAt ends the connection.
	giveUpAt = 128 << 20
)

// drainTimeout is how long the input is still read after a write has failed. The peer may have answered and
// then closed, and its answer may be unread. The end of the input usually ends the connection sooner.
const drainTimeout = 250 * time.Millisecond

// outgoing is an encoded message, or a function that encodes one when its turn comes.
type outgoing struct {
	body   []byte
	encode func() []byte
}

// outbox lets any goroutine send without blocking. One goroutine writes.
type outbox struct {
	mu      sync.Mutex
	changed sync.Cond
	queue   []outgoing
	bytes   int // queued or being written
	closing bool
	failed  func()        // ends the connection
	done    chan struct{} // closed when the writer has returned
}

func newOutbox(w io.Writer, failed func()) *outbox {
	o := &outbox{failed: failed, done: make(chan struct{})}
	o.changed.L = &o.mu
	go o.write(bufio.NewWriter(w))
	return o
}

func (o *outbox) add(message outgoing) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.closing {
		return
	}
	o.queue = append(o.queue, message)
	o.bytes += len(message.body)
	if o.bytes > giveUpAt {
		o.closing = true
		o.failed()
	}
	o.changed.Broadcast()
}

func (o *outbox) backlog() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.bytes
}

func (o *outbox) waitForRoom() {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.bytes > pauseAt && !o.closing {
		o.changed.Wait()
	}
}

// close takes no more messages. done is closed once the rest have been written.
func (o *outbox) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closing = true
	o.changed.Broadcast()
}

// nextBatch takes the bytes of the last batch off the backlog, and waits for more messages.
// It returns none once the outbox is closed and empty.
func (o *outbox) nextBatch(written int) []outgoing {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.bytes -= written
	o.changed.Broadcast()
	for len(o.queue) == 0 && !o.closing {
		o.changed.Wait()
	}
	batch := o.queue
	o.queue = nil
	return batch
}

func (o *outbox) write(w *bufio.Writer) {
	defer close(o.done)
	for batch := o.nextBatch(0); len(batch) > 0; {
		written := 0
		for _, message := range batch {
			written += len(message.body)
			if message.encode != nil {
				message.body = message.encode()
			}
			if message.body != nil {
				writeFrame(w, message.body)
			}
		}
		if w.Flush() != nil {
			o.close()
			time.AfterFunc(drainTimeout, o.failed)
			return
		}
		batch = o.nextBatch(written)
	}
}
