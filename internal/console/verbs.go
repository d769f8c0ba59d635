package console

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/console/browser"
	"github.com/termlsp/termlsp/internal/console/syntax"
	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/sys/panics"
)

// verb starts a statement. It has either a function that takes no target, or one for each kind that it acts on.
type verb struct {
	word
	noTarget   func(call) (any, error)
	onTerminal func(call) (any, error)
	onTab      func(call) (any, error)
	permission browser.Permission // what it needs of a tab, for the assessment of a plan
	quiet      bool               // Its value is not shown when it stands alone, since it has reported as it ran.
	single     bool               // It gives one value for each target, not a list.
}

// kinds returns the kinds of target that the verb acts on in a mode.
func (v verb) kinds(mode mode) (kinds kind) {
	if v.onTerminal != nil && mode != forAgent {
		kinds |= terminals
	}
	if v.onTab != nil {
		kinds |= tabs
	}
	return kinds
}

// call is a verb at work, on one target if it takes any.
type call struct {
	*evaluation
	target
	args    arguments
	alone   bool // No stage or variable takes its value.
	several bool // There are other targets.
}

// verbs lists the verbs in the order of the help. A word is a name, its arguments, its help, the least and the
// most arguments that it takes, and the last mode that may use it.
func verbs() []verb {
	const read, change = browser.Read, browser.Change
	return []verb{
		{word: word{"open", `NAME | "URL"`, "open a terminal, or a tab once its page has loaded", 1, 1, forAgent},
			noTarget: open, quiet: true},
		{word: word{"list", "", "the terminals and tabs", 0, 0, forAgent},
			onTerminal: listRow, onTab: listRow},
		{word: word{"close", "", "close a terminal or a tab", 0, 0, forAgent},
			onTerminal: closeTerminal, onTab: closeTab, quiet: true},
		{word: word{"errors", "", "the errors of a terminal's last command, or of a page", 0, 0, forAgent},
			onTerminal: terminalErrors, onTab: tabErrors, permission: read},
		{word: word{"output", "", "what that command printed, or the page logged", 0, 0, forAgent},
			onTerminal: terminalOutput, onTab: tabOutput, permission: read, single: true},
		{word: word{"wait", `["TEXT" | /REGEX/ | "SELECTOR"] [10s]`,
			"wait for a command's end or output, a page or an element, or a time", 0, 2, forAgent},
			onTerminal: awaitTerminal, onTab: awaitTab, permission: read, quiet: true},
		{word: word{"run", `"COMMAND"`, "run it to its end; gives output, exitCode and more", 1, 1, forPlan},
			onTerminal: run, quiet: true},
		{word: word{"send", `"TEXT" | ctrl-c`, "start a command without waiting, or type into one", 1, 1, forPlan},
			onTerminal: send, quiet: true},
		{word: word{"navigate", `["URL"]`, "load an address or a /path, or reload", 0, 1, forAgent},
			onTab: navigate, permission: change, quiet: true, single: true},
		{word: word{"extract", `"SELECTOR" | links | titles`,
			"the texts of elements, the links, or the page's title", 1, 1, forAgent},
			onTab: extract, permission: read},
		{word: word{"query", `"SELECTOR"`, "elements, with text and attributes", 1, 1, forAgent},
			onTab: query, permission: read},
		{word: word{"click", `"SELECTOR"`, "click an element", 1, 1, forAgent},
			onTab: click, permission: change, quiet: true},
		{word: word{"type", `"SELECTOR" "TEXT" [enter]`, "fill in a field", 2, 3, forAgent},
			onTab: typeText, permission: change, quiet: true},
		{word: word{"scroll", `["SELECTOR" | top | bottom | up | PIXELS]`,
			"scroll; by default a screen down", 0, 1, forAgent},
			onTab: scroll, permission: change, quiet: true},
		{word: word{"eval", `"SCRIPT"`, "run JavaScript in the page", 1, 1, forAgent},
			onTab: eval, permission: browser.Script, single: true},
		{word: word{"summary", "", "the page in under 2,000 tokens", 0, 0, forAgent},
			onTab: pageVerb(browser.Page.Summary), permission: read, single: true},
		{word: word{"dom", "", "the page's HTML", 0, 0, forAgent},
			onTab: pageVerb(browser.Page.DOM), permission: read, single: true},
		{word: word{"styles", `"SELECTOR" [PROPERTY…]`, "computed styles", 1, anyNumber, forAgent},
			onTab: styles, permission: read},
		{word: word{"storage", "", "local and session storage", 0, 0, forAgent},
			onTab: pageVerb(browser.Page.Storage), permission: browser.Storage},
		{word: word{"cookies", "", "the page's cookies", 0, 0, forPerson},
			onTab: pageVerb(browser.Page.Cookies), permission: browser.Cookies},
		{word: word{"requests", "", "the page's requests", 0, 0, forAgent},
			onTab: pageVerb(browser.Page.Requests), permission: read},
		{word: word{"block", `"PATTERN"`, "fail the requests whose address holds it; * is any text", 1, 1, forAgent},
			onTab: intercept, permission: browser.Intercept, quiet: true},
		{word: word{"stub", `"PATTERN" "BODY" [STATUS]`, "answer them", 2, 3, forAgent},
			onTab: intercept, permission: browser.Intercept, quiet: true},
		{word: word{"unblock", "", "end both", 0, 0, forAgent},
			onTab: unblock, permission: read, quiet: true},
		{word: word{"changes", "[10s]", "the DOM's changes since the last call, and for a time", 0, 1, forAgent},
			onTab: changes, permission: read, quiet: true},
		{word: word{"timings", "", "how long the page took to load", 0, 0, forAgent},
			onTab: pageVerb(browser.Page.Timings), permission: read, single: true},
		{word: word{"screenshot", "[FILE.png]", "a picture of what is visible", 0, 1, forAgent},
			onTab: screenshot, permission: read, quiet: true},
		{word: word{"plan", `"REQUEST"`, "have the model write a plan, and run it once approved", 1, 1, forPerson},
			noTarget: planVerb, quiet: true},
		{word: word{"help", "", "this list", 0, 0, forPerson},
			noTarget: help},
	}
}

