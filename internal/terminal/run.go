package terminal

import (
	"slices"
	"strconv"
	"time"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
)

// run is a command that has started and not ended.
type run struct {
	command record.Command
	limits  Limits
	output  *buffer.Capture
	reader  Reader
	// bounded says that the editor gives its end, so marks in its output mean nothing.
	bounded bool
	// unrecorded says that it is a step of ours, which nobody hears of.
	unrecorded bool
	// awaitingStart says that the shell is still reading its start-up files.
	awaitingStart bool
	keyboard      keyboard
}

func (t *Terminal) begin(s *session, line string) {
	t.count++
	limits := t.limits(t.sessions[0].cwd)
	t.screen.LeaveAlternate()
	if expected := t.expected; expected != nil && expected.For != nil && expected.Line != "" && expected.Line != expected.For.Line {
		(*stream)(t).Text(expected.For.caption())
	}
	s.run = &run{
		command: record.Command{
			ID: t.id + "-" + strconv.Itoa(t.count), TerminalID: t.id, Line: t.withoutNonce(line), Shell: s.shell, Cwd: s.cwd,
			StartedAt: time.Now(), Trusted: s.trusted, ParentID: s.parentID, Host: s.host,
		},
		limits: limits,
		output: t.screen.Capture(limits.MaxOutputBytes),
	}
	t.info.State = record.Running
	if expected := t.expected; expected != nil && s == t.sessions[0] {
		if t.expected, s.run.unrecorded = nil, expected.For == nil; s.run.unrecorded {
			return
		}
		expected.For.claim(&s.run.command)
	}
	t.notePrivacy(s, &s.run.command)
	t.inbox.putSign(privacy.Sign(s.run.command, t.info.PID))
	t.watchKeyboard()
	if t.read != nil {
		s.run.reader = t.read(s.run.command)
		s.run.output.Observe(s.run.reader)
	}
	t.listener.Started(s.run.command)
}

// resume handles a further C: the next line of a paste, or the end of the start-up files.
func (t *Terminal) resume(r *run) {
	if r.awaitingStart {
		t.notePrivacy(t.sessions[0], &r.command)
		r.output.Stop()
		r.output, r.awaitingStart, r.command.StartedAt = t.screen.Capture(r.limits.MaxOutputBytes), false, time.Now()
		if r.reader != nil {
			r.reader.Clear()
			r.output.Observe(r.reader)
		}
	}
	r.output.Resume()
}

// finish ends a shell's command, if it has one, and with it every shell that is nested in that.
func (t *Terminal) finish(s *session, exitCode *int) {
	if s.run == nil {
		return
	}
	for inner := t.innermost(); inner != s; inner = t.innermost() {
		t.finish(inner, nil)
		inner.input.reset()
		t.sessions = t.sessions[:len(t.sessions)-1]
	}
	if s.run.output.Stop(); s.run.unrecorded {
		s.run = nil
		return
	}
	command := t.snapshot(s.run)
	command.ExitCode, command.EndedAt, command.EndCwd = exitCode, time.Now(), s.cwd
	t.notePrivacy(s, &command)
	command.AskedSecret = s.run.keyboard.endedAskingForSecret(command)
	t.inbox.putSign(t.signAround(s))
	t.variables.AfterCommand = t.variables.Now
	ended := s.run
	s.run = nil
	t.keep(command, ended.limits)
	t.listener.Executed(command)
	if ended.reader != nil {
		ended.reader.Ended(command, t.withoutNonce(ended.output.Unobserved()), s.names)
	}
}

func (t *Terminal) keep(command record.Command, limits Limits) {
	t.commands, t.info.LastCommandID = append(t.commands, command), command.ID
	t.commands = slices.Delete(t.commands, 0, max(0, len(t.commands)-limits.Commands))
}

// Restore puts commands of an earlier terminal before this one's own.
func (t *Terminal) Restore(commands []record.Command) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, command := range commands {
		command.ID, command.TerminalID, command.Trusted = t.id+"-r"+strconv.Itoa(i+1), t.id, false
		t.commands = slices.Insert(t.commands, i, command)
	}
}

// Peek calls look, with the terminal locked, if a reader's command is still running. rest is the
// text that the reader has not had.
func (t *Terminal) Peek(reader Reader, look func(command record.Command, rest string)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.sessions {
		if s.run != nil && s.run.reader == reader {
			look(t.snapshot(s.run), t.withoutNonce(s.run.output.Unobserved()))
		}
	}
}

func (t *Terminal) snapshot(r *run) record.Command {
	command := r.command
	if command.Output == "" {
		command.Output, command.OmittedBytes = r.output.Text()
	}
	command.Output = t.withoutNonce(command.Output)
	return command
}
