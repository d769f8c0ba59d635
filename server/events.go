package server

import (
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/server/wire"
)

// slimAt is the backlog from which command events go without their output. A client that has
// stopped reading then still gets every event, and can ask for the output later.
const slimAt = 16 << 20

// tell sends one of termlsp's own notifications, to a client that wants them.
func (s *server) tell(method string, params any) {
	if s.extended.Load() {
		s.conn.Notify(method, params)
	}
}

// events is the core's listener.
type events struct{ server *server }

func (e events) Opened(info record.Terminal) {
	e.server.tell(wire.TerminalDidOpen, wire.FromTerminal(info))
}

func (e events) Changed(info record.Terminal) {
	e.server.tell(wire.TerminalDidChange, wire.FromTerminal(info))
}

func (e events) Started(command record.Command) {
	e.server.tellCommand(wire.TerminalDidStartCommand, command)
}

func (e events) Executed(command record.Command) {
	e.server.tellCommand(wire.TerminalDidExecuteCommand, command)
}

func (e events) Closed(info record.Terminal) {
	e.server.dropStreams(info.ID)
	e.server.tell(wire.TerminalDidClose, wire.FromTerminal(info))
}

func (s *server) tellFixes(command record.Command, fixes []record.Fix) {
	found := wire.FoundParams{CommandID: command.ID, TerminalID: command.TerminalID, Fixes: wire.Each(fixes, wire.FromFix)}
	s.tell(wire.QuickFixDidFind, found)
}

func (s *server) tellCommand(method string, command record.Command) {
	s.flushStreams(command.TerminalID)
	if s.conn.Backlog() > slimAt {
		command.Output, command.OmittedBytes = "", command.OmittedBytes+int64(len(command.Output))
	}
	s.tell(method, wire.FromCommand(command))
}
