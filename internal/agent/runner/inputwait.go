package runner

import (
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/serving"
	"github.com/termlsp/termlsp/internal/sys/jobs"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// A command counts as waiting for input once it has seemed to for a quiet period. The weaker the sign, the
// longer that is.
const (
	// quietWhenReading is for a program that is blocked in reading the terminal.
	quietWhenReading = 50 * time.Millisecond
	// quietWhenRaw is for one that takes single keys.
	quietWhenRaw = 300 * time.Millisecond
	// quietWhenWatching is for one that polls the terminal among other things.
	quietWhenWatching = time.Second
	// quietWhenOpaque is for one of which the system does not say what it is blocked in.
	quietWhenOpaque = 2 * time.Second
)

var (
	// secretPrompt matches a line that asks for a password or the like.
	secretPrompt = sync.OnceValue(func() *regexp.Regexp {
		const (
			secret = `(?:password|passphrase|passcode|one-time code|otp)\b[^\n]{0,80}`
			// Before another noun, these words ask for no secret, as in "Token limit?" or "Pin version:".
			mayBeSecret = `(?:pin|token)(?:(?:\s*[^\w\s]|\s+(?:for|of|from|to|here|or|and|code|value|secret)\b)[^\n]{0,80}|\s*)`
		)
		return regexp.MustCompile(`(?i)\b(?:` + secret + `|` + mayBeSecret + `)[:?›>]$`)
	})
	// choice matches the line of a menu that is chosen, or can be ticked.
	choice = lazy.Regexp(`(?m)^[\s│|]*(?:[❯›▸▶➤●◉◯○◻◼☐☑]|[[(][ x*•][])]) `)
	// anyPrompt matches a line that ends as a question does.
	anyPrompt = lazy.Regexp(`(?i)(?:[?:>]|\?.*[])]|[[(]y(?:es)?/no?[])]|\bto continue\W*)$`)
)

// silence is a time in which a command has printed nothing.
type silence struct {
	output, screen string
	cursor         int64
	since          time.Time // It is zero before the first look.
	hasBroken      bool      // The command has printed since the first look.
	isNoServer     bool      // It has been found, in this silence, to listen at none of its addresses.
	// waitingSince is when the command began to seem to wait for input, and zero while it does not.
	waitingSince time.Time
}

// lasts reports whether a run's command is running, and has printed nothing since the last call.
func (s *silence) lasts(run record.Run) bool {
	if !isRunning(run.Command) {
		return false
	}
	hasLooked := !s.since.IsZero()
	if hasLooked && run.Cursor == s.cursor && run.Command.Output == s.output && run.Screen == s.screen {
		return true
	}
	*s = silence{output: run.Command.Output, screen: run.Screen, cursor: run.Cursor, since: time.Now(), hasBroken: hasLooked}
	return false
}

// waitsForInput reports whether the command waits for the keyboard, and whether that is for a secret. One call
// is never enough to tell, so the caller polls, and keeps quiet between the calls.
func (e *execution) waitsForInput(run record.Run, quiet *silence) (waits, secret bool) {
	e.mu.Lock()
	t := e.terminal
	job := e.job
	e.mu.Unlock()
	if t == nil || serving.WaitsForChanges(run.Command.Output) { // A watcher takes keys, but needs none.
		return false, false
	}
	keyboard := job.Keyboard()
	screen := t.Status()
	prompt := promptOf(run.Command.Output)
	// A server that takes single keys leaves the cursor on a line of its own. A question does not, and a menu hides
	// the cursor or points at a choice.
	isMenu := keyboard.Raw && (keyboard.Reading || keyboard.Watching) && !keyboard.Serving &&
		(screen.NoCursor || showsChoices(run.Command.Output))
	period, seemsToWait := quietPeriod(keyboard, screen.MidLine || screen.FullScreen || isMenu, prompt)
	if !seemsToWait {
		quiet.waitingSince = time.Time{}
		return false, false
	}
	if quiet.waitingSince.IsZero() {
		quiet.waitingSince = time.Now()
	}
	if time.Since(quiet.waitingSince) < period {
		return false, false
	}
	return true, keyboard.Secret || secretPrompt().MatchString(prompt)
}

// quietPeriod reports whether a command seems to wait for input, and for how long it must. asking says that
// the screen looks like a question, and prompt is the last line of the output.
func quietPeriod(keyboard jobs.Keyboard, asking bool, prompt string) (period time.Duration, seemsToWait bool) {
	switch {
	case !keyboard.Asleep:
		return 0, false
	case keyboard.Reading && !keyboard.Serving, asking && (keyboard.Reading || keyboard.Secret):
		return quietWhenReading, true
	case keyboard.Raw && asking:
		return quietWhenRaw, true
	case keyboard.Watching && anyPrompt().MatchString(prompt):
		return quietWhenWatching, true
	case keyboard.Opaque && asking && anyPrompt().MatchString(prompt):
		return quietWhenOpaque, true
	}
	return 0, false
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

// promptOf returns the last line of an output that has any text, without the blanks after that.
func promptOf(output string) string { return lastLine(strings.TrimRight(output, " \t\n")) }

// showsChoices reports whether an output ends in a menu.
func showsChoices(output string) bool {
	const maxMenuBytes = 1000
	return choice().MatchString(output[max(0, len(output)-maxMenuBytes):])
}
