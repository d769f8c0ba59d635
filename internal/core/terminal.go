package core

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/redact"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/quickfix/ai"
)

// Terminal is a terminal together with what the core has worked out about it.
type Terminal struct {
	*terminal.Terminal
	core       *Core
	queue      queue
	follower   Follower    // may be nil
	attachment *Attachment // set for a terminal that another process owns

	// Guarded by the core's lock.
	activeAt uint64
	agent    bool
	changed  chan struct{}
	pid      int
	hosted   string // the wrapped terminal that has announced itself in this one
	talk     []ai.Exchange
	secrets  []string // NAME=value, from its environment and its command lines
	fixes    []offered
	fixCount int
	results  []*result
}

// Focus makes this the active terminal.
func (t *Terminal) Focus() {
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	t.core.clock++
	t.activeAt = t.core.clock
}

// Close takes the terminal off the list at once, and ends it.
func (t *Terminal) Close() {
	t.unlist()
	t.Terminal.Close()
}

// Settle waits, for a while at most, until all that has happened has been analysed.
func (t *Terminal) Settle(patience time.Duration) {
	done := make(chan struct{})
	t.queue.add(func() { close(done) })
	select {
	case <-done:
	case <-time.After(patience):
	}
}

// Secrets lists, as NAME=value, the secrets that the terminal's output may show.
func (t *Terminal) Secrets() []string {
	secrets := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return !redact.SecretName(name)
	})
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	return append(secrets, t.secrets...)
}

func (t *Terminal) unlist() {
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	t.core.terminals = slices.DeleteFunc(t.core.terminals, func(other *Terminal) bool { return other == t })
}

const maxSecrets = 256

var assignment = sync.OnceValue(func() *regexp.Regexp {
	// NAME=value, PowerShell's $env:NAME = value, and fish's set -x NAME value.
	return regexp.MustCompile(`(?:\bset(?: +-\w+)* +(\w+) +|(\w+) *= *)('[^']*'|"[^"]*"|[^\s;&|]+)`)
})

// learnFrom remembers the secrets that a command line assigns, since later output may show them bare.
func (t *Terminal) learnFrom(line string) {
	if !strings.Contains(line, "=") && !strings.Contains(line, "set ") {
		return
	}
	for _, match := range assignment().FindAllStringSubmatch(line, maxSecrets) {
		if value := strings.Trim(match[3], `'"`); !strings.HasPrefix(value, "$") {
			t.learn(match[1] + match[2] + "=" + value)
		}
	}
}

func (t *Terminal) learn(entry string) {
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	if name, _, _ := strings.Cut(entry, "="); redact.SecretName(name) && !slices.Contains(t.secrets, entry) {
		t.secrets = append(t.secrets[max(0, len(t.secrets)+1-maxSecrets):], entry)
	}
}

// Redactor returns a redactor that knows every secret that the core has met.
func (c *Core) Redactor(also ...*Terminal) *redact.Redactor {
	key, environ := c.settings.For("").AI.APIKey, os.Environ()
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, t := range slices.Concat(c.terminals, also) {
		environ = append(environ, t.secrets...)
	}
	return redact.New(environ, key)
}

// events is a terminal, as its own listener.
type events Terminal

func (e *events) Changed(info record.Terminal) {
	e.core.listener.Changed(info)
	e.wake()
	if follower := e.follower; follower != nil {
		e.queue.add(func() { follower.Described(info) })
	}
}

func (e *events) Started(command record.Command) {
	if !command.ByAgent && !command.IsPage() {
		(*Terminal)(e).Focus()
	}
	e.wake()
	(*Terminal)(e).learnFrom(command.Line)
	e.core.listener.Started(command)
	if follower := e.follower; follower != nil {
		e.queue.add(func() { follower.Analysed(record.Analysis{Command: command}) })
	}
}

func (e *events) Executed(command record.Command) {
	e.core.listener.Executed(command)
	e.wake()
}

func (e *events) Closed(info record.Terminal) {
	(*Terminal)(e).unlist()
	e.core.listener.Closed(info)
	if follower := e.follower; follower != nil {
		e.queue.add(func() { follower.Ended(info.ExitCode) })
	}
	e.wake()
	e.core.open.Done()
}

func (e *events) wake() {
	e.core.mu.Lock()
	defer e.core.mu.Unlock()
	close(e.changed)
	e.changed = make(chan struct{})
}

// Changed returns a channel that is closed at the terminal's next event.
func (t *Terminal) Changed() <-chan struct{} {
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	return t.changed
}

// Learn keeps the secrets among NAME=value entries out of all that is redacted.
func (t *Terminal) Learn(entries []string) {
	for _, entry := range entries {
		t.learn(entry)
	}
}
