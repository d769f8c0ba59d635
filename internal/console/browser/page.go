package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/privacy/redact"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// Page is a tab, with the way to ask the person who is using it.
type Page struct {
	*tab
	confirm record.Confirmer
}

// ID is the tab's.
func (p Page) ID() string { return strings.ToLower(fmt.Sprintf("%.10s", string(p.id))) }

// Origin is that of the page that is shown.
func (p Page) Origin() string { return p.origin() }

// IsSensitive reports whether nothing of the page may be stored, or go to a model unasked.
func (p Page) IsSensitive() bool { return p.browser.options.Settings().IsSensitive(p.origin()) }

// URL is that of the page that is shown, whatever its origin.
func (p Page) URL() string {
	address, _ := p.shown()
	return address
}

// Gone says why the tab has ended, or returns nil.
func (p Page) Gone() error { return context.Cause(p.ctx) }

// Describe gives the address and the title, or of a page that is not shared only the origin.
func (p Page) Describe(ctx context.Context) (address, title string) {
	address, title = p.shown()
	origin := originOf(address)
	if !p.browser.guard.shares(origin) {
		return origin, ""
	} else if p.session() == nil {
		return address, title
	}
	ctx, cancel := context.WithTimeout(ctx, timeouts.Limit(time.Second)) // the browser's word on the title comes late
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
	origin     string // for which it was let through
}

func (p Page) do(ctx context.Context, permission Permission, what string, work func(action) error) error {
	return p.doWithin(ctx, patience, permission, what, work)
}

func (p Page) doWithin(ctx context.Context, patience time.Duration, permission Permission, what string, work func(action) error) error {
	if err := p.Gone(); err != nil {
		return err
	}
	origin := p.origin()
	return p.browser.guard.do(ctx, p.confirm, request{permission, what, origin}, func() error {
		ctx, done := p.limit(ctx, patience)
		defer done()
		p.mu.Lock()
		crashed := p.crashed
		p.mu.Unlock()
		if crashed {
			return errCrashed
		} else if err := p.attach(ctx); err != nil {
			return err
		} else if p.origin() != origin {
			return errMoved
		}
		err := work(action{p.tab, ctx, permission, origin})
		if err == nil && permission != Change && permission != Script && p.origin() != origin {
			err = errMoved
		}
		if err == nil {
			_, _ = p.cookies(ctx) // so that they can be masked in what it gave
		}
		return p.explain(ctx, err)
	})
}

// read does work that gives a result, which is dropped if it may be of another origin's page.
func read[T any](ctx context.Context, p Page, permission Permission, what string, work func(action) (T, error)) (T, error) {
	var result, none T
	if err := p.do(ctx, permission, what, func(a action) (err error) {
		result, err = work(a)
		return err
	}); err != nil {
		return none, err
	}
	return result, nil
}

func (p Page) gather(ctx context.Context, what, function string, args ...any) ([]any, error) {
	return read(ctx, p, Read, what, func(a action) ([]any, error) { return a.gather(function, args...) })
}

// Texts lists the texts of the elements that match a selector.
func (p Page) Texts(ctx context.Context, selector string) ([]any, error) {
	return p.gather(ctx, fmt.Sprintf("extract %q", selector), "texts", selector)
}

// Links lists the links, each with its text and url.
func (p Page) Links(ctx context.Context) ([]any, error) {
	return p.gather(ctx, "extract links", "links")
}

// Query describes the elements that match a selector.
func (p Page) Query(ctx context.Context, selector string) ([]any, error) {
	return p.gather(ctx, fmt.Sprintf("query %q", selector), "query", selector)
}

// Styles gives computed properties, or with none named the commonest, of the elements that match a selector.
func (p Page) Styles(ctx context.Context, selector string, properties []string) ([]any, error) {
	return p.gather(ctx, fmt.Sprintf("styles %q", selector), "styles", selector, properties)
}

func (p Page) ofTop(ctx context.Context, permission Permission, function string) (any, error) {
	return read(ctx, p, permission, function, func(a action) (any, error) { return a.call(a.top(), function) })
}

// Title is the page's.
func (p Page) Title(ctx context.Context) (any, error) { return p.ofTop(ctx, Read, "title") }

// DOM is the page as HTML, with its open shadow roots.
func (p Page) DOM(ctx context.Context) (any, error) { return p.ofTop(ctx, Read, "dom") }

