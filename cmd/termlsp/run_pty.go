package main

import (
	"context"
	"errors"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/sys/tty"
	"github.com/termlsp/termlsp/internal/terminal"
)

// runLive runs a line on a PTY, joins that to our own standard streams, and returns when it has ended.
func runLive(ctx context.Context, c *core.Core, line string, options runOptions, id string) (*core.Terminal, error) {
	toTerminal := isTerminal(os.Stdout) && !options.json
	// With a terminal at both ends the command gets that terminal's keys and replies, as if run directly.
	interactive := toTerminal && isTerminal(os.Stdin) && inForeground(os.Stdin)
	spawn := terminal.Spawn{Line: line, Displayed: interactive, Env: map[string]string{}}
	if toTerminal && os.Getenv("TERM") != "" {
		spawn.Env["TERM"] = os.Getenv("TERM")
	}
	if !interactive { // The command sees a terminal, but nobody could leave a pager there.
		for _, name := range []string{"PAGER", "GIT_PAGER", "MANPAGER"} {
			spawn.Env[name] = "cat"
		}
	}
	if !isTerminal(os.Stdin) {
		spawn.Stdin = os.Stdin
	}
	cols, rows := windowSize()
	described := terminal.Options{ID: id, Name: "termlsp run", Shell: options.shell, Cols: cols, Rows: rows}
	described.Incognito = privacy.RunsPrivately()
	described.Exact = !toTerminal
	t, err := c.Create(described, spawn)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out := relay{failed: stop}
	if toTerminal {
		dropMark := func(terminal.Marked) {} // The outer terminal would take a mark for its own shell's.
		t.Watch(terminal.Watcher{Raw: out.add, Pace: out.flush, Mark: dropMark})
	} else if !options.json {
		t.Watch(terminal.Watcher{Text: out.add, Pace: out.flush})
	}
	if interactive {
		if saved, err := term.MakeRaw(int(os.Stdin.Fd())); err == nil {
			defer term.Restore(int(os.Stdin.Fd()), saved) //nolint:errcheck // It fails only if the terminal has gone.
		}
	}
	if spawn.Stdin == nil && inForeground(os.Stdin) {
		go passKeys(t)
	}
	t.Local.Start()
	waitForEnd(ctx, t)
	if !options.json && t.Status().MidLine {
		out.add([]byte("\n"))
		if interactive {
			out.add([]byte("\r"))
		}
		if toTerminal || isTerminal(os.Stderr) {
			out.flush()
		}
	}
	return t, nil
}

// waitForEnd passes on changes of size until the command ends. When ctx ends it presses Ctrl-C, and later hangs up.
func waitForEnd(ctx context.Context, t *core.Terminal) {
	const (
		ctrlC       = 0x03
		gracePeriod = 5 * time.Second // A program may save its work on Ctrl-C.
	)
	resized := resizes()
	stopped := ctx.Done()
	var overdue <-chan time.Time
	for {
		select {
		case <-t.Done():
			return
		case <-resized:
			_ = t.Resize(windowSize()) // It fails only as the terminal closes.
		case <-stopped:
			stopped = nil
			if errors.Is(context.Cause(ctx), errHungUp) {
				t.Close()
			} else {
				t.Write([]byte{ctrlC}) // If that cannot be sent, the hang-up follows.
				overdue = time.After(timeouts.Limit(gracePeriod))
			}
		case <-overdue:
			t.Close()
		}
	}
}

func passKeys(t *core.Terminal) {
	const readSize = 4 << 10
	keys := make([]byte, readSize)
	keyboard := tty.RawKeys(os.Stdin)
	for {
		n, err := keyboard.Read(keys)
		if t.Write(keys[:n]).Err(context.Background()) != nil || err != nil {
			return
		}
	}
}

// windowSize returns the size of the terminal that we print to, or without one a size that wraps few lines.
func windowSize() (cols, rows int) {
	const defaultCols, defaultRows = 120, 30
	for _, file := range []*os.File{os.Stdout, os.Stderr} {
		if cols, rows, err := term.GetSize(int(file.Fd())); err == nil && cols > 0 && rows > 0 {
			return cols, rows
		}
	}
	return defaultCols, defaultRows
}

// relay writes a terminal's output between its reads, where blocking only slows the command.
type relay struct {
	pending []byte
	failed  func()
}

func (r *relay) add(data []byte) { r.pending = append(r.pending, data...) }

func (r *relay) flush() {
	if len(r.pending) > 0 {
		if _, err := os.Stdout.Write(r.pending); err != nil {
			r.failed()
		}
		r.pending = r.pending[:0]
	}
}
