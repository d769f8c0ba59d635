package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/console/browser"
	"github.com/termlsp/termlsp/internal/console/syntax"
	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/panics"
)

// kind is a set of the kinds of target.
type kind int

const (
	terminals kind = 1 << iota
	tabs
)

func (k kind) String() string {
	return map[kind]string{terminals: "terminal", tabs: "tab", terminals | tabs: "terminal or tab"}[k]
}

// kindsOf returns the kinds that a selector can match.
func kindsOf(selector *syntax.Selector) kind {
	switch selector.Group {
	case "term":
		return terminals
	case "tab":
		return tabs
	}
	return terminals | tabs
}

// target is a terminal or a tab, as it was when it was listed.
type target struct {
	kind     kind
	id       string
	index    int // among those of its kind
	name     string
	location string // a directory or an address
	own      bool   // It is a terminal that the console has opened.
	terminal *core.Terminal
	page     browser.Page
}

func (t target) is(other target) bool { return t.id == other.id }

// isPersons reports whether the target is a terminal that the person works in.
func (t target) isPersons() bool { return t.kind == terminals && !t.own }

func (t target) label() string { return fmt.Sprintf("%.60s", cmp.Or(t.name, t.location)) }

// selector returns how a script names the target by its index.
func (t target) selector() string {
	if t.kind == tabs {
		return fmt.Sprintf("@tab[%d]", t.index)
	}
	return fmt.Sprintf("@term[%d]", t.index)
}

// gone says why the target can no longer be used, or returns nil.
func (t target) gone() error {
	if t.kind == tabs {
		return t.page.Gone()
	}
	if hasExited(t.terminal) {
		return errors.New("the terminal has ended")
	}
	return nil
}

func (t target) row() value.Object {
	state := "open"
	if t.kind == terminals {
		state = string(t.terminal.Info().State)
	}
	return value.Fields(
		"target", t.selector(), "kind", t.kind.String(), "name", t.name, "location", t.location, "state", state)
}

// terminalTargets lists the console's own terminals first, so that their indexes do not depend on what else is
// open, and then the person's.
func (c *Console) terminalTargets() []target {
	c.mu.Lock()
	opened := slices.Clone(c.terminals)
	c.mu.Unlock()
	var own, persons []target
	for _, t := range c.options.Core.Terminals() {
		info := t.Info()
		found := target{kind: terminals, id: info.ID, name: info.Name, location: info.Cwd, terminal: t}
		found.own = slices.Contains(opened, t)
		if found.own {
			own = append(own, found)
		} else if !info.Agent && !t.IsTab() && info.ID != c.options.Host {
			persons = append(persons, found)
		}
	}
	targets := slices.Concat(own, persons)
	for i := range targets {
		targets[i].index = i
	}
	return targets
}

// known lists the targets that need no question to the person.
func (c *Console) known(ctx context.Context, kinds kind, confirm record.Confirmer) []target {
	targets, _ := c.list(ctx, kinds, confirm, browser.DontAsk) // Without a question it does not fail.
	return targets
}

// list returns the terminals, and then the tabs. others says whether to ask for the tabs that others have opened.
func (c *Console) list(
	ctx context.Context, kinds kind, confirm record.Confirmer, others browser.Others,
) (targets []target, err error) {
	if kinds&terminals != 0 {
		targets = c.terminalTargets()
	}
	if kinds&tabs == 0 {
		return targets, nil
	}
	pages, err := c.browser.Pages(ctx, confirm, others)
	described := make([]target, len(pages))
	var describing sync.WaitGroup
	for i, page := range pages {
		described[i] = target{kind: tabs, id: page.ID(), index: i, page: page}
		describing.Go(func() {
			panics.Recover(func() { described[i].location, described[i].name = page.Describe(ctx) })
		})
	}
	describing.Wait()
	return append(targets, described...), err
}