// unsuccessful wraps the failure of a command. That stops a chain of &&, but is no error of the script.
type unsuccessful struct{ error }

// targetResult is what a verb has made of one target.
type targetResult struct {
	target target
	value  any
	err    error
}

// runVerb runs a verb on all its targets at once.
func (e *evaluation) runVerb(v verb, selector *syntax.Selector, c call) (any, error) {
	if pause, ok := c.args.at(0).duration(); v.name == "wait" && ok && len(c.args) == 1 && selector == nil {
		return nil, sleep(e.ctx, pause)
	}
	if v.noTarget != nil {
		return v.noTarget(c)
	}
	kinds := v.kinds(e.caller.mode())
	var targets []target
	var err error
	if v.name == "list" && selector == nil {
		targets, err = e.list(e.ctx, kinds, e.confirm, browser.AskAgain)
	} else {
		targets, err = e.resolve(selector, kinds)
	}
	if err != nil {
		return nil, err
	}
	c.several = len(targets) > 1
	results := make([]targetResult, len(targets))
	var working sync.WaitGroup
	for i, t := range targets {
		working.Go(func() { results[i] = c.runOn(t, v) })
	}
	working.Wait()
	return e.joinResults(v, selector, results)
}

// runOn runs a verb on one target, and turns a panic into that target's error.
func (c call) runOn(t target, v verb) targetResult {
	c.target = t
	act := v.onTerminal
	if t.kind == tabs {
		act = v.onTab
	}
	result := targetResult{target: t}
	result.err = panics.AsError(func() (err error) {
		c.noteIfSensitive(t)
		defer c.noteIfSensitive(t) // The verb may take the tab to another origin.
		result.value, err = act(c)
		return err
	})
	return result
}

// joinResults makes one value of those of the targets. It reports each failure, but fails itself only if all have.
func (e *evaluation) joinResults(v verb, selector *syntax.Selector, results []targetResult) (any, error) {
	joined := []any{}
	var failures []error
	for _, result := range results {
		if result.err != nil {
			labelled := fmt.Errorf("%s: %w", result.target.label(), result.err)
			if _, isCommands := errors.AsType[unsuccessful](result.err); isCommands {
				e.unsuccessful = labelled
			} else {
				failures = append(failures, labelled)
			}
		}
		if !v.single {
			joined = append(joined, value.List(result.value)...)
		} else if result.err == nil {
			joined = append(joined, result.value)
		}
	}
	var err error
	if len(failures) > 0 && len(failures) == len(results) {
		err = failures[len(failures)-1]
		failures = failures[:len(failures)-1]
	}
	for _, failure := range failures {
		if e.ctx.Err() == nil {
			e.fail(failure)
		}
	}
	meansOne := selector == nil || selector.Group == "active" || selector.Index != nil || selector.Name != ""
	switch {
	case err != nil && len(joined) == 0:
		return nil, err
	case v.single && meansOne && len(results) == 1:
		return joined[0], nil
	}
	return joined, err
}

// noteIfSensitive makes the script private if a tab is at a sensitive origin.
func (e *evaluation) noteIfSensitive(t target) {
	if t.kind == tabs && t.page.IsSensitive() {
		e.set(&e.private)
	}
}

func listRow(c call) (any, error) { return c.row(), nil }

// isAddress reports whether the argument of open is the address of a page, and not the name of a terminal.
func isAddress(arg argument) bool {
	isQuotedHost := !arg.bare && strings.Contains(arg.text, ".") && !strings.Contains(arg.text, " ")
	return strings.Contains(arg.text, ":") || arg.text == "localhost" || isQuotedHost
}

func open(c call) (_ any, err error) {
	var opened target
	kind := terminals
	if isAddress(c.args[0]) || c.caller.Agent {
		kind = tabs
		opened, err = c.openTab(c.args[0].text)
	} else {
		opened, err = c.openTerminal(c.args[0].text, c.dir)
	}
	if err != nil {
		c.failedOpens |= kind
		return nil, err
	}
	all := c.known(c.ctx, kind, c.confirm) // Only a listed target has its index and its title.
	if at := slices.IndexFunc(all, opened.is); at >= 0 {
		opened = all[at]
	}
	c.use(opened)
	c.noteIfSensitive(opened)
	c.note("%s %s  %s", opened.selector(), opened.name, opened.location)
	return opened.row(), nil
}
