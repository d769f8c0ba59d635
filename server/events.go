package server

import (
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/server/wire"
)

// maxFullBacklog is the backlog from which command events go without their output. A client that has
// stopped reading then still gets every event, and can ask for the output later.
const maxFullBacklog = 16 << 20

// notify sends one of termlsp's own notifications, to a client that wants them.
func (s *server) notify(method string, params any) {
	if s.extended.Load() {
		s.conn.Notify(method, params)
	}
}

// events is the core's listener.
type events struct{ server *server }

func (e events) Opened(info record.Terminal) {
	e.server.notify(wire.TerminalDidOpen, wire.FromTerminal(info))
}

func (e events) Changed(info record.Terminal) {
	e.server.notify(wire.TerminalDidChange, wire.FromTerminal(info))
}

func (e events) Started(command record.Command) {
	e.server.notifyCommand(wire.TerminalDidStartCommand, command)
}

func (e events) Executed(command record.Command) {
	e.server.notifyCommand(wire.TerminalDidExecuteCommand, command)
}

func (e events) Closed(info record.Terminal) {
	e.server.dropStreams(info.ID)
	e.server.notify(wire.TerminalDidClose, wire.FromTerminal(info))
}

func (s *server) notifyFixes(command record.Command, fixes []record.Fix) {
	s.notify(wire.QuickFixDidFind, wire.FoundParams{
		CommandID: command.ID, TerminalID: command.TerminalID, Fixes: wire.Each(fixes, wire.FromFix),
	})
}

func (s *server) notifyCommand(method string, command record.Command) {
	s.flushStreams(command.TerminalID)
	if s.conn.Backlog() > maxFullBacklog {
		command.OmittedBytes += int64(len(command.Output))
		command.Output = ""
	}
	s.notify(method, wire.FromCommand(command))
}
