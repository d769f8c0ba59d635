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
	"golang.org/x/term"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/config"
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

// desk is where a person meets the console and plans: results go to standard output, and all else to standard error.
type desk struct {
	json, yes, headless bool
	wanted              plan.Status // what counts as a plan's success, if not Succeeded

	settings  *config.Store
	out, errs printer
	mu        sync.Mutex // so that nothing is printed across a question
}

func (d *desk) addFlags(cmd *cobra.Command, json string) {
	flags := cmd.PersistentFlags()
	flags.BoolVar(&d.json, "json", false, json)
	flags.BoolVarP(&d.yes, "yes", "y", false, "say yes to every question; what is blocked stays so")
	flags.BoolVar(&d.headless, "headless", false, "hide the browser")
}

// work gives a console to a job, and then ends all that it has opened.
func (d *desk) work(ctx context.Context, job func(*console.Console) error) error {
	dir, err := os.Getwd()
	if err != nil {
		return fmt.Errorf("the working directory is gone: %w", err)
	}
	d.settings, d.out, d.errs = userSettings(), newPrinter(os.Stdout), newPrinter(os.Stderr)
	a := app.New(app.Options{
		Role: app.AgentSidecar, Settings: d.settings,
		Warn:    func(message string) { d.showError(errors.New(message)) },
		Console: console.Place{Dir: dir, Host: link.Host(), Headless: d.headless},
	})
	defer a.Links.Flush()
	defer a.Close()
	a.Core.SetRoots([]string{cmp.Or(gitdir.Find(dir).Top, dir)})
	if err := a.Links.Listen(d.showNote); err != nil {
		d.showNote("your other terminals cannot be reached: " + err.Error())
	}
	a.Links.Gather(ctx)
	return job(a.Console)
}

// show writes text that may come from a page, a command or a model.
func (d *desk) show(to printer, c colour, text string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if to.terminal {
		text = buffer.Plain(text)
	}
	to.line("%s", to.paint(c, strings.TrimSuffix(text, "\n")))
}

func (d *desk) showNote(note string) {
	if !d.json {
		d.show(d.errs, dim, note)
	}
}

func (d *desk) showError(err error) {
	d.show(d.errs, red, "termlsp: "+err.Error())
	if fault, ok := errors.AsType[*syntax.Error](err); ok {
		const around = 36
		before, after := fault.Line()
		before = render.Printable(before)
		if excess := runewidth.StringWidth(before) - around; excess > 0 && runewidth.StringWidth(before+after) > 2*around {
			before = runewidth.TruncateLeft(before, excess, "…")
		}
		after = runewidth.Truncate(render.Printable(after), 2*around-runewidth.StringWidth(before)+4, "…")
		d.show(d.errs, "", "  "+before+after+"\n  "+strings.Repeat(" ", runewidth.StringWidth(before))+"^")
	}
}

func (d *desk) showValue(v any) {
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || width == 0 {
		width = 1 << 16
	}
	if text := value.Table(v, width, render.Printable); text != "" {
		d.show(d.out, "", text)
	} else if d.out.terminal {
		d.showNote("(nothing)")
	}
}

func (d *desk) showProgress(event plan.Event) {
	step := event.Step
	switch {
	case event.Text != "":
		d.show(d.errs, "", "["+step.ID+"] "+event.Text)
	case step.Status == plan.Running:
		d.show(d.errs, dim, "▸ "+step.ID)
	case step.Status == plan.Succeeded:
		d.show(d.errs, green, fmt.Sprintf("✓ %s in %s", step.ID, duration(step.Duration())))
	case step.Status == plan.Failed:
		d.show(d.errs, red, fmt.Sprintf("✗ %s: %s", step.ID, step.Error))
	default:
		d.show(d.errs, yellow, fmt.Sprintf("- %s: %s", step.ID, step.Status))
	}
}

// confirm shows a question even under --yes, so that what was agreed to can be read.
func (d *desk) confirm(ctx context.Context, question record.Confirmation) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	p, verdict := d.errs, question.Assessment
	if d.yes && !strings.Contains(question.Line, "\n") {
		p.line("%s", p.paint(dim, render.Printable("yes, by --yes: "+question.Line+" ("+question.Reason+")")))
		return true
	}
	p.line("\n%s", p.paint(bold, render.Printable("Run this? ("+question.Reason+")")))
	for line := range strings.SplitSeq(question.Line, "\n") {
		p.line("%s", strings.TrimRight("  "+render.Printable(line), " "))
	}
	unsaid := slices.DeleteFunc(slices.Clone(verdict.Reasons), func(reason string) bool { return strings.Contains(question.Line, "! "+reason) })
	risk := strings.TrimSuffix(fmt.Sprintf("%s risk: %s", verdict.Risk, render.Printable(strings.Join(unsaid, "; "))), ": ")
	p.line("%s", p.paint(map[record.Risk]colour{record.LowRisk: dim, record.MediumRisk: yellow, record.HighRisk: red}[verdict.Risk], risk))
	if fmt.Fprint(p, "[y/N] "); d.yes {
		p.line("yes, by --yes")
		return true
	}
	answer, err := tty.ReadLine(ctx, os.Stdin)
	if answer = strings.ToLower(strings.TrimSpace(answer)); errors.Is(err, io.EOF) && answer == "" {
		p.line("no answer; --yes gives one")
	} else if err != nil || !isTerminal(os.Stdin) {
		p.line("%s", render.Printable(answer))
	}
	return answer == "y" || answer == "yes"
}

func (d *desk) caller() console.Caller {
	caller := console.Caller{Confirm: d.confirm, OnNote: d.showNote, OnError: d.showError, OnPlan: d.showProgress}
	if !d.json {
		caller.OnValue, caller.OnText = d.showValue, func(text string) { d.show(d.out, "", text) }
	}
	caller.Copy = func(text string) bool {
		if d.errs.terminal {
			fmt.Fprint(d.errs, ansi.SetSystemClipboard(text))
		}
		return d.errs.terminal
	}
	return caller
}
