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

// verb starts a statement. It has either a whole, or a function for each kind of target that it takes.
type verb struct {
	word
	whole      func(call) (any, error)
	onTerminal func(call) (any, error)
	onTab      func(call) (any, error)
	permission browser.Permission
	quiet      bool // alone, it has said all as it ran
	single     bool // it gives one value for each target, not a list
}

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
	selector *syntax.Selector
	args     []argument
	alone    bool // no stage or variable takes its value
	several  bool // there are other targets
}

// arg is "" if it was left out.
func (c call) arg(i int) argument {
	if i < len(c.args) {
		return c.args[i]
	}
	return argument{}
}

func verbs() []verb {
	const read, change = browser.Read, browser.Change
	return []verb{
		{word: word{"open", `NAME | "URL"`, "open a terminal, or a tab once its page has loaded", 1, 1, forAgent}, whole: open, quiet: true},
		{word: word{"list", "", "the terminals and tabs", 0, 0, forAgent}, onTerminal: describe, onTab: describe},
		{word: word{"close", "", "close a terminal or a tab", 0, 0, forAgent}, onTerminal: closeTerminal, onTab: closeTab, quiet: true},
		{word: word{"errors", "", "the errors of a terminal's last command, or of a page", 0, 0, forAgent}, onTerminal: terminalErrors, onTab: tabErrors, permission: read},
		{word: word{"output", "", "what that command printed, or the page logged", 0, 0, forAgent}, onTerminal: terminalOutput, onTab: tabOutput, permission: read, single: true},
		{
			word:       word{"wait", `["TEXT" | /REGEX/ | "SELECTOR"] [10s]`, "wait for a command's end or output, a page or an element, or a time", 0, 2, forAgent},
			onTerminal: awaitTerminal, onTab: awaitTab, permission: read, quiet: true,
		},
		{word: word{"run", `"COMMAND"`, "run it to its end; gives output, exitCode and more", 1, 1, forPlan}, onTerminal: run, quiet: true},
		{word: word{"send", `"TEXT" | ctrl-c`, "start a command without waiting, or type into one", 1, 1, forPlan}, onTerminal: send, quiet: true},
		{word: word{"navigate", `["URL"]`, "load an address or a /path, or reload", 0, 1, forAgent}, onTab: navigate, permission: change, quiet: true, single: true},
		{word: word{"extract", `"SELECTOR" | links | titles`, "the texts of elements, the links, or the page's title", 1, 1, forAgent}, onTab: extract, permission: read},
		{word: word{"query", `"SELECTOR"`, "elements, with text and attributes", 1, 1, forAgent}, onTab: query, permission: read},
		{word: word{"click", `"SELECTOR"`, "click the first that is visible", 1, 1, forAgent}, onTab: click, permission: change, quiet: true},
		{word: word{"type", `"SELECTOR" "TEXT" [enter]`, "fill in a field", 2, 3, forAgent}, onTab: fill, permission: change, quiet: true},
		{word: word{"scroll", `["SELECTOR" | top | bottom | up | PIXELS]`, "scroll; by default a screen down", 0, 1, forAgent}, onTab: scroll, permission: change, quiet: true},
		{word: word{"eval", `"SCRIPT"`, "run JavaScript in the page", 1, 1, forAgent}, onTab: eval, permission: browser.Script, single: true},
		{word: word{"summary", "", "the page in under 2,000 tokens", 0, 0, forAgent}, onTab: plainly(browser.Page.Summary), permission: read, single: true},
		{word: word{"dom", "", "the page's HTML", 0, 0, forAgent}, onTab: plainly(browser.Page.DOM), permission: read, single: true},
		{word: word{"styles", `"SELECTOR" [PROPERTY…]`, "computed styles", 1, many, forAgent}, onTab: styles, permission: read},
		{word: word{"storage", "", "local and session storage", 0, 0, forAgent}, onTab: plainly(browser.Page.Storage), permission: browser.Storage},
		{word: word{"cookies", "", "the page's cookies", 0, 0, forPerson}, onTab: plainly(browser.Page.Cookies), permission: browser.Cookies},
		{word: word{"requests", "", "the page's requests", 0, 0, forAgent}, onTab: plainly(browser.Page.Requests), permission: read},
		{word: word{"block", `"PATTERN"`, "fail the requests whose address holds it; * is any text", 1, 1, forAgent}, onTab: intercept, permission: browser.Intercept, quiet: true},
		{word: word{"stub", `"PATTERN" "BODY" [STATUS]`, "answer them", 2, 3, forAgent}, onTab: intercept, permission: browser.Intercept, quiet: true},
		{word: word{"unblock", "", "end both", 0, 0, forAgent}, onTab: release, permission: read, quiet: true},
		{word: word{"changes", "[10s]", "the DOM's changes since the last call, and for a time", 0, 1, forAgent}, onTab: changes, permission: read, quiet: true},
		{word: word{"timings", "", "how long the page took to load", 0, 0, forAgent}, onTab: plainly(browser.Page.Timings), permission: read, single: true},
		{word: word{"screenshot", "FILE.png", "save what is visible", 1, 1, forAgent}, onTab: screenshot, permission: read, quiet: true},
		{word: word{"plan", `"REQUEST"`, "have the model write a plan, and run it once approved", 1, 1, forPerson}, whole: planned, quiet: true},
		{word: word{"help", "", "this list", 0, 0, forPerson}, whole: func(call) (any, error) { return Help(), nil }},
	}
}

