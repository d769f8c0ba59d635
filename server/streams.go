package server

import (
	"slices"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/server/wire"
)

const (
	rawFormat  = "raw"
	textFormat = "text"

	// batchEvery is the least time between two batches, unless one is full or an event follows it.
	batchEvery = 8 * time.Millisecond
	batchBytes = 128 << 10
	// maxUnsent is how far a subscriber may fall behind before its oldest data is dropped.
	maxUnsent = 2 << 20
)

type streamKey struct{ terminalID, format string }

// stream is one subscription. At most one of its batches is in the connection's queue, and
// that takes its data only when it is written, so a stalled client costs a bounded amount.
type stream struct {
	streamKey
	conn  *rpc.Conn
	paced bool // the shell waits, and nothing is dropped

	mu       sync.Mutex
	taken    sync.Cond
	unsent   []byte
	dropped  int64
	queued   bool
	timer    *time.Timer
	lastSent time.Time
	closed   bool
}

func (st *stream) add(data []byte) {
	st.mu.Lock()
	defer st.mu.Unlock()
	if st.closed {
		return
	}
	st.unsent = append(st.unsent, data...)
	if len(st.unsent) > maxUnsent && !st.paced {
		cut := len(st.unsent) - maxUnsent/2
		for st.format == textFormat && !utf8.RuneStart(st.unsent[cut]) {
			cut++
		}
		st.unsent = slices.Delete(st.unsent, 0, cut)
		st.dropped += int64(cut)
	}
	if wait := batchEvery - time.Since(st.lastSent); wait <= 0 || len(st.unsent) >= batchBytes {
		st.queue()
	} else if st.timer == nil && !st.queued {
		st.timer = time.AfterFunc(wait, st.flush)
	}
}

func (st *stream) flush() {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.queue()
}

// queue puts a batch in the connection's queue, unless one is there. It is called with the lock held.
func (st *stream) queue() {
	if st.timer != nil {
		st.timer.Stop()
		st.timer = nil
	}
	if !st.queued && len(st.unsent) > 0 {
		st.queued = true
		st.conn.NotifyLate(wire.TerminalDidWriteData, st.take)
	}
}

// take empties the stream into the batch that is about to be written.
func (st *stream) take() any {
	st.mu.Lock()
	defer st.mu.Unlock()
	params := wire.DataParams{TerminalID: st.terminalID, Data: st.unsent, DroppedBytes: st.dropped}
	if st.format == textFormat {
		params.Data = nil
		params.Text = string(st.unsent)
	}
	st.unsent = nil
	st.dropped = 0
	st.queued = false
	st.lastSent = time.Now()
	st.taken.Broadcast()
	return params
}

// pace keeps the shell of a paced stream waiting while a full batch is unsent.
func (st *stream) pace() {
	st.mu.Lock()
	defer st.mu.Unlock()
	for st.paced && len(st.unsent) >= batchBytes && !st.closed {
		st.taken.Wait()
	}
}

// close sends what is left, and takes no more.
func (st *stream) close() {
	st.mu.Lock()
	defer st.mu.Unlock()
	st.queue()
	st.closed = true
	st.taken.Broadcast()
}

func (s *server) subscribe(p wire.SubscribeParams) error {
	return s.withTerminal(p.TerminalID, func(t *core.Terminal) error {
		if p.Format == "" {
			p.Format = rawFormat
		}
		s.openStream(t, p.Format, false)
		return nil
	})
}

func (s *server) unsubscribe(p wire.SubscribeParams) error {
	return s.withTerminal(p.TerminalID, func(t *core.Terminal) error {
		s.closeStreams(func(key streamKey) bool {
			return key.terminalID == t.ID() && (p.Format == "" || p.Format == key.format)
		})
		s.watch(t)
		return nil
	})
}

func (s *server) openStream(t *core.Terminal, format string, paced bool) {
	key := streamKey{t.ID(), format}
	s.mu.Lock()
	if s.streams[key] == nil && s.extended.Load() {
		st := &stream{streamKey: key, conn: s.conn, paced: paced}
		st.taken.L = &st.mu
		s.streams[key] = st
	}
	s.mu.Unlock()
	s.watch(t)
}

func (s *server) streamsOf(terminalID string) (raw, text *stream) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.streams[streamKey{terminalID, rawFormat}], s.streams[streamKey{terminalID, textFormat}]
}

func (s *server) watch(t *core.Terminal) {
	var watcher terminal.Watcher
	raw, text := s.streamsOf(t.ID())
	if raw != nil {
		watcher.Raw = raw.add
		watcher.Pace = raw.pace
	}
	if text != nil {
		watcher.Text = text.add
	}
	t.Watch(watcher)
}

// flushStreams puts a terminal's data ahead of the event that is about to be sent.
func (s *server) flushStreams(terminalID string) {
	raw, text := s.streamsOf(terminalID)
	for _, st := range []*stream{raw, text} {
		if st != nil {
			st.flush()
		}
	}
}

// dropStreams ends a terminal's subscriptions, or with "" all.
func (s *server) dropStreams(terminalID string) {
	s.closeStreams(func(key streamKey) bool { return terminalID == "" || key.terminalID == terminalID })
}

func (s *server) closeStreams(chosen func(streamKey) bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key, st := range s.streams {
		if chosen(key) {
			st.close()
			delete(s.streams, key)
		}
	}
}
