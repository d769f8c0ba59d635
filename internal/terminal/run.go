package terminal

import (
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
	// captures are output and those of its Printout, which all stop and go on together.
	captures []*buffer.Capture
	reader   Reader // nil if it is unrecorded
	// reported says that a caller, such as an editor, reports its start and its end, so marks in its output mean
	// nothing.
	reported bool
	// unrecorded says that it is a step of ours, which nobody hears of.
	unrecorded bool
	// awaitingStart says that the shell is still reading its start-up files.
	awaitingStart bool
	keyboard      keyboard
}

// begin starts a command in one of the terminal's shells.
func (t *Local) begin(s *session, line string) {
	t.count++
	limits := t.host.Limits(t.own().cwd)
	t.screen.LeaveAlternate()
	if t.screen.Exact && s == t.own() {
		t.screen.Tidy()
	}
	if t.expected.needsCaption() {
		t.printed(t.expected.For.caption())
	}
	r := &run{
		command: record.Command{
			ID: t.id + "-" + strconv.Itoa(t.count), TerminalID: t.id, Line: t.withoutNonce(line), StartedAt: time.Now(),
			Shell: s.shell, Cwd: s.cwd, Trusted: s.trusted, ParentID: s.parentID, Host: s.host,
		},
		limits: limits,
	}
	s.run = r
	t.startOutput(r)
	t.info.State = record.Running
	if expected := t.expected; expected != nil && s == t.own() {
		t.expected = nil
		if expected.For == nil {
			r.unrecorded = true
			return
		}
		expected.For.claim(&r.command)
	}
	t.notePrivacy(s, &r.command)
	t.inbox.putMarker(privacy.MarkerFile(r.command, t.info.PID))
	t.watchKeyboard()
	r.reader = t.host.Read(r.command)
	r.output.Observe(r.reader)
	t.noteStart(r.command)
}

// resume handles a second start mark, which comes before the next line of a paste, or after the start-up files.
func (t *Local) resume(r *run) {
	if r.awaitingStart { // What the start-up files have printed is not the command's.
		t.notePrivacy(t.own(), &r.command)
		r.awaitingStart = false
		r.command.StartedAt = time.Now()
		r.stopOutput()
		t.startOutput(r)
		r.reader.Clear()
		r.output.Observe(r.reader)
	}
	r.resumeOutput()
}

// finish ends a shell's command, if it has one, and with it every shell that is nested in that.
func (t *Local) finish(s *session, exitCode *int) {
	r := s.run
	if r == nil {
		return
	}
	for inner := t.innermost(); inner != s; inner = t.innermost() {
		t.finish(inner, nil)
		inner.input.reset()
		t.sessions = t.sessions[:len(t.sessions)-1]
	}
	r.stopOutput()
	s.run = nil
	if r.unrecorded {
		return
	}
	command := t.snapshot(r)
	command.ExitCode = exitCode
	command.EndedAt = time.Now()
	command.EndCwd = s.cwd
	t.notePrivacy(s, &command)
	command.AskedSecret = r.keyboard.endedAskingForSecret(command)
	t.inbox.putMarker(t.markerAfter(s))
	t.variables.AfterCommand = t.variables.Now
	t.noteEnd(command, r.limits)
	r.reader.Ended(command, t.withoutNonce(r.output.Unobserved()), s.names)
}

// Peek calls look, with the terminal locked, if a reader's command is still running. rest is the text that
// the reader has not had.
func (t *Local) Peek(reader Reader, look func(command record.Command, rest string)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, s := range t.sessions {
		if s.run != nil && s.run.reader == reader {
			look(t.snapshot(s.run), t.withoutNonce(s.run.output.Unobserved()))
		}
	}
}

func (t *Local) runningCommands() (commands []record.Command) {
	for _, s := range t.sessions {
		if s.run != nil && !s.run.unrecorded {
			commands = append(commands, t.snapshot(s.run))
		}
	}
	return commands
}

// snapshot returns a run's command with its output so far.
func (t *Local) snapshot(r *run) record.Command {
	command := r.command
	if command.Output == "" { // Only a line that the shell refused has its output already; see commandEnd.
		command.Output, command.OmittedBytes = r.output.Text()
	}
	command.Output = t.withoutNonce(command.Output)
	return command
}
