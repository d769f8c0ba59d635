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

// events is the server, as the core's listener.
type events server

func (e *events) Opened(info record.Terminal) {
	(*server)(e).tell(wire.TerminalDidOpen, wire.FromTerminal(info))
}

func (e *events) Changed(info record.Terminal) {
	(*server)(e).tell(wire.TerminalDidChange, wire.FromTerminal(info))
}

func (e *events) Started(command record.Command) {
	(*server)(e).tellCommand(wire.TerminalDidStartCommand, command)
}

func (e *events) Executed(command record.Command) {
	(*server)(e).tellCommand(wire.TerminalDidExecuteCommand, command)
}

func (e *events) Found(command record.Command, fixes []record.Fix) {
	(*server)(e).tell(wire.QuickFixDidFind, wire.FoundParams{CommandID: command.ID, TerminalID: command.TerminalID, Fixes: wire.Each(fixes, wire.FromFix)})
}

func (e *events) Closed(info record.Terminal) {
	s := (*server)(e)
	s.dropStreams(info.ID)
	s.tell(wire.TerminalDidClose, wire.FromTerminal(info))
}

func (s *server) tellCommand(method string, command record.Command) {
	s.flushStreams(command.TerminalID)
	if s.conn.Backlog() > slimAt {
		command.Output, command.OmittedBytes = "", command.OmittedBytes+int64(len(command.Output))
	}
	s.tell(method, wire.FromCommand(command))
}
