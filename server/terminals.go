package server

import (
	"context"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/server/wire"
)

func (s *server) create(p wire.CreateParams) (any, error) {
	for name, value := range p.Env {
		if name == "" || strings.ContainsAny(name, "=\x00") || strings.Contains(value, "\x00") {
			return nil, rpc.BadParams("env cannot hold the variable %q", name)
		}
	}
	options := terminal.Options{Name: p.Name, Shell: p.Shell, Args: p.Args, Cwd: p.Cwd, Cols: p.Cols, Rows: p.Rows}
	t, err := s.Core.Create(options, terminal.Spawn{Env: p.Env, Displayed: p.Display})
	if err != nil {
		return nil, err
	}
	if p.Display {
		s.openStream(t, rawFormat, true)
	}
	info := wire.FromTerminal(t.Info())
	s.notify(wire.TerminalDidOpen, info)
	return rpc.Then{Result: info, Do: t.Local.Start}, nil // The client must know the id before any output.
}

func (s *server) observe(p wire.ObserveParams) (result wire.ObservedTerminal, err error) {
	t, launch, err := s.Core.Observe(terminal.Options{
		PID: p.PID, Name: p.Name, Shell: p.Shell, Args: p.Args, Cwd: p.Cwd, Cols: p.Cols, Rows: p.Rows,
	})
	if err != nil {
		return result, err
	}
	result.Terminal = wire.FromTerminal(t.Info())
	if launch != nil {
		result.Launch = &wire.Launch{Command: launch.Program, Args: launch.Args, Env: launch.Env}
	}
	s.notify(wire.TerminalDidOpen, result.Terminal)
	return result, nil
}

// withTerminal runs an action on a terminal, if there is one of that id.
func (s *server) withTerminal(id string, act func(*core.Terminal) error) error {
	t, err := s.Core.Terminal(id)
	if err != nil {
		return err
	}
	return act(t)
}

func (s *server) withObserved(id string, act func(*terminal.Local)) error {
	return s.withTerminal(id, func(t *core.Terminal) error {
		if kind := t.Info().Kind; kind != record.Observed {
			return rpc.BadParams("terminalId must name an observed terminal, and this one is %s", kind)
		}
		act(t.Local)
		return nil
	})
}

func (s *server) feed(p wire.FeedParams) error {
	return s.withObserved(p.TerminalID, func(t *terminal.Local) { t.Feed(p.Data) })
}

// optionalDir makes a directory absolute. One that was left out stays empty.
func (s *server) optionalDir(cwd string) string {
	if cwd == "" {
		return ""
	}
	return s.Workspace.Absolute(cwd)
}

func (s *server) report(p wire.ReportParams) (result wire.Command, err error) {
	err = s.withObserved(p.TerminalID, func(t *terminal.Local) {
		result = wire.FromCommand(t.Report(p.CommandLine, s.optionalDir(p.Cwd), p.ExitCode, p.Output))
	})
	return result, err
}

func (s *server) beginCommand(p wire.BeginCommandParams) error {
	return s.withObserved(p.TerminalID, func(t *terminal.Local) {
		t.Begin(record.Command{Line: p.CommandLine, Cwd: s.optionalDir(p.Cwd), Vouched: p.Vouched})
	})
}

func (s *server) endCommand(p wire.EndCommandParams) error {
	return s.withObserved(p.TerminalID, func(t *terminal.Local) { t.End(p.ExitCode) })
}

func (s *server) write(p wire.WriteParams) (work[none], error) {
	if (p.Text == nil) == (p.Data == nil) {
		return nil, rpc.BadParams("give either text or data")
	}
	if p.Text != nil {
		p.Data = []byte(*p.Text)
	}
	t, err := s.Core.Terminal(p.TerminalID)
	if err != nil {
		return nil, err
	}
	return afterReceipt(t.Write(p.Data))
}

// editorTimeout is how long the editor has to answer a request.
const editorTimeout = 10 * time.Second

// SendText asks the editor to type into a terminal of its own. It makes the server a core.Editor.
func (s *server) SendText(terminalID, text string, execute bool) terminal.Receipt {
	if !s.extended.Load() {
		return terminal.Done(record.Refuse(record.Disabled,
			"this editor cannot type into its terminals: it did not announce experimental.termlsp"))
	}
	params := wire.SendTextParams{TerminalID: terminalID, Text: text, Execute: execute}
	wait := s.conn.Call(wire.TerminalSendText, params)
	return terminal.Pending(func(ctx context.Context) (_ struct{}, err error) {
		ctx, cancel := context.WithTimeout(ctx, editorTimeout)
		defer cancel()
		err = wait(ctx, nil)
		if err != nil && ctx.Err() != nil {
			err = record.ErrUnanswered
		} else if err != nil {
			err = record.Refuse(record.Busy, "the editor did not type the text: %v", err)
		}
		return struct{}{}, err
	})
}

func (s *server) resize(p wire.ResizeParams) error {
	return s.withTerminal(p.TerminalID, func(t *core.Terminal) error {
		if err := t.Resize(p.Cols, p.Rows); err != nil {
			return record.Refuse(record.TerminalNotFound, "the terminal is closing: %v", err)
		}
		return nil
	})
}

func (s *server) close(p wire.TerminalParams) error {
	return s.withTerminal(p.TerminalID, func(t *core.Terminal) error {
		s.dropStreams(t.ID()) // A shell that waits for its display could not end.
		t.Close()
		if s.Runner.Owns(t) {
			s.inBackground(func(context.Context) { s.Runner.CloseTerminal(t) })
		}
		return nil
	})
}

func (s *server) didFocus(p wire.TerminalParams) error {
	return s.withTerminal(p.TerminalID, func(t *core.Terminal) error {
		t.Focus()
		return nil
	})
}

func (s *server) didChangeSelection(p wire.SelectionParams) error {
	return s.withTerminal(p.TerminalID, func(t *core.Terminal) error {
		if p.Text == nil {
			p.Text = new("")
		}
		t.Select(*p.Text)
		return nil
	})
}
