package terminal

import (
	"bytes"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
)

const (
	// The kernel tells of no change to a terminal's modes, so they are polled soon after a command
	// has started or printed, and then ever more rarely.
	firstPoll   = 25 * time.Millisecond
	slowestPoll = 800 * time.Millisecond
	// giveUpTime is how long a program takes to end after its question: sudo pauses for two or three seconds.
	giveUpTime = 5 * time.Second

	// environInterval is the least time between two readings of a running job's variables.
	environInterval = 500 * time.Millisecond
	// maxTypedAhead bounds the lines that are kept for one command.
	maxTypedAhead = 4

	// A typed line outside these lengths is an answer or a paste, and no password.
	shortestPassword = 6
	longestPassword  = 256
)

// keyboard follows what a running command does about input, to tell where a password may go astray.
type keyboard struct {
	timer    *time.Timer
	pause    time.Duration // before the next poll; 0 if none is due
	askedAt  time.Time     // when it was last seen reading a line with echo off
	rawAt    time.Time     // when it was last seen taking single keys, after a question on the same line
	readAt   time.Time     // when its job's variables were last read
	answered bool          // Enter has been pressed since it last asked, or else since it started
	line     []byte        // what has been typed, and echoed, since the last Enter
	midLine  bool          // that line follows other text, so it may answer a question
}

// watchKeyboard has the modes polled soon, if the terminal's own shell runs a command on our PTY.
func (t *Local) watchKeyboard() {
	running := t.own().run
	if running == nil || !t.HasPTY() || running.keyboard.pause == firstPoll {
		return
	}
	k := &running.keyboard
	k.pause = firstPoll
	if k.timer == nil {
		k.timer = time.AfterFunc(firstPoll, func() {
			if t.pollModes(running) {
				t.readEnviron()
			}
		})
	} else {
		k.timer.Reset(firstPoll)
	}
}

// pollModes notes how the job takes input, and reports whether it is time to read the job's variables too.
func (t *Local) pollModes(running *run) (due bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.own().run != running {
		return false
	}
	k := &running.keyboard
	now := time.Now()
	raw, secret := t.port.inputModes()
	if t.watcher.Secret != nil {
		t.watcher.Secret(secret)
	}
	k.rawAt = time.Time{}
	if raw && !t.screen.Alternate() && !t.screen.AtLineStart() {
		k.rawAt = now
	}
	if secret {
		k.askedAt = now
		k.answered = false
	}
	if k.pause >= slowestPoll && !secret {
		k.pause = 0
	} else {
		k.pause = min(2*k.pause, slowestPoll)
		k.timer.Reset(k.pause)
	}
	hasPrinted := !running.command.FirstOutputAt.IsZero()
	if running.awaitingStart || !hasPrinted || now.Sub(k.readAt) < environInterval {
		return false
	}
	k.readAt = now
	return true
}

// readEnviron tells of the variables that the running job has. A shell reports only once the line has
// ended, and never what the line gives to one program. Reading can block, so the lock is not held.
func (t *Local) readEnviron() { t.host.JobVariables(foregroundEnviron(t.Info().PID)) }

// endedAskingForSecret reports whether a command that has ended still wanted a password: it got no
// answer, or failed straight after one.
func (k *keyboard) endedAskingForSecret(command record.Command) bool {
	if k.timer != nil {
		k.timer.Stop()
	}
	if !k.askedAt.IsZero() && command.EndedAt.Sub(k.askedAt) < giveUpTime && (!k.answered || command.Failed()) {
		return true
	}
	// Some programs read a password in raw mode, as a REPL reads its lines. A REPL that fails has had an Enter
	// first, so only a program that got none counts.
	gaveUpInRawMode := !k.rawAt.IsZero() && !k.answered && command.Failed()
	return gaveUpInRawMode || privacy.EndsAskingForSecret(command)
}

// noteKeys follows what a person types while a command runs. Where sudo did not ask after all, the
// terminal echoes the password into the command's output, and the shell then gets it as a line.
func (t *Local) noteKeys(keys []byte) {
	own := t.own()
	if own.run == nil || t.info.Agent {
		return
	}
	k := &own.run.keyboard
	end := bytes.IndexAny(keys, "\r\n")
	k.answered = k.answered || end >= 0
	if raw, secret := t.port.inputModes(); raw || secret {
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
	t.noteTypedLine(string(k.line))
	k.line = nil
}

// noteTypedLine keeps a line that was typed and echoed while the own shell's command ran, if it may be a password.
func (t *Local) noteTypedLine(line string) {
	own := t.own()
	typed := record.Command{Line: line, Shell: own.shell, Cwd: own.cwd}
	if len(typed.Line) < shortestPassword || len(typed.Line) >= longestPassword {
		return
	}
	command := &own.run.command
	mayAnswer := own.run.keyboard.midLine && !privacy.LooksLikePassword(typed.Line)
	hasRoom := strings.Count(command.TypedAhead, "\n") < maxTypedAhead
	if !mayAnswer && hasRoom && t.host.IsUnknown(typed, own.names) {
		command.TypedAhead += typed.Line + "\n"
	}
}

// withKeys edits a line as a terminal does that is not in raw mode.
func withKeys(line, keys []byte) []byte {
	const deleteKey = 0x7f
	for _, key := range keys {
		switch {
		case key == '\b' || key == deleteKey:
			_, size := utf8.DecodeLastRune(line)
			line = line[:len(line)-size]
		case key == killLineKey:
			line = line[:0]
		case len(line) < longestPassword:
			line = append(line, key)
		}
	}
	return line
}
