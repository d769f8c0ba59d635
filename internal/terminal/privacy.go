package terminal

import (
	"bytes"
	"time"
	"unicode/utf8"

	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// notePrivacy records what a shell says, now, of a command. It is called at the command's start and
// at its end, so the lines that enter and leave a private mode are both private.
func (t *Terminal) notePrivacy(s *session, command *record.Command) {
	if t.info.Agent || t.tab { // An agent's shell keeps no history because we have told it not to.
		return
	}
	if s.nonce == "" {
		command.Incognito = command.Incognito || s.private
		s.modes = s.modes.After(command.Line)
		s.private = s.modes != 0
	}
	command.Incognito = command.Incognito || s.private || s.withinPrivate || privacy.StartsPrivateShell(command.Line)
	if !command.EndedAt.IsZero() {
		command.Ignored = s.ignored || s.ignorePatterns != "" && shellint.Ignores(s.ignorePatterns, command.Line)
	}
	command.Unknown = t.unknown != nil && t.unknown(*command, s.names)
}

// IsPrivate reports whether the shell that has the prompt is in a private mode.
func (t *Terminal) IsPrivate() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.innermost()
	return s.private || s.withinPrivate
}

const (
	// The kernel tells of no change to a terminal's modes, so they are looked at soon after a command
	// has started or printed, and then ever more rarely.
	firstLook = 25 * time.Millisecond
	lastLook  = 800 * time.Millisecond
	// givingUp is how long a program takes to end after its question: sudo pauses for two or three seconds.
	givingUp = 5 * time.Second

	// A typed line outside these lengths is an answer or a paste, and no password.
	shortestPassword = 6
	longestPassword  = 256
)

// keyboard follows what a running command does about input, to tell where a password may go astray.
type keyboard struct {
	timer    *time.Timer
	pause    time.Duration // before the next look; 0 if none is due
	askedAt  time.Time     // when it was last seen reading a line with echo off
	answered bool          // Enter has been pressed since
	line     []byte        // what has been typed, and echoed, since the last Enter
	midLine  bool          // that line follows other text, so it answers a question
}

// watchKeyboard has the modes looked at soon, if the terminal's own shell runs a command on our PTY.
func (t *Terminal) watchKeyboard() {
	running := t.sessions[0].run
	if running == nil || t.process == nil || t.info.Agent || running.keyboard.pause == firstLook {
		return
	}
	k := &running.keyboard
	k.pause = firstLook
	if k.timer == nil {
		k.timer = time.AfterFunc(firstLook, func() { t.lookAtModes(running) })
	} else {
		k.timer.Reset(firstLook)
	}
}

func (t *Terminal) lookAtModes(running *run) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.sessions[0].run != running {
		return
	}
	k := &running.keyboard
	if _, secret := t.process.inputModes(); secret {
		k.askedAt = time.Now()
		k.answered = false
	} else if k.pause >= lastLook {
		k.pause = 0
		return
	}
	k.pause = min(2*k.pause, lastLook)
	k.timer.Reset(k.pause)
}

// endedAskingForSecret reports whether a command that has ended still wanted a password: it got no
// answer, or failed straight after one.
func (k *keyboard) endedAskingForSecret(command record.Command) bool {
	if k.timer != nil {
		k.timer.Stop()
	}
	asked := !k.askedAt.IsZero() && command.EndedAt.Sub(k.askedAt) < givingUp
	return asked && (!k.answered || command.Failed()) || privacy.EndsAskingForSecret(command)
}

// noteKeys follows what a person types while a command runs. Where sudo did not ask after all, the
// terminal echoes the password into the command's output, and the shell then gets it as a line.
func (t *Terminal) noteKeys(keys []byte) {
	own := t.sessions[0]
	if own.run == nil || t.info.Agent {
		return
	}
	k := &own.run.keyboard
	end := bytes.IndexAny(keys, "\r\n")
	k.answered = k.answered || end >= 0
	if raw, secret := t.process.inputModes(); raw || secret {
		k.line = nil
		return
	}
	if end >= 0 {
		keys = keys[:end]
	}
	if len(k.line) == 0 {
		k.midLine = !t.screen.AtLineStart()
	}
	k.line = withKeys(k.line, keys)
	if end < 0 {
		return
	}
	typed := record.Command{Line: string(k.line), Shell: own.shell, Cwd: own.cwd}
	k.line = nil
	plausible := !k.midLine && shortestPassword <= len(typed.Line) && len(typed.Line) < longestPassword
	if plausible && t.unknown != nil && t.unknown(typed, own.names) {
		own.run.command.TypedAhead = typed.Line
	}
}

// withKeys edits a line as a terminal does that is not in raw mode.
func withKeys(line, keys []byte) []byte {
	const backspace, erase, killLine = '\b', 0x7f, 0x15
	for _, key := range keys {
		switch {
		case key == backspace || key == erase:
			_, size := utf8.DecodeLastRune(line)
			line = line[:len(line)-size]
		case key == killLine:
			line = line[:0]
		case len(line) < longestPassword:
			line = append(line, key)
		}
	}
	return line
}