// unsuccessful is a command's failure, which is a value and no error.
type unsuccessful struct{ error }

func (e *evaluation) verb(v verb, selector *syntax.Selector, c call) (any, error) {
	if pause, ok := c.arg(0).duration(); v.name == "wait" && ok && len(c.args) == 1 && selector == nil {
		return nil, sleep(e.ctx, pause)
	} else if v.whole != nil {
		return v.whole(c)
	}
	kinds := v.kinds(e.mode())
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
	values, faults := make([]any, len(targets)), make([]error, len(targets))
	var working sync.WaitGroup
	for i, t := range targets {
		working.Go(func() {
			c := c
			c.target, c.selector, c.several, faults[i] = t, selector, len(targets) > 1, errors.New("termlsp failed; its log says why")
			act := map[kind]func(call) (any, error){terminals: v.onTerminal, tabs: v.onTab}[t.kind]
			e.visited(t)
			panics.Recover(func() { values[i], faults[i] = act(c) })
			e.visited(t)
		})
	}
	working.Wait()
	return e.join(v, selector, targets, values, faults)
}

// join makes one value of the targets'. It fails only if all of them have.
func (e *evaluation) join(v verb, selector *syntax.Selector, targets []target, values []any, faults []error) (any, error) {
	joined := []any{}
	var failures []error
	for i, fault := range faults {
		if fault != nil {
			fault = fmt.Errorf("%s: %w", targets[i].label(), fault)
		}
		if _, isValue := errors.AsType[unsuccessful](fault); isValue {
			e.unsuccessful = fault
		} else if fault != nil {
			failures = append(failures, fault)
		}
		if v.single && faults[i] == nil {
			joined = append(joined, values[i])
		} else if !v.single {
			joined = append(joined, value.List(values[i])...)
		}
	}
	var err error
	if len(failures) > 0 && len(failures) == len(targets) {
		failures, err = failures[:len(failures)-1], failures[len(failures)-1]
	}
	for _, failure := range failures {
		if e.ctx.Err() == nil {
			e.fail(failure)
		}
	}
	one := selector == nil || selector.Group == "active" || selector.Index != nil || selector.Name != ""
	switch {
	case err != nil && len(joined) == 0:
		return nil, err
	case v.single && one && len(targets) == 1:
		return joined[0], nil
	}
	return joined, err
}

func (e *evaluation) visited(t target) {
	if t.kind == tabs && t.page.IsSensitive() {
		e.telling.Lock()
		defer e.telling.Unlock()
		e.private = true
	}
}

func (e *evaluation) mode() mode {
	if e.caller.Agent {
		return forAgent
	}
	return forPerson
}

func describe(c call) (any, error) { return c.row(), nil }

// isAddress tells open's two arguments apart.
func isAddress(arg argument) bool {
	return strings.Contains(arg.text, ":") || arg.text == "localhost" || !arg.bare && strings.Contains(arg.text, ".") && !strings.Contains(arg.text, " ")
}

func open(c call) (any, error) {
	opener, kind := c.openTerminal, terminals
	if isAddress(c.args[0]) || c.caller.Agent {
		opener, kind = c.openTab, tabs
	}
	opened, err := opener(c.args[0].text)
	if err != nil {
		c.unopened |= kind
		return nil, err
	}
	all := c.known(c.ctx, opened.kind, c.confirm)
	if at := slices.IndexFunc(all, func(t target) bool { return t.id == opened.id }); at >= 0 {
		opened = all[at]
	}
	c.use(opened)
	c.visited(opened)
	row := opened.row()
	c.note("%s %s  %s", row[0].Value, opened.name, opened.place)
	return row, nil
}
