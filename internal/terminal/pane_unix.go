//go:build unix

package terminal

import (
	"bytes"
	"strings"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/termlsp/termlsp/internal/sys/drain"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/sys/tty"
)

// panePort reaches a pane's PTY through tmux's pipe. It only looks at the device, and never reads from it.
type panePort struct {
	terminal   *Local
	output     *drain.Backlog
	keys       keyQueue
	device     int
	ended      <-chan struct{}
	hungUp     chan struct{}
	hangUpOnce sync.Once

	// These belong to the goroutine that follows.
	size      unix.Winsize
	accounted int       // how many of the typed bytes that wait for a reader need no more looking for
	echoDue   time.Time // until when the echo of the others is looked for
}

// maxBacklog is how far the parser may fall behind before the pane is given up. tmux would keep any amount for us.
const maxBacklog = 32 << 20

// echoTimeout is how long tmux may take to pass on the echo of a typed line.
const echoTimeout = 500 * time.Millisecond

func openPane(pane Pane) (*panePort, error) {
	device, err := unix.Open(pane.TTY, unix.O_RDONLY|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	return &panePort{
		output: drain.NewBacklog(pane.Output, maxBacklog), keys: keyQueue{pty: pane.Keys},
		device: device, ended: pane.Ended, hungUp: make(chan struct{}),
	}, nil
}

// follow knows no exit code, since the shell is tmux's child.
func (p *panePort) follow(consume func([]byte)) *int {
	go func() {
		select {
		case <-p.ended:
		case <-p.hungUp:
		}
		p.output.Finish()
	}()
	for data := range p.output.All {
		p.followSize()
		consume(data)
		p.findTypedLine(data)
	}
	return nil
}

// followSize is called before each piece of output, since no signal tells this process of a new size.
func (p *panePort) followSize() {
	size, err := unix.IoctlGetWinsize(p.device, unix.TIOCGWINSZ)
	if err == nil && *size != p.size {
		p.size = *size
		_ = p.terminal.Resize(int(size.Col), int(size.Row)) // A pane's cannot fail.
	}
}

// findTypedLine notices a line that was typed while a command ran, which may be a password. Keys do not pass
// through here. But the terminal echoes a line's end just as that line joins the input that waits for a reader.
// The echo then goes through tmux, so older output may come first.
func (p *panePort) findTypedLine(printed []byte) {
	unread := tty.Unread(p.device)
	if unread <= p.accounted {
		p.accounted = unread
		p.echoDue = time.Time{}
		return
	}
	if p.echoDue.IsZero() {
		p.echoDue = time.Now().Add(timeouts.Limit(echoTimeout))
	}
	length := unread - p.accounted - len("\n")
	if p.noteEcho(printed, length) || time.Now().After(p.echoDue) {
		p.accounted = unread
		p.echoDue = time.Time{}
	}
}

// noteEcho looks in a piece of output for the echo of a typed line of some length. It reports whether the search
// is over.
func (p *panePort) noteEcho(printed []byte, length int) bool {
	t := p.terminal
	t.mu.Lock()
	defer t.mu.Unlock()
	running := t.own().run
	if raw, secret := p.inputModes(); raw || secret || length == 0 || length >= longestPassword {
		return true
	}
	newLines := bytes.Count(printed, []byte("\n"))
	if running == nil || newLines == 0 {
		return false
	}
	shown, _ := t.screen.Text(len(printed) + 2*longestPassword)
	lines := strings.Split(shown, "\n")
	lines = lines[max(0, len(lines)-1-newLines):]
	// More output may have followed the echo. Failing a line of just that length, it may end the last one.
	echo := lines[len(lines)-1]
	for _, line := range lines {
		if len(line) == length {
			echo = line
		}
	}
	if start := len(echo) - length; start >= 0 {
		running.keyboard.midLine = start > 0
		t.noteTypedLine(echo[start:])
	}
	return len(echo) == length
}

func (p *panePort) send(keys []byte) error { return p.keys.add(keys, maxWaitingKeyBytes) }

func (p *panePort) inputModes() (raw, secret bool) { return tty.InputOf(p.device) }

// resize leaves the pane's size to tmux.
func (*panePort) resize(int, int) error { return nil }

// hangUp stops following. The shell is not ours to end.
func (p *panePort) hangUp() { p.hangUpOnce.Do(func() { close(p.hungUp) }) }
