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
	"github.com/termlsp/termlsp/internal/terminal"
)

// runLive runs a line on a PTY, joins that to our own standard streams, and returns when it has ended.
func runLive(ctx context.Context, terminals *core.Core, line string, options runOptions, id string) (*core.Terminal, error) {
	// With a terminal at both ends the command gets that terminal's keys and replies, as if run directly.
	shown := isTerminal(os.Stdout) && !options.json
	relayed := shown && isTerminal(os.Stdin) && inForeground(os.Stdin)
	spawn := terminal.Spawn{Line: line, Displayed: relayed, Env: map[string]string{}}
	if shown && os.Getenv("TERM") != "" {
		spawn.Env["TERM"] = os.Getenv("TERM")
	}
	if !relayed { // the command sees a terminal, but nobody could leave a pager there
		spawn.Env["PAGER"], spawn.Env["GIT_PAGER"], spawn.Env["MANPAGER"] = "cat", "cat", "cat"
	}
	if !isTerminal(os.Stdin) {
		spawn.Stdin = os.Stdin
	}
	cols, rows := windowSize()
	described := terminal.Options{ID: id, Name: "termlsp run", Shell: options.shell, Cols: cols, Rows: rows}
	described.Incognito = privacy.RunsPrivately()
	t, err := terminals.Create(described, spawn)
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out := relay{failed: stop}
	if shown {
		t.Watch(terminal.Watcher{Raw: out.add, Pace: out.flush, Mark: func(terminal.Marked) {}}) // the outer terminal would take them for its own shell's
	} else if !options.json {
		t.Watch(terminal.Watcher{Text: out.add, Pace: out.flush})
	}
	if relayed {
		if saved, err := term.MakeRaw(int(os.Stdin.Fd())); err == nil {
			defer term.Restore(int(os.Stdin.Fd()), saved) //nolint:errcheck // the terminal has gone
		}
	}
	if spawn.Stdin == nil && inForeground(os.Stdin) {
		go passKeys(t)
	}
	t.Local.Start()
	wait(ctx, t)
	if !options.json && t.Status().MidLine {
		out.add([]byte("\n"))
		if relayed {
			out.add([]byte("\r"))
		}
		if shown || isTerminal(os.Stderr) {
			out.flush()
		}
	}
	return t, nil
}

func wait(ctx context.Context, t *core.Terminal) {
	const lastChance = 5 * time.Second // for a program that saves its work on Ctrl-C
	resized, stopped := resizes(), ctx.Done()
	var overdue <-chan time.Time
	for {
		select {
		case <-t.Done():
			return
		case <-resized:
			_ = t.Resize(windowSize()) // it fails only as the terminal closes
		case <-stopped:
			stopped = nil
			if errors.Is(context.Cause(ctx), errHungUp) {
				t.Close()
			} else {
				t.Write([]byte{0x03}) // Ctrl-C; if that cannot be sent, the hang-up follows
				overdue = time.After(timeouts.Limit(lastChance))
			}
		case <-overdue:
			t.Close()
		}
	}
}

func passKeys(t *core.Terminal) {
	keys := make([]byte, 4096)
	for {
		n, err := os.Stdin.Read(keys)
		if t.Write(keys[:n]).Err(context.Background()) != nil || err != nil {
			return
		}
	}
}

func windowSize() (cols, rows int) {
	for _, file := range []*os.File{os.Stdout, os.Stderr} {
		if cols, rows, err := term.GetSize(int(file.Fd())); err == nil && cols > 0 && rows > 0 {
			return cols, rows
		}
	}
	return 120, 30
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
