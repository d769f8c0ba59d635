package server

import (
	"context"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/history"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/server/wire"
)

// query answers a question about a terminal, if there is one of that id.
func query[R any](s *server, id string, answer func(*core.Terminal) R) (result R, err error) {
	t, err := s.Core.Terminal(id)
	if err != nil {
		return result, err
	}
	return answer(t), nil
}

func (s *server) list(none) (wire.TerminalsResult, error) {
	describe := func(t *core.Terminal) wire.Terminal { return wire.FromTerminal(t.Info()) }
	return wire.TerminalsResult{Terminals: wire.Each(s.Core.Terminals(), describe)}, nil
}

func selection(text, commandID string) wire.Selection {
	if text == "" {
		return wire.Selection{}
	}
	return wire.Selection{Text: &text, CommandID: commandID}
}

func (s *server) selection(p wire.ActiveParams) (wire.Selection, error) {
	return query(s, p.TerminalID, func(t *core.Terminal) wire.Selection {
		text, from := t.Selection()
		if from == nil {
			return selection(text, "")
		}
		return selection(text, from.ID)
	})
}

func (s *server) buffer(p wire.TextParams) (any, error) {
	return query(s, p.TerminalID, func(t *core.Terminal) any {
		reply := t.Text(p.MaxChars)
		convert := func(ctx context.Context) (any, error) {
			text, err := reply.Wait(ctx)
			return wire.BufferResult(text), err
		}
		if !reply.Ready() {
			return rpc.Later(convert)
		}
		text, _ := reply.Wait(s.ctx) // Only another process can fail to give its text.
		return wire.BufferResult(text)
	})
}

func (s *server) searchHistory(p wire.HistoryParams) (work[wire.CommandsResult], error) {
	search := history.Query{Text: p.Query, Cwd: s.optionalDir(p.Cwd), Failed: p.Failed, Limit: p.Limit}
	return func(ctx context.Context) (wire.CommandsResult, error) {
		commands, err := s.Analyzer.SearchHistory(ctx, search)
		return wire.CommandsResult{Commands: wire.Each(commands, wire.FromCommand)}, err
	}, nil
}

func (s *server) commands(p wire.CommandsParams) (wire.CommandsResult, error) {
	return query(s, p.TerminalID, func(t *core.Terminal) wire.CommandsResult {
		commands := t.Commands()
		if p.Limit != nil {
			commands = commands[max(0, len(commands)-*p.Limit):]
		}
		return wire.CommandsResult{Commands: wire.Each(commands, wire.FromCommand)}
	})
}

func (s *server) lastCommand(p wire.ActiveParams) (*wire.Command, error) {
	return query(s, p.TerminalID, func(t *core.Terminal) *wire.Command {
		if commands := t.Commands(); len(commands) > 0 {
			return new(wire.FromCommand(commands[len(commands)-1]))
		}
		return nil
	})
}

func (s *server) context(p wire.TextParams) (work[wire.Context], error) {
	return query(s, p.TerminalID, func(t *core.Terminal) work[wire.Context] {
		describe := s.Assistant.Context(t, p.MaxChars)
		return func(context.Context) (wire.Context, error) {
			c := describe()
			return wire.Context{
				Terminal: wire.FromTerminal(c.Terminal), Selection: selection(c.Selection, c.SelectionID),
				Commands: wire.Each(c.Commands, wire.FromCommand), GitBranch: c.Branch, Markdown: c.Markdown,
			}, nil
		}
	})
}