// Timings says how long the page took to load.
func (p Page) Timings(ctx context.Context) (any, error) { return p.ofTop(ctx, Read, "timings") }

// Storage lists what is in local and session storage.
func (p Page) Storage(ctx context.Context) (any, error) {
	entries, err := p.ofTop(ctx, Storage, "storage")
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
			list = append(list, value.Of(struct {
				Name     string `json:"name"`
				Value    string `json:"value"`
				Domain   string `json:"domain"`
				Path     string `json:"path"`
				HTTPOnly bool   `json:"httpOnly"`
				Secure   bool   `json:"secure"`
			}{c.Name, c.Value, c.Domain, c.Path, c.HTTPOnly, c.Secure}))
		}
		return list, err
	})
}

// Requests lists those that the page has made since it was loaded.
func (p Page) Requests(ctx context.Context) ([]Request, error) {
	return read(ctx, p, Read, "requests", func(a action) (list []Request, _ error) {
		err := a.catchUp()
		a.mu.Lock()
		for _, request := range a.requests.log {
			list = append(list, *request)
		}
		a.mu.Unlock()
		return slices.DeleteFunc(list, func(r Request) bool { return r.origin != a.origin && !a.browser.guard.shares(r.origin) }), err
	})
}

// catchUp waits for what the page has done so far. A page that is stuck has still logged something.
func (a action) catchUp() error {
	ctx, cancel := context.WithTimeout(a.ctx, timeouts.Limit(lastWords))
	defer cancel()
	brief := a
	brief.ctx = ctx
	_, _ = brief.call(a.top(), "pause")
	return a.settle(a.ctx)
}

// Problems lists the page's errors, warnings and failed requests.
func (p Page) Problems(ctx context.Context) ([]Problem, error) {
	return read(ctx, p, Read, "errors", func(a action) ([]Problem, error) {
		err := a.catchUp()
		a.journal.mu.Lock()
		defer a.journal.mu.Unlock()
		return slices.Clone(a.journal.problems), err
	})
}

// Output is what the page has logged.
func (p Page) Output(ctx context.Context) (string, error) {
	return read(ctx, p, Read, "output", func(a action) (string, error) {
		err := a.catchUp()
		a.journal.mu.Lock()
		defer a.journal.mu.Unlock()
		return strings.Join(a.journal.lines, "\n"), err
	})
}

// Screenshot is the visible part of the page, as a PNG.
func (p Page) Screenshot(ctx context.Context) ([]byte, error) {
	return read(ctx, p, Read, "screenshot", func(a action) ([]byte, error) {
		if _, err := cdp.Call(a.ctx, a.session(), page.BringToFront, cdp.Empty{}); err != nil { // a hidden tab is not drawn
			return nil, err
		}
		shot, err := cdp.Call(a.ctx, a.session(), page.CaptureScreenshot, page.CaptureScreenshotParams{})
		return shot.Data, err
	})
}

// Changes gives the DOM's changes since its last call on this page, and then those of a further time as they come.
func (p Page) Changes(ctx context.Context, during time.Duration, each func(change any)) error {
	return p.doWithin(ctx, during+patience, Read, "changes", func(a action) error {
		until := time.Now().Add(during)
		return poll(a.ctx, func() (bool, error) {
			over := !time.Now().Before(until)
			changes, err := a.gather("changes")
			for _, change := range changes {
				each(change)
			}
			return over, a.unlessReloaded(err)
		})
	})
}

// unlessReloaded lets a wait go on in the next page of the same origin.
func (a action) unlessReloaded(err error) error {
	if errors.Is(err, errMoved) && a.tab.origin() == a.origin {
		return nil
	}
	return err
}

// Await waits until the page has loaded, and an element that matches a selector, if there is one, is visible.
func (p Page) Await(ctx context.Context, selector string, limit time.Duration) error {
	return p.doWithin(ctx, limit, Read, fmt.Sprintf("wait %q", selector), func(a action) error {
		if selector == "" {
			return a.untilLoaded(a.ctx, 0)
		}
		err := poll(a.ctx, func() (bool, error) {
			found, err := a.gather("visible", selector)
			return len(found) > 0, a.unlessReloaded(err)
		})
		if errors.Is(err, context.DeadlineExceeded) {
			return fmt.Errorf("no element that matches %q has appeared after %v", selector, limit)
		}
		return err
	})
}
