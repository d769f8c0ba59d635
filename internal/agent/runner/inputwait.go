package runner

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/record"
)

// lull is a time in which a command has printed nothing, and seemed to wait.
type lull struct {
	output string
	cursor int64
	began  time.Time
}

var (
	secretPrompt = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\b(?:password|passphrase|passcode|pin|token|one-time code|otp)\b[^\n]{0,80}[:?›>]$`)
	})
	anyPrompt = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)(?:[?:>]|\?.*[])]|[[(]y(?:es)?/no?[])]|\bto continue\W*)$`)
	})
)

// waiting decides whether the command waits for the keyboard. It takes two looks that agree.
func (u *run) waiting(run record.Run, since *lull) (secret bool, status record.Status) {
	u.mu.Lock()
	t, job := u.terminal, u.job
	u.mu.Unlock()
	if run.Command == nil || ended(*run.Command) || t == nil {
		return false, record.StillRunning
	} else if run.Cursor != since.cursor || run.Command.Output != since.output {
		*since = lull{output: run.Command.Output, cursor: run.Cursor}
		return false, record.StillRunning
	}
	keyboard, lastLine := job.Keyboard(), run.Command.Output[strings.LastIndexByte(run.Command.Output, '\n')+1:]
	// A server that takes single keys leaves the cursor on a line of its own; a question does not.
	screen := t.Status()
	asking, settle := screen.MidLine || screen.FullScreen, 50*time.Millisecond
	switch {
	case keyboard.Asleep && (keyboard.Reading && !keyboard.Serving || (keyboard.Reading || keyboard.Secret) && asking):
	case keyboard.Asleep && keyboard.Raw && asking:
		settle = 300 * time.Millisecond
	case keyboard.Asleep && keyboard.Watching && anyPrompt().MatchString(lastLine):
		settle = time.Second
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
