package runner

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/record"
)

// Wait says how long to wait for a run. It always ends with the run, or when that waits for input.
type Wait struct {
	Yield   time.Duration  // 0: no limit
	Pattern *regexp.Regexp // ends it too, when the output after Cursor matches
	Cursor  int64          // the output up to here is left out
	OnText  func(string)   // gets the output as it grows
}

// Wait waits for a run, and leaves it be if ctx ends.
func (r *Runner) Wait(ctx context.Context, id string, wait Wait) (record.Run, error) {
	awaited, err := r.find(id)
	if err != nil {
		return record.Run{}, err
	}
	return awaited.wait(ctx, wait), ctx.Err()
}

// How often a command that is waited for is looked at. The kernel has no event for a blocked read.
const (
	firstLook  = 20 * time.Millisecond
	rarestLook = 200 * time.Millisecond
)

func (u *run) wait(ctx context.Context, wait Wait) record.Run {
	var yield <-chan time.Time
	if wait.Yield > 0 {
		yield = time.After(wait.Yield)
	}
	streamed, lull := wait.Cursor, lull{cursor: -1}
	for pause, last := firstLook, false; ; pause = min(pause+pause/4, rarestLook) {
		whole := u.look()
		if text, _ := since(whole, streamed); wait.OnText != nil && text != "" {
			wait.OnText(text)
			streamed = whole.Cursor
		}
		result := trimmed(whole, wait.Cursor)
		if result.Over() {
			return result
		}
		if result.SecretInput, result.Status = u.waiting(whole, &lull); result.Status == record.WaitingForInput {
			return result
		}
		if last || wait.Pattern != nil && result.Command != nil && wait.Pattern.MatchString(result.Command.Output) {
			return result
		}
		select {
		case <-u.done:
		case <-time.After(pause):
		case <-yield:
			last = true
		case <-ctx.Done():
			last = true
		}
	}
}

// look returns the run as it is now.
func (u *run) look() record.Run {
	over := u.over()
	u.mu.Lock()
	state, t := u.state, u.terminal
	u.mu.Unlock()
	if !over { // its slot is not free yet
		state.Status = record.StillRunning
	}
	if state.Command == nil && t != nil {
		if command, started := t.Requested(state.RequestID); started {
			state.Command = &command
		}
	}
	if state.Command != nil {
		state.Cursor = buffer.Length(state.Command.Output, state.Command.OmittedBytes)
	}
	return state
}

func since(run record.Run, cursor int64) (text string, omitted int64) {
	if run.Command == nil {
		return "", 0
	}
	return buffer.After(run.Command.Output, run.Command.OmittedBytes, cursor)
}

// trimmed leaves out the output before a cursor, and what is not text.
func trimmed(run record.Run, cursor int64) record.Run {
	if run.Command != nil {
		command := *run.Command
		if command.Output, command.OmittedBytes = since(run, cursor); cursor > 0 {
			command.Output = strings.TrimPrefix(command.Output, "\n") // it ends the line before
		}
		text, cut := withoutBinary(command.Output)
		command.Output, command.OmittedBytes = text, command.OmittedBytes+int64(cut)
		run.Command = &command
	}
	return run
}

// withoutBinary cuts the lines from the first that is not UTF-8 to the last, if they are many.
func withoutBinary(text string) (kept string, cut int) {
	const bad, tolerated, share = string(utf8.RuneError), 32, 12
	first, last := strings.Index(text, bad), strings.LastIndex(text, bad)
	if count := strings.Count(text, bad); count < tolerated || count*share < last-first {
		return text, 0
	}
	head := text[:strings.LastIndexByte(text[:first], '\n')+1]
	_, tail, _ := strings.Cut(text[last:], "\n")
	cut = len(text) - len(head) - len(tail)
	return strings.TrimSuffix(fmt.Sprintf("%s[… binary output omitted …]\n%s", head, tail), "\n"), cut
}

// lull is a time in which a command has printed nothing, and seemed to wait.
type lull struct {
	cursor int64
	began  time.Time
}

var (
	secretPrompt = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:password|passphrase|passcode|pin|token|one-time code|otp)\b[^\n]{0,80}[:?›>]$`)
	})
	anyPrompt = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(?:[?:>]|\[y/n\]|\(y/n\))$`) })
)

// waiting decides whether the command waits for the keyboard. It takes two looks that agree.
func (u *run) waiting(run record.Run, since *lull) (secret bool, status record.Status) {
	u.mu.Lock()
	t, job := u.terminal, u.job
	u.mu.Unlock()
	if run.Command == nil || ended(*run.Command) || t == nil {
		return false, record.StillRunning
	} else if run.Cursor != since.cursor {
		*since = lull{cursor: run.Cursor}
		return false, record.StillRunning
	}
	keyboard, lastLine := job.Keyboard(), run.Command.Output[strings.LastIndexByte(run.Command.Output, '\n')+1:]
	// A server that takes single keys leaves the cursor on a line of its own; a question does not.
	asking, settle := !t.AtLineStart() || t.FullScreen(), 50*time.Millisecond
	switch {
	case keyboard.Asleep && (keyboard.Reading || keyboard.Secret && asking):
	case keyboard.Asleep && keyboard.Raw && asking:
		settle = 300 * time.Millisecond
	case keyboard.Asleep && keyboard.Opaque && asking && anyPrompt().MatchString(lastLine):
		settle = 2 * time.Second
	default:
		since.began = time.Time{}
		return false, record.StillRunning
	}
	if since.began.IsZero() {
		since.began = time.Now()
	}
	if time.Since(since.began) < settle {
		return false, record.StillRunning
	}
	return keyboard.Secret || secretPrompt().MatchString(lastLine), record.WaitingForInput
}
