package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/charmbracelet/x/ansi"
	"github.com/mattn/go-runewidth"
	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/console"
	"github.com/termlsp/termlsp/internal/console/plan"
	"github.com/termlsp/termlsp/internal/console/syntax"
	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/link"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
	"github.com/termlsp/termlsp/internal/sys/tty"
	"github.com/termlsp/termlsp/internal/wrapper/render"
)

// consoleUI shows the console and plans to a person. Results go to standard output, and all else to standard error.
type consoleUI struct {
	json, yes, headless bool

	out, errs printer
	mu        sync.Mutex // keeps anything from being printed across a question
}

// attach gives a command the flags of the UI, and has the UI set up before the command or a subcommand runs.
func (ui *consoleUI) attach(cmd *cobra.Command, jsonUsage string) {
	flags := cmd.PersistentFlags()
	flags.BoolVar(&ui.json, "json", false, jsonUsage)
	flags.BoolVarP(&ui.yes, "yes", "y", false, "say yes to every question; what is blocked stays so")
	flags.BoolVar(&ui.headless, "headless", false, "hide the browser")
	cmd.PersistentPreRun = func(*cobra.Command, []string) {
		ui.out = newPrinter(os.Stdout)
		ui.errs = newPrinter(os.Stderr)
	}
}

// withConsole gives a console to a job, and then ends all that the job has opened.
func (ui *consoleUI) withConsole(ctx context.Context, job func(*console.Console) error) error {
	dir, err := os.Getwd()
	if err != nil {
		return fmt.Errorf("the working directory is gone: %w", err)
	}
	a := app.New(app.Options{
		Role: app.AgentSidecar, Settings: userSettings(),
		Warn:    func(message string) { ui.showError(errors.New(message)) },
		Console: console.Place{Dir: dir, Host: link.Host(), Headless: ui.headless},
	})
	defer a.Links.Flush()
	defer a.Close()
	a.Core.SetRoots([]string{cmp.Or(gitdir.Find(dir).Top, dir)})
	if err := a.Listen(ui.showNote); err != nil {
		ui.showNote("your other terminals cannot be reached: " + err.Error())
	}
	a.Links.Gather(ctx)
	return job(a.Console)
}

// show writes text that may come from a page, a command or a model.
func (ui *consoleUI) show(to printer, c colour, text string) {
	ui.mu.Lock()
	defer ui.mu.Unlock()
	if to.terminal {
		text = buffer.Plain(text)
	}
	to.line("%s", to.paint(c, strings.TrimSuffix(text, "\n")))
}

func (ui *consoleUI) showJSON(v any) { ui.show(ui.out, "", value.JSON(v)) }

func (ui *consoleUI) showNote(note string) {
	if !ui.json {
		ui.show(ui.errs, dim, note)
	}
}

func (ui *consoleUI) showError(err error) {
	ui.show(ui.errs, red, "termlsp: "+err.Error())
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		ui.show(ui.errs, "", pointAt(fault))
	}
}

// pointAt quotes the line of a syntax error, shortened to fit 80 columns, with a caret under the error.
func pointAt(fault *syntax.Error) string {
	const (
		maxBefore = 36 // A long line is cut so that the error is near its middle.
		longLine  = 2 * maxBefore
		maxWidth  = 76
	)
	before, after := fault.Line()
	before = render.Printable(before)
	excess := runewidth.StringWidth(before) - maxBefore
	if excess > 0 && runewidth.StringWidth(before+after) > longLine {
		before = runewidth.TruncateLeft(before, excess, "…")
	}
	column := runewidth.StringWidth(before)
	after = runewidth.Truncate(render.Printable(after), maxWidth-column, "…")
	return "  " + before + after + "\n  " + strings.Repeat(" ", column) + "^"
}

func (ui *consoleUI) showValue(v any) {
	const unlimited = 1 << 16
	width := cmp.Or(stdoutWidth(), unlimited)
	if text := value.Table(v, width, render.Printable); text != "" {
		ui.show(ui.out, "", text)
	} else if ui.out.terminal {
		ui.showNote("(nothing)")
	}
}

func (ui *consoleUI) showProgress(event plan.Event) {
	step := event.Step
	switch {
	case event.Text != "":
		ui.show(ui.errs, "", "["+step.ID+"] "+event.Text)
	case step.Status == plan.Running:
		ui.show(ui.errs, dim, "▸ "+step.ID)
	case step.Status == plan.Succeeded:
		ui.show(ui.errs, green, fmt.Sprintf("✓ %s in %s", step.ID, duration(step.Duration())))
	case step.Status == plan.Failed:
		ui.show(ui.errs, red, fmt.Sprintf("✗ %s: %s", step.ID, step.Error))
	default:
		ui.show(ui.errs, yellow, fmt.Sprintf("- %s: %s", step.ID, step.Status))
	}
}

// confirm shows a question even under --yes, so that what was agreed to can be read.
func (ui *consoleUI) confirm(ctx context.Context, question record.Confirmation) record.Answer {
	ui.mu.Lock()
	defer ui.mu.Unlock()
	p := ui.errs
	if ui.yes && !strings.Contains(question.Line, "\n") {
		p.line("%s", p.paint(dim, render.Printable("yes, by --yes: "+question.Line+" ("+question.Reason+")")))
		return record.Once
	}
	p.line("\n%s", p.paint(bold, render.Printable("Run this? ("+question.Reason+")")))
	for line := range strings.SplitSeq(question.Line, "\n") {
		p.line("%s", strings.TrimRight("  "+render.Printable(line), " "))
	}
	showRisk(p, question)
	fmt.Fprint(p, "[y/N] ")
	if ui.yes {
		p.line("yes, by --yes")
		return record.Once
	}
	answer, err := tty.ReadLine(ctx, os.Stdin)
	answer = strings.ToLower(strings.TrimSpace(answer))
	if errors.Is(err, io.EOF) && answer == "" {
		p.line("no answer; --yes gives one")
		return record.Unanswered
	}
	if err != nil || !isTerminal(os.Stdin) { // No terminal has echoed the answer and its line end.
		p.line("%s", render.Printable(answer))
	}
	return record.AnswerOf(isYes(answer))
}

// showRisk gives a question's level of risk, with the reasons that its text does not give already.
func showRisk(p printer, question record.Confirmation) {
	verdict := question.Assessment
	reasons := slices.DeleteFunc(slices.Clone(verdict.Reasons), func(reason string) bool {
		return strings.Contains(question.Line, "! "+reason)
	})
	text := fmt.Sprintf("%s risk: %s", verdict.Risk, render.Printable(strings.Join(reasons, "; ")))
	shades := map[record.Risk]colour{record.LowRisk: dim, record.MediumRisk: yellow, record.HighRisk: red}
	p.line("%s", p.paint(shades[verdict.Risk], strings.TrimSuffix(text, ": ")))
}

func (ui *consoleUI) caller() console.Caller {
	caller := console.Caller{
		Confirm: ui.confirm, OnNote: ui.showNote, OnError: ui.showError, OnPlan: ui.showProgress, Copy: ui.copyText,
	}
	if !ui.json {
		caller.OnValue = ui.showValue
		caller.OnText = func(text string) { ui.show(ui.out, "", text) }
	}
	return caller
}

// copyText asks the terminal, if there is one, to put a text on the clipboard.
func (ui *consoleUI) copyText(text string) bool {
	if ui.errs.terminal {
		fmt.Fprint(ui.errs, ansi.SetSystemClipboard(text))
	}
	return ui.errs.terminal
}
