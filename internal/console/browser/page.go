package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/privacy/redact"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// Page is a tab, together with the way to ask the person on whose behalf it is used.
type Page struct {
	*tab
	confirm record.Confirmer
}

// ID returns a short form of the browser's id for the tab.
func (p Page) ID() string { return strings.ToLower(fmt.Sprintf("%.10s", string(p.id))) }

// Origin returns the origin of the page that is shown.
func (p Page) Origin() string { return p.origin() }

// IsSensitive reports whether nothing of the page may be stored, or go to a model unasked.
func (p Page) IsSensitive() bool { return p.browser.options.Settings().IsSensitive(p.origin()) }

// URL returns the address of the page that is shown, even if its origin is not shared.
func (p Page) URL() string {
	address, _ := p.addressAndTitle()
	return address
}

// Gone says why the tab has ended, or returns nil.
func (p Page) Gone() error { return context.Cause(p.ctx) }

// IsOpen reports whether the tab lives. The zero Page has none.
func (p Page) IsOpen() bool { return p.tab != nil && p.Gone() == nil }

// WhenGone calls a function, in a goroutine of its own, once the tab has ended.
func (p Page) WhenGone(call func()) { context.AfterFunc(p.ctx, call) }

// IsHidden reports whether the browser has no window.
func (p Page) IsHidden() bool { return p.conn.headless }

// Describe returns the address and the title. Of a page that is not shared, it returns only the origin.
func (p Page) Describe(ctx context.Context) (address, title string) {
	address, title = p.addressAndTitle()
	origin := originOf(address)
	if !p.browser.guard.shares(origin) {
		return origin, ""
	}
	if p.session() == nil {
		return address, title
	}
	// The browser reports a new title late, so the page itself is asked.
	ctx, cancel := context.WithTimeout(ctx, timeouts.Limit(lookupTimeout))
	defer cancel()
	a := action{tab: p.tab, ctx: ctx, origin: origin}
	if fresh, err := a.call(a.top(), "title"); err == nil {
		title = value.Cell(fresh)
	}
	return address, title
}

// action is work on a page that the guard has let through.
type action struct {
	*tab
	ctx        context.Context
	permission Permission
	origin     string // the origin for which it was let through
}

func (p Page) do(ctx context.Context, permission Permission, statement string, work func(action) error) error {
	return p.doWithin(ctx, actionTimeout, permission, statement, work)
}

// doWithin takes work on the page through the guard. The permission is for the origin that is shown
// now, so the work fails if the tab goes to another first.
func (p Page) doWithin(
	ctx context.Context, timeout time.Duration, permission Permission, statement string, work func(action) error,
) error {
	if err := p.Gone(); err != nil {
		return err
	}
	origin := p.origin()
	in := intent{permission: permission, statement: statement, origin: origin}
	return p.browser.guard.do(ctx, p.confirm, in, func() error {
		ctx, done := p.beginAction(ctx, timeout)
		defer done()
		p.mu.Lock()
		crashed := p.crashed
		p.mu.Unlock()
		if crashed {
			return errCrashed
		}
		if err := p.attach(ctx); err != nil {
			return err
		}
		if p.origin() != origin {
			return errPageChanged
		}
		err := work(action{tab: p.tab, ctx: ctx, permission: permission, origin: origin})
		mayNavigate := permission == Change || permission == Script
		if err == nil && !mayNavigate && p.origin() != origin {
			err = errPageChanged
		}
		if err == nil {
			_, _ = p.cookies(ctx) // Learn them, so that they can be masked in the result.
		}
		return p.explain(ctx, err)
	})
}

// read is like [Page.do] for work that has a result. On any error the result is dropped, since it
// may have come from another origin's page.
func read[T any](
	ctx context.Context, p Page, permission Permission, statement string, work func(action) (T, error),
) (T, error) {
	var result, zero T
	err := p.do(ctx, permission, statement, func(a action) (err error) {
		result, err = work(a)
		return err
	})
	if err != nil {
		return zero, err
	}
	return result, nil
}

// readElements runs a function of page.js on the elements that match a selector, through gather or describe.
func (p Page) readElements(
	ctx context.Context, verb, selector string, list func(action, int, string, ...any) ([]any, error),
	function string, args ...any,
) ([]any, error) {
	l, err := parseLocator(selector)
	if err != nil {
		return nil, err
	}
	return read(ctx, p, Read, fmt.Sprintf("%s %q", verb, selector), func(a action) ([]any, error) {
		return list(a, l.frame, function, append([]any{l}, args...)...)
	})
}

// Texts lists the texts of the elements that match a selector.
func (p Page) Texts(ctx context.Context, selector string) ([]any, error) {
	return p.readElements(ctx, "extract", selector, action.gather, "texts")
}

// Links lists the links, each with its text and url.
func (p Page) Links(ctx context.Context) ([]any, error) {
	return read(ctx, p, Read, "extract links", func(a action) ([]any, error) { return a.gather(anyFrame, "links") })
}

// Query describes the elements that match a selector.
func (p Page) Query(ctx context.Context, selector string) ([]any, error) {
	return p.readElements(ctx, "query", selector, action.describe, "query")
}

