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

// repl is the console at a prompt. Ctrl-C ends a statement, not the console.
func (ui *consoleUI) repl() error {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	signal.Notify(make(chan os.Signal, 1), os.Interrupt, syscall.SIGPIPE)
	return ui.withConsole(ctx, func(c *console.Console) error {
		history := loadLineHistory(c)
		editor := ui.lineEditor(ctx, c, history)
		ui.showNote("help lists the language; Tab completes, Ctrl-R searches, Ctrl-D leaves")
		for ctx.Err() == nil {
			line, err := ui.readStatement(ctx, editor)
			switch word := strings.TrimSpace(line); {
			case errors.Is(err, readline.CtrlC), ctx.Err() != nil:
			case errors.Is(err, io.EOF), word == "exit", word == "quit":
				return nil
			case err != nil:
				return err
			case word != "":
				untilCtrlC, done := signal.NotifyContext(ctx, os.Interrupt)
				_ = ui.evaluate(untilCtrlC, c, line) // It has shown its errors.
				done()
				history.add(line) // This comes last, since running the line may show what in it is secret.
			}
		}
		return exitStatus(interrupted)
	})
}

// readStatement reads on while the line ends in | or &&.
func (ui *consoleUI) readStatement(ctx context.Context, editor *readline.Editor) (statement string, _ error) {
	prompt := "termlsp"
	editor.PromptWriter = func(w io.Writer) (int, error) { return io.WriteString(w, ui.errs.paint(cyan, prompt)+"> ") }
	for {
		line, err := editor.ReadLine(ctx)
		statement += line
		tokens := syntax.Scan(statement)
		if err != nil || len(tokens) == 0 || !isOperator(tokens[len(tokens)-1]) {
			return statement, err
		}
		prompt = "      …"
		statement += " "
	}
}

func isOperator(token syntax.Token) bool {
	return token.Kind == syntax.Pipe || token.Kind == syntax.And
}

func (ui *consoleUI) lineEditor(ctx context.Context, c *console.Console, history *lineHistory) *readline.Editor {
	editor := &readline.Editor{
		Tty: tty.NewKeyboard(ctx), Writer: os.Stderr, History: history,
		LineFeedWriter: func(_ readline.Result, w io.Writer) (int, error) { return io.WriteString(w, "\r\n") },
	}
	onTab := func(ctx context.Context, line *readline.Buffer) readline.Result {
		complete(ctx, c, line)
		return readline.CONTINUE
	}
	editor.BindKey(keys.CtrlI, readline.AnonymousCommand(onTab))
	if !ui.errs.coloured {
		return editor
	}
	editor.ResetColor = resetColour
	editor.DefaultColor = resetColour
	colours := map[syntax.Kind]colour{
		syntax.Word: bold, syntax.String: green, syntax.Broken: green,
		syntax.Target: blue, syntax.Variable: yellow, syntax.Comment: dim,
	}
	for kind, shade := range colours {
		highlight := readline.Highlight{Pattern: tokenFinder(kind), Sequence: "\x1b[0;" + string(shade) + "m"}
		editor.Highlight = append(editor.Highlight, highlight)
	}
	return editor
}

// complete types the start that all the choices have in common, or else lists them.
func complete(ctx context.Context, c *console.Console, line *readline.Buffer) {
	typed, choices := c.Complete(ctx, line.SubString(0, line.Cursor))
	if len(choices) == 0 {
		return
	}
	common := choices[0].Text + " "
	width := 0
	for _, choice := range choices {
		width = max(width, len(choice.Text))
		for !strings.HasPrefix(choice.Text+" ", common) {
			common = common[:len(common)-1]
		}
	}
	common = strings.ToValidUTF8(common, "")
	if len(common) > len(typed) {
		line.InsertAndRepaint(common[len(typed):])
		return
	}
	for _, choice := range choices {
		fmt.Fprintf(line.Out, "\r\n  %-*s  %s", width, render.Printable(choice.Text), render.Printable(choice.Help))
	}
	fmt.Fprint(line.Out, "\r\n")
	line.RepaintAll()
}

// tokenFinder finds a kind of token for the editor to colour. Of words it finds only the verbs and stages.
type tokenFinder syntax.Kind

func (kind tokenFinder) FindAllStringIndex(line string, _ int) (spans [][]int) {
	before := syntax.Token{Kind: syntax.End}
	for _, token := range syntax.Scan(line) {
		if token.Kind == syntax.Kind(kind) && (token.Kind != syntax.Word || console.IsKeyword(token.Text, before)) {
			spans = append(spans, []int{token.Start, token.End})
		}
		before = token
	}
	return spans
}

// lineHistory is the line editor's history. Its file has one JSON string on each line.
type lineHistory struct {
	console *console.Console
	path    string
	lines   []string
}

func loadLineHistory(c *console.Console) *lineHistory {
	h := &lineHistory{console: c, path: filepath.Join(xdg.StateDir(), "console-history")}
	rotated := h.path + ".1"
	for _, path := range []string{rotated, h.path} {
		stored, _ := os.ReadFile(path) // The file may not exist yet.
		for encoded := range strings.Lines(string(stored)) {
			var line string
			if json.Unmarshal([]byte(encoded), &line) == nil {
				h.lines = append(h.lines, line)
			}
		}
	}
	return h
}

func (h *lineHistory) add(line string) {
	if len(h.lines) > 0 && h.lines[len(h.lines)-1] == line {
		return
	}
	h.lines = append(h.lines, line)
	if masked, mayStore := h.console.ForHistory(line); mayStore && filepath.IsAbs(h.path) {
		_, _ = files.Log(h.path).Write([]byte(value.JSON(masked) + "\n")) // A full disk must not stop the console.
	}
}

func (h *lineHistory) Len() int        { return len(h.lines) }
func (h *lineHistory) At(i int) string { return h.lines[i] }
