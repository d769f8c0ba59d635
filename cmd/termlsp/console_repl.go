package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/nyaosorg/go-readline-ny"
	"github.com/nyaosorg/go-readline-ny/keys"

	"github.com/termlsp/termlsp/internal/console"
	"github.com/termlsp/termlsp/internal/console/syntax"
	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/sys/files"
	"github.com/termlsp/termlsp/internal/sys/tty"
	"github.com/termlsp/termlsp/internal/sys/xdg"
	"github.com/termlsp/termlsp/internal/wrapper/render"
)

// converse is the console at a prompt. Ctrl-C ends a statement, not the console.
func (d *desk) converse() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGPIPE)
	return d.work(ctx, func(c *console.Console) error {
		past := d.openRecall(c)
		editor := d.lineEditor(ctx, c, past)
		d.showNote("help lists the language; Tab completes, Ctrl-R searches, Ctrl-D leaves")
		for ctx.Err() == nil {
			line, err := d.readStatement(ctx, editor)
			switch word := strings.TrimSpace(line); {
			case errors.Is(err, readline.CtrlC), ctx.Err() != nil:
			case errors.Is(err, io.EOF), word == "exit", word == "quit":
				return nil
			case err != nil:
				return err
			case word != "":
				statement, done := signal.NotifyContext(ctx, os.Interrupt)
				_ = d.evaluate(statement, c, line) // it has shown its errors
				done()
				past.add(line) // now that any password in it is known
			}
		}
		return exitStatus(interrupted)
	})
}

// readStatement reads on while the line ends in | or &&.
func (d *desk) readStatement(ctx context.Context, editor *readline.Editor) (whole string, _ error) {
	for prompt := "termlsp"; ; prompt, whole = "      …", whole+" " {
		editor.PromptWriter = func(w io.Writer) (int, error) { return io.WriteString(w, d.errs.paint(cyan, prompt)+"> ") }
		line, err := editor.ReadLine(ctx)
		whole += line
		if tokens := syntax.Scan(whole); err != nil || len(tokens) == 0 || !joins(tokens[len(tokens)-1]) {
			return whole, err
		}
	}
}

func joins(token syntax.Token) bool { return token.Kind == syntax.Pipe || token.Kind == syntax.And }

func (d *desk) lineEditor(ctx context.Context, c *console.Console, past *recall) *readline.Editor {
	editor := &readline.Editor{
		Tty: tty.NewKeyboard(ctx), Writer: os.Stderr, History: past,
		LineFeedWriter: func(_ readline.Result, w io.Writer) (int, error) { return io.WriteString(w, "\r\n") },
	}
	editor.BindKey(keys.CtrlI, readline.AnonymousCommand(func(ctx context.Context, line *readline.Buffer) readline.Result {
		complete(ctx, c, line)
		return readline.CONTINUE
	}))
	if d.errs.coloured {
		editor.ResetColor, editor.DefaultColor = "\x1b[0m", "\x1b[0m"
		for kind, c := range map[syntax.Kind]colour{syntax.Word: bold, syntax.String: green, syntax.Broken: green, syntax.Target: blue, syntax.Variable: yellow, syntax.Comment: dim} {
			editor.Highlight = append(editor.Highlight, readline.Highlight{Pattern: tokensOf(kind), Sequence: "\x1b[0;" + string(c) + "m"})
		}
	}
	return editor
}

// complete types as much as is certain, or else lists the choices.
func complete(ctx context.Context, c *console.Console, line *readline.Buffer) {
	typed, found := c.Complete(ctx, line.SubString(0, line.Cursor))
	if len(found) == 0 {
		return
	}
	certain, width := found[0].Text+" ", 0
	for _, choice := range found {
		for width = max(width, len(choice.Text)); !strings.HasPrefix(choice.Text+" ", certain); {
			certain = certain[:len(certain)-1]
		}
	}
	if certain = strings.ToValidUTF8(certain, ""); len(certain) > len(typed) {
		line.InsertAndRepaint(certain[len(typed):])
		return
	}
	for _, choice := range found {
		fmt.Fprintf(line.Out, "\r\n  %-*s  %s", width, render.Printable(choice.Text), render.Printable(choice.Help))
	}
	fmt.Fprint(line.Out, "\r\n")
	line.RepaintAll()
}

// tokensOf finds a kind of token for the editor to colour. Of words it finds the verbs and stages.
type tokensOf syntax.Kind

func (kind tokensOf) FindAllStringIndex(line string, _ int) (spans [][]int) {
	before := syntax.Token{Kind: syntax.End}
	for _, token := range syntax.Scan(line) {
		starts := before.Kind == syntax.End || joins(before) || before.Text == "="
		if token.Kind == syntax.Kind(kind) && (token.Kind != syntax.Word || starts && console.IsWord(token.Text, before.Kind == syntax.Pipe)) {
			spans = append(spans, []int{token.Start, token.End})
		}
		before = token
	}
	return spans
}

// recall is the line editor's history. Its file has one JSON string on each line.
type recall struct {
	lines []string
	keep  func(line string)
}

func (d *desk) openRecall(c *console.Console) *recall {
	path := filepath.Join(xdg.StateDir(), "console-history")
	r := &recall{keep: func(line string) {
		typesPassword := strings.Contains(line, "type") && strings.Contains(strings.ToLower(line), "pass")
		if filepath.IsAbs(path) && c.MayStore(line, c.Dir()) && !typesPassword {
			_, _ = files.Log(path).Write([]byte(value.JSON(c.Redactor()(line)) + "\n")) // a full disk stops no statement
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

func (r *recall) add(line string) {
	if len(r.lines) == 0 || r.lines[len(r.lines)-1] != line {
		r.lines = append(r.lines, line)
		r.keep(line)
	}
}

func (r *recall) Len() int        { return len(r.lines) }
func (r *recall) At(i int) string { return r.lines[i] }
