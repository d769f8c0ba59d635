package server

import (
	"context"
	"crypto/rand"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/loop"
	"github.com/termlsp/termlsp/server/wire"
)

// beginProgress shows that work is under way, if the editor can, and returns what ends that.
func (s *server) beginProgress(ctx context.Context, title string) (end func()) {
	token := s.newProgress(ctx)
	s.tellProgress(token, object{"kind": "begin", "title": title})
	return func() { s.tellProgress(token, object{"kind": "end"}) }
}

// newProgress returns a token that the editor has agreed to, or "".
func (s *server) newProgress(ctx context.Context) string {
	if !s.client.progress {
		return ""
	}
	ctx, cancel := context.WithTimeout(ctx, editorTimeout)
	defer cancel()
	token := "termlsp-" + rand.Text()
	if s.conn.Call("window/workDoneProgress/create", object{"token": token})(ctx, nil) != nil {
		return ""
	}
	return token
}

func (s *server) tellProgress(token string, value object) {
	if token != "" {
		s.conn.Notify(wire.Progress, object{"token": token, "value": value})
	}
}

// maxWaitingStatuses is how far an editor may fall behind with its progress before it misses some.
const maxWaitingStatuses = 64

// tellStatus is called with the loop locked.
func (s *server) tellStatus(status loop.Status) {
	s.notify(wire.CheckDidChange, wire.CheckStatus{
		State: string(status.State), Text: status.Text, CommandID: status.CommandID, CommandLine: status.Line,
	})
	if !s.client.progress || s.client.showsChecks {
		return
	}
	if len(s.statuses) == cap(s.statuses) {
		select {
		case <-s.statuses:
		default: // The other end has just made room.
		}
	}
	s.statuses <- status
}

// showStatuses turns each run of a check into a progress, whose last message is its outcome.
func (s *server) showStatuses(ctx context.Context) {
	const maxTitleChars = 48 // Helix has one line for the title and the message.
	var token, commandID string
	for {
		var status loop.Status
		select {
		case status = <-s.statuses:
		case <-ctx.Done():
			return
		}
		if status.CommandID != commandID {
			s.tellProgress(token, object{"kind": "end"})
			token = ""
		}
		commandID = status.CommandID
		title := printable(analysis.Shorten(status.Line, maxTitleChars))
		if token != "" {
			s.tellProgress(token, object{"kind": "report", "message": status.Text})
		} else if status.State != loop.None {
			token = s.newProgress(ctx)
			s.tellProgress(token, object{"kind": "begin", "title": title, "message": status.Text})
		}
		if status.State != loop.Running {
			s.tellProgress(token, object{"kind": "end", "message": status.Text})
			token = ""
		}
	}
}
