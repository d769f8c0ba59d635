package main

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/reeflective/readline"
	"github.com/reeflective/readline/inputrc"
	"golang.org/x/term"

	"github.com/termlsp/termlsp/internal/console"
	"github.com/termlsp/termlsp/internal/console/syntax"
	"github.com/termlsp/termlsp/internal/logfile"
	"github.com/termlsp/termlsp/internal/value"
	"github.com/termlsp/termlsp/internal/xdg"
)

// converse is the console at a prompt. Ctrl-C ends a statement, not the console.
func (d *desk) converse() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGPIPE)
	if modes, err := term.GetState(int(os.Stdin.Fd())); err == nil { // for a signal that comes at the prompt
		defer func() { _ = term.Restore(int(os.Stdin.Fd()), modes) }()
	}
	return d.work(ctx, func(c *console.Console) error {
		editor := d.lineEditor(ctx, c)
		d.showNote("help lists the language; Tab completes, Ctrl-R searches, Ctrl-D leaves")
		for {
			line, err := readLine(ctx, editor)
			switch word := strings.TrimSpace(line); {
			case errors.Is(err, readline.ErrInterrupt):
			case errors.Is(err, io.EOF), err == nil && (word == "exit" || word == "quit"):
				return nil
			case err != nil:
				return errors.Join(statusOf(ctx, false), err)
			case word != "":
				statement, done := signal.NotifyContext(ctx, os.Interrupt)
				_ = d.evaluate(statement, c, line) // it has shown its errors
				done()
			}
		}
	})
}

func readLine(ctx context.Context, editor *readline.Shell) (string, error) {
	var line string
	read := make(chan error, 1)
	if ctx.Err() == nil {
		go func() {
			var err error
			line, err = editor.Readline()
			read <- err
		}()
	}
	select {
	case err := <-read:
		return line, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (d *desk) lineEditor(ctx context.Context, c *console.Console) *readline.Shell {
	editor := readline.NewShell(inputrc.WithApp("termlsp"))
	editor.Prompt.Primary(func() string { return d.out.paint(cyan, "termlsp") + "> " })
	editor.History.Add("history", d.openRecall(c))
	editor.SyntaxHighlighter = func(line []rune) string { return highlighted(d.out, string(line)) }
	editor.AcceptMultiline = func(line []rune) bool {
		tokens := syntax.Scan(string(line))
		return len(tokens) == 0 || !slices.Contains([]syntax.Kind{syntax.Pipe, syntax.And}, tokens[len(tokens)-1].Kind)
	}
	editor.Completer = func(line []rune, cursor int) readline.Completions {
		typed, found := c.Complete(ctx, string(line[:cursor]))
		var pairs []string
		for _, completion := range found {
			pairs = append(pairs, completion.Text, completion.Help)
		}
		completions := readline.CompleteValuesDescribed(pairs...)
		completions.PREFIX = typed
		return completions
	}
	return editor
}

func highlighted(p printer, line string) string {
	var text strings.Builder
	at, before := 0, syntax.Token{Kind: syntax.End}
	for _, token := range syntax.Scan(line) {
		c := map[syntax.Kind]colour{syntax.String: green, syntax.Broken: yellow, syntax.Target: blue, syntax.Variable: yellow, syntax.Comment: dim}[token.Kind]
		starts := before.Kind == syntax.End || before.Kind == syntax.And || before.Kind == syntax.Pipe || before.Text == "="
		if token.Kind == syntax.Word && starts && console.IsWord(token.Text, before.Kind == syntax.Pipe) {
			c = bold
		}
		text.WriteString(line[at:token.Start] + p.paint(c, line[token.Start:token.End]))
		at, before = token.End, token
	}
	return text.String() + line[at:]
}

// recall is the line editor's history. Its file has one JSON string on each line.
type recall struct {
	lines []string
	keep  func(line string)
}

func (d *desk) openRecall(c *console.Console) *recall {
	path := filepath.Join(xdg.StateDir(), "console-history")
	r := &recall{keep: func(line string) {
		settings := d.settings.For(c.Dir()).History
		typesPassword := strings.Contains(line, "type") && strings.Contains(strings.ToLower(line), "pass")
		if filepath.IsAbs(path) && settings.Enabled && !settings.Excludes(c.Dir(), line) && !strings.HasPrefix(line, " ") && !typesPassword {
			_, _ = logfile.Appender(path).Write([]byte(value.JSON(c.Redactor()(line)) + "\n")) // a full disk stops no statement
		}
	}}
	for _, name := range []string{path + ".1", path} {
		stored, _ := os.ReadFile(name) // there may be none yet
		for encoded := range strings.Lines(string(stored)) {
			if line := ""; json.Unmarshal([]byte(encoded), &line) == nil {
				r.lines = append(r.lines, line)
			}
		}
	}
	return r
}

func (r *recall) Write(line string) (int, error) {
	r.lines = append(r.lines, line)
	r.keep(line)
	return len(r.lines), nil
}

func (r *recall) GetLine(at int) (string, error) {
	if at < 0 || at >= len(r.lines) {
		return "", io.EOF
	}
	return r.lines[at], nil
}

func (r *recall) Len() int  { return len(r.lines) }
func (r *recall) Dump() any { return r.lines }