// resolve finds the targets that a selector means. No selector means @active, but then never a person's terminal.
func (e *evaluation) resolve(selector *syntax.Selector, kinds kind) ([]target, error) {
	isWritten := selector != nil
	if !isWritten {
		selector = &syntax.Selector{Token: syntax.Token{Text: "@active"}, Group: "active"}
	}
	kinds &= kindsOf(selector)
	isActive := selector.Group == "active"
	if isActive && e.failedOpens&kinds != 0 {
		return nil, fmt.Errorf("the %s that it was meant for did not open", e.failedOpens&kinds)
	}
	last := e.lastUsed(kinds, isWritten)
	if last != nil && isActive {
		if err := last.gone(); err != nil { // No other target may get what was meant for this one.
			e.forget(*last)
			return nil, fmt.Errorf("%s: %w", last.label(), err)
		}
		kinds = last.kind
	}
	others := browser.DontAsk
	if kinds == tabs && (!isActive || last == nil) {
		others = browser.AskOnce
	}
	all, err := e.list(e.ctx, kinds, e.confirm, others)
	if err != nil {
		return nil, err
	}
	matched := match(selector, all, e.activeID(all, last, isWritten))
	if len(matched) == 0 {
		return nil, fmt.Errorf("%s matches no %s; %s", selector.Text, kinds, noMatchAdvice(all, kinds, last))
	}
	if len(matched) == 1 && (isActive || selector.Group == "term" || selector.Group == "tab") {
		e.use(matched[0])
	}
	return matched, nil
}

// match returns the targets that a selector selects. A whole name beats the names that only contain it.
func match(selector *syntax.Selector, all []target, activeID string) []target {
	var matched, exact []target
	for _, t := range all {
		if !selects(selector, t, activeID) {
			continue
		}
		matched = append(matched, t)
		if selector.Group != "active" && selector.Name != "" && strings.EqualFold(t.name, selector.Name) {
			exact = append(exact, t)
		}
	}
	if exact != nil {
		return exact
	}
	return matched
}

func selects(selector *syntax.Selector, t target, activeID string) bool {
	texts := []string{t.name}
	if t.kind == tabs { // A terminal's directory would match too much.
		texts = append(texts, t.location)
	}
	switch {
	case selector.Group == "active":
		return t.id == activeID
	case selector.Group == "background":
		return t.id != activeID
	case selector.Index != nil:
		return t.index == *selector.Index
	case selector.Pattern != nil:
		return slices.ContainsFunc(texts, selector.Pattern.MatchString)
	}
	return slices.ContainsFunc(texts, func(text string) bool { return containsFold(text, selector.Name) })
}

func noMatchAdvice(all []target, kinds kind, last *target) string {
	var labels []string
	for _, t := range all {
		labels = append(labels, t.label())
	}
	switch {
	case last != nil && last.gone() != nil:
		return fmt.Sprintf("%s: %v", last.label(), last.gone())
	case labels != nil:
		return fmt.Sprintf("name one of: %.300s", strings.Join(labels, ", "))
	case kinds == terminals:
		return "open one with open NAME"
	case kinds == tabs:
		return `open one with open "URL"`
	}
	return `open one with open NAME or open "URL"`
}

// activeID returns the id of the target last used, else of the console's newest, else with allowPersons that of the
// person's latest terminal. It may be "".
func (e *evaluation) activeID(all []target, last *target, allowPersons bool) string {
	if last != nil && slices.ContainsFunc(all, last.is) {
		return last.id
	}
	if e.executor != nil { // In a plan, the newest could be that of any step.
		return ""
	}
	for _, t := range slices.Backward(all) {
		if !t.isPersons() {
			return t.id
		}
	}
	if !allowPersons || len(all) == 0 {
		return ""
	}
	focused, err := e.options.Core.Terminal("")
	if err == nil && slices.ContainsFunc(all, func(t target) bool { return t.terminal == focused }) {
		return focused.ID()
	}
	return all[len(all)-1].id
}

func (c *Console) recentTargets() []target {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.sharedRecent)
}

// lastUsed returns the latest of the script's recent targets that is of one of the kinds, or nil.
func (e *evaluation) lastUsed(kinds kind, allowPersons bool) *target {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, t := range slices.Backward(e.recent) {
		if t.kind&kinds != 0 && (allowPersons || !t.isPersons()) {
			return &t
		}
	}
	return nil
}

func (e *evaluation) forget(t target) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.recent = slices.DeleteFunc(e.recent, t.is)
	e.sharedRecent = slices.DeleteFunc(e.sharedRecent, t.is)
}

// noteClosed forgets a target that the script has closed.
func (e *evaluation) noteClosed(t target) {
	e.forget(t)
	e.stateMu.Lock()
	defer e.stateMu.Unlock()
	e.closed = append(e.closed, t)
}

// use makes a target the active one.
func (e *evaluation) use(t target) {
	const maxRecent = 64 // A console can live for days, and only the latest few targets matter.
	e.forget(t)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.failedOpens &^= t.kind
	e.used = append(slices.DeleteFunc(e.used, t.is), t)
	e.recent = append(e.recent, t)
	e.sharedRecent = append(e.sharedRecent[max(0, len(e.sharedRecent)-maxRecent):], t)
}
