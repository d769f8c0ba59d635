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

func kindsOf(selector *syntax.Selector) kind {
	return cmp.Or(map[string]kind{"term": terminals, "tab": tabs}[selector.Group], terminals|tabs)
}

// target is a terminal or a tab, as it was when it was listed.
type target struct {
	kind     kind
	id       string
	index    int // among those of its kind
	name     string
	place    string // a directory or an address
	own      bool   // of a terminal: the console opened it
	terminal *core.Terminal
	page     browser.Page
}

func (t target) label() string { return fmt.Sprintf("%.60s", cmp.Or(t.name, t.place)) }

func (t target) gone() error {
	if t.kind == tabs {
		return t.page.Gone()
	} else if t.terminal.Info().State == record.Exited {
		return errors.New("the terminal has ended")
	}
	return nil
}

func (t target) row() value.Object {
	address, state := fmt.Sprintf("@tab[%d]", t.index), "open"
	if t.kind == terminals {
		address, state = fmt.Sprintf("@term[%d]", t.index), string(t.terminal.Info().State)
	}
	return value.Fields("target", address, "kind", t.kind.String(), "name", t.name, "location", t.place, "state", state)
}

func (c *Console) terminalTargets() (targets []target) {
	c.mu.Lock()
	own := slices.Clone(c.terminals)
	c.mu.Unlock()
	for _, t := range c.options.Core.Terminals() {
		info, isOwn := t.Info(), slices.Contains(own, t)
		if isOwn || !info.Agent && !t.IsTab() && info.ID != c.options.Host {
			targets = append(targets, target{kind: terminals, id: info.ID, name: info.Name, place: info.Cwd, own: isOwn, terminal: t})
		}
	}
	// The console's own come first, so that their indexes do not depend on what else is open.
	slices.SortStableFunc(targets, func(a, b target) int { return map[bool]int{true: 1}[b.own] - map[bool]int{true: 1}[a.own] })
	for i := range targets {
		targets[i].index = i
	}
	return targets
}

// known is list, with no question.
func (c *Console) known(ctx context.Context, kinds kind, confirm record.Confirmer) []target {
	targets, _ := c.list(ctx, kinds, confirm, browser.DontAsk) // which then does not fail
	return targets
}

// list gives the terminals, then the tabs.
func (c *Console) list(ctx context.Context, kinds kind, confirm record.Confirmer, others browser.Others) (targets []target, err error) {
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
		describing.Go(func() {
			address, title := page.Describe(ctx)
			described[i] = target{kind: tabs, id: page.ID(), index: i, name: title, place: address, page: page}
		})
	}
	describing.Wait()
	return append(targets, described...), err
}

// resolve finds what a selector means. Without one it is @active, but then never a person's terminal.
func (e *evaluation) resolve(selector *syntax.Selector, kinds kind) (matched []target, err error) {
	written := "@active"
	if selector != nil {
		kinds, written = kinds&kindsOf(selector), selector.Text
	}
	isActive := selector == nil || selector.Group == "active"
	if isActive && e.unopened&kinds != 0 {
		return nil, fmt.Errorf("the %s that it was meant for did not open", e.unopened&kinds)
	}
	last := e.lastUsed(kinds, selector != nil)
	if last != nil && isActive {
		if err := last.gone(); err != nil { // the next must not take what was meant for it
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
	active := e.active(all, last, selector != nil)
	for _, t := range all {
		if isActive && t.id == active || !isActive && selects(selector, t, active) {
			matched = append(matched, t)
		}
	}
	if exact := func(t target) bool { return strings.EqualFold(t.name, selector.Name) }; !isActive && selector.Name != "" && slices.ContainsFunc(matched, exact) {
		matched = slices.DeleteFunc(matched, func(t target) bool { return !exact(t) })
	}
	if len(matched) == 0 {
		return nil, fmt.Errorf("%s matches no %s; %s", written, kinds, instead(all, kinds, last))
	} else if len(matched) == 1 && (isActive || selector.Group == "term" || selector.Group == "tab") {
		e.use(matched[0])
	}
	return matched, nil
}

func selects(selector *syntax.Selector, t target, active string) bool {
	texts := []string{t.name, t.place}
	if t.kind == terminals { // whose directory would match too much
		texts = texts[:1]
	}
	switch {
	case selector.Group == "background":
		return t.id != active
	case selector.Index != nil:
		return t.index == *selector.Index
	case selector.Pattern != nil:
		return slices.ContainsFunc(texts, selector.Pattern.MatchString)
	}
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(selector.Name)) })
}

func instead(all []target, kinds kind, last *target) string {
	var labels []string
	for _, t := range all {
		labels = append(labels, t.label())
	}
	switch {
	case last != nil && last.gone() != nil:
		return fmt.Sprintf("%s: %v", last.label(), last.gone())
	case labels != nil:
		return fmt.Sprintf("name one of: %.300s", strings.Join(labels, ", "))
	}
	return "open one with " + map[kind]string{terminals: "open NAME", tabs: `open "URL"`, terminals | tabs: `open NAME or open "URL"`}[kinds]
}

// active is the id of the target last used, else of the newest, else perhaps of the person's own latest terminal.
func (e *evaluation) active(all []target, last *target, persons bool) (id string) {
	for _, t := range all {
		if last != nil && t.id == last.id {
			return t.id
		} else if (t.own || t.kind == tabs) && e.executor == nil { // in a plan, that could be any step's
			id = t.id
		}
	}
	if id != "" || !persons || len(all) == 0 || e.executor != nil {
		return id
	} else if focused, err := e.options.Core.Terminal(""); err == nil && slices.ContainsFunc(all, func(t target) bool { return t.terminal == focused }) {
		return focused.ID()
	}
	return all[len(all)-1].id
}

func (e *evaluation) lastUsed(kinds kind, persons bool) *target {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, t := range slices.Backward(e.recent) {
		if t.kind&kinds != 0 && (persons || t.own || t.kind == tabs) {
			return &t
		}
	}
	return nil
}

func (e *evaluation) forget(t target) {
	e.mu.Lock()
	defer e.mu.Unlock()
	same := func(other target) bool { return other.id == t.id }
	e.recent, e.Console.recent = slices.DeleteFunc(e.recent, same), slices.DeleteFunc(e.Console.recent, same)
}

// shut forgets a target that the script has closed.
func (e *evaluation) shut(t target) {
	e.forget(t)
	e.telling.Lock()
	defer e.telling.Unlock()
	e.closed = append(e.closed, t)
}

func (e *evaluation) use(t target) {
	const kept = 64
	e.forget(t)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.unopened &^= t.kind
	e.used = append(slices.DeleteFunc(e.used, func(other target) bool { return other.id == t.id }), t)
	e.recent, e.Console.recent = append(e.recent, t), append(e.Console.recent[max(0, len(e.Console.recent)-kept):], t)
}