// Styles gives the computed properties of the elements that match a selector. If none are named, it
// gives the commonest.
func (p Page) Styles(ctx context.Context, selector string, properties []string) ([]any, error) {
	return p.readElements(ctx, "styles", selector, action.describe, "styles", properties)
}

// readTop calls a function of page.js in the page itself, and not in its frames.
func (p Page) readTop(ctx context.Context, permission Permission, function string) (any, error) {
	return read(ctx, p, permission, function, func(a action) (any, error) { return a.call(a.top(), function) })
}

// Title returns the page's title.
func (p Page) Title(ctx context.Context) (any, error) { return p.readTop(ctx, Read, "title") }

// DOM returns the page as HTML, with its open shadow roots.
func (p Page) DOM(ctx context.Context) (any, error) { return p.readTop(ctx, Read, "dom") }

// Timings says how long the page took to load.
func (p Page) Timings(ctx context.Context) (any, error) { return p.readTop(ctx, Read, "timings") }

// Storage lists what is in local and session storage.
func (p Page) Storage(ctx context.Context) (any, error) {
	entries, err := p.readTop(ctx, Storage, "storage")
	for _, entry := range value.List(entries) {
		key, _ := value.At(entry, "key")
		if stored, _ := value.At(entry, "value"); redact.SecretName(value.Cell(key)) {
			p.browser.secrets.learn(value.Cell(stored))
		}
	}
	return entries, err
}

// Cookies lists the page's cookies. They must never reach a model.
func (p Page) Cookies(ctx context.Context) ([]any, error) {
	return read(ctx, p, Cookies, "cookies", func(a action) ([]any, error) {
		cookies, err := a.cookies(a.ctx)
		list := []any{}
		for _, c := range cookies {
			list = append(list, value.Fields("name", c.Name, "value", c.Value, "domain", c.Domain, "path", c.Path,
				"httpOnly", c.HTTPOnly, "secure", c.Secure))
		}
		return list, err
	})
}

// Requests lists the HTTP requests that the page has made since it was loaded.
func (p Page) Requests(ctx context.Context) ([]Request, error) {
	return read(ctx, p, Read, "requests", func(a action) (list []Request, _ error) {
		err := a.catchUp()
		a.mu.Lock()
		for _, request := range a.requests.log {
			list = append(list, *request)
		}
		a.mu.Unlock()
		isHidden := func(r Request) bool { return r.origin != a.origin && !a.browser.guard.shares(r.origin) }
		return slices.DeleteFunc(list, isHidden), err
	})
}

// catchUp waits until what the page has done so far is in the log. It waits only briefly for the page
// itself, since the log of one that is stuck is still of use.
func (a action) catchUp() error {
	ctx, cancel := context.WithTimeout(a.ctx, timeouts.Limit(bestEffortTimeout))
	defer cancel()
	brief := a
	brief.ctx = ctx
	_, _ = brief.call(a.top(), "pause")
	return a.flushLog(a.ctx)
}

// Problems lists the page's errors, warnings and failed requests.
func (p Page) Problems(ctx context.Context) ([]Problem, error) {
	return read(ctx, p, Read, "errors", func(a action) ([]Problem, error) {
		err := a.catchUp()
		a.messages.mu.Lock()
		defer a.messages.mu.Unlock()
		return slices.Clone(a.messages.problems), err
	})
}

// Output returns what the page has logged.
func (p Page) Output(ctx context.Context) (string, error) {
	return read(ctx, p, Read, "output", func(a action) (string, error) {
		err := a.catchUp()
		a.messages.mu.Lock()
		defer a.messages.mu.Unlock()
		return strings.Join(a.messages.lines, "\n"), err
	})
}

// Changes reports the DOM's changes since its last call on this page, and then goes on reporting
// new ones for a duration.
func (p Page) Changes(ctx context.Context, during time.Duration, each func(change any)) error {
	return p.doWithin(ctx, during+actionTimeout, Read, "changes", func(a action) error {
		until := time.Now().Add(during)
		return poll(a.ctx, func() (bool, error) {
			over := !time.Now().Before(until)
			changes, err := a.describe(anyFrame, "changes")
			for _, change := range changes {
				each(change)
			}
			return over, a.ignoreReload(err)
		})
	})
}

// ignoreReload drops the error for a changed page if the origin is the same, so that a wait goes on.
func (a action) ignoreReload(err error) error {
	if errors.Is(err, errPageChanged) && a.tab.origin() == a.origin {
		return nil
	}
	return err
}

// Await waits until an element that matches a selector is visible. With an empty selector, it waits
// until the page has loaded.
func (p Page) Await(ctx context.Context, selector string, limit time.Duration) error {
	return p.doWithin(ctx, limit, Read, fmt.Sprintf("wait %q", selector), func(a action) error {
		if selector == "" {
			return a.waitLoaded(a.ctx, 0)
		}
		l, err := parseLocator(selector)
		if err != nil {
			return err
		}
		err = poll(a.ctx, func() (bool, error) {
			found, err := a.gather(l.frame, "visible", l)
			return len(found) > 0, a.ignoreReload(err)
		})
		if errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("no element that matches %q has appeared after %v", selector, limit)
		}
		return err
	})
}
