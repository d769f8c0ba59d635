package browser

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// Navigate shows another address, which may be a path on the same site, or with "" the same again.
func (p Page) Navigate(ctx context.Context, address string) (err error) {
	if err := p.Gone(); err != nil {
		return err
	}
	current, _ := p.shown()
	if base, err := url.Parse(current); err == nil && (address == "" || strings.ContainsAny(address[:1], "/.?#")) {
		base.Fragment = "" // else it would only scroll
		if whole, err := base.Parse(address); err == nil {
			address = whole.String()
		}
	}
	if address, err = Address(address); err != nil {
		return err
	}
	return p.browser.guard.do(ctx, p.confirm, request{Change, "navigate " + address, originOf(address)}, func() error {
		return p.navigate(ctx, address)
	})
}

// Close closes the tab.
func (p Page) Close(ctx context.Context) error {
	origin := blank // closing reads nothing, but another's tab may hold their work
	if !p.own {
		origin = p.origin()
	}
	return p.browser.guard.do(ctx, p.confirm, request{Change, "close", origin}, func() error {
		p.close()
		return nil
	})
}

// Click clicks the first visible element that matches a selector.
func (p Page) Click(ctx context.Context, selector string) error {
	return p.act(ctx, fmt.Sprintf("click %q", selector), "click", selector)
}

// Type puts a text in place of a field's, and perhaps presses Enter. The text is not logged: it may be a password.
func (p Page) Type(ctx context.Context, selector, text string, enter bool) error {
	what := fmt.Sprintf("type %q …", selector)
	if enter {
		what += " enter"
	}
	return p.act(ctx, what, "type", selector, text, enter)
}

// ScrollTo brings an element into view.
func (p Page) ScrollTo(ctx context.Context, selector string) error {
	return p.act(ctx, fmt.Sprintf("scroll %q", selector), "reveal", selector)
}

// Scroll moves the page: to its "top" or "bottom", a screen "up" or "down", or by a number of pixels.
func (p Page) Scroll(ctx context.Context, how string) error {
	return p.do(ctx, Change, "scroll "+how, func(a action) error {
		_, err := a.call(a.top(), "scroll", how)
		return err
	})
}

// ErrNoElement is the error of an action whose element has not appeared.
var ErrNoElement = errors.New("no visible element matches")

// toAppear is how long an action waits for its element.
const toAppear = 5 * time.Second

// act runs a function of page.js on an element. That stops short of submitting a form, which gets its own question.
func (p Page) act(ctx context.Context, what, function, selector string, args ...any) error {
	var holder *frame
	err := p.do(ctx, Change, what, func(a action) error {
		f, err := a.frameWith(selector)
		if err != nil {
			return err
		}
		if function == "type" {
			if secret, _ := a.call(f, "isSecret", selector); secret == true {
				a.browser.Learn(value.Cell(args[0]))
			}
		}
		outcome, err := a.call(f, function, append([]any{selector}, args...)...)
		if outcome == "held" {
			holder = &f
			return nil
		}
		return a.afterwards(err)
	})
	if err != nil || holder == nil {
		return err
	}
	return p.do(ctx, submit, what, func(a action) error {
		_, err := a.call(*holder, "release")
		return a.afterwards(err)
	})
}

func (a action) frameWith(selector string) (found frame, err error) {
	until := time.Now().Add(timeouts.Limit(toAppear))
	err = poll(a.ctx, func() (bool, error) {
		overdue := time.Now().After(until)
		frames, err := a.frames()
		for i, f := range frames {
			matches, err := a.call(f, "visible", selector)
			if found = f; len(value.List(matches)) > 0 {
				return true, nil
			} else if i == 0 && a.unlessReloaded(err) != nil {
				return false, err
			}
		}
		if err == nil && overdue {
			err = fmt.Errorf("%w %q", ErrNoElement, selector)
		}
		return false, err
	})
	return found, err
}

// afterwards waits for the page that an action has led to, if it has.
func (a action) afterwards(err error) error {
	if err != nil {
		return err
	}
	_, _ = a.call(a.top(), "pause") // it fails if the page is going
	return a.untilLoaded(a.ctx, 0)
}

// Eval runs a script as the page's own, and gives its value as JSON would have it.
func (p Page) Eval(ctx context.Context, script string) (any, error) {
	return read(ctx, p, Script, "eval "+script, func(a action) (any, error) {
		world, err := a.ownWorld()
		if err != nil {
			return nil, err
		}
		const group = "termlsp"
		defer func() {
			ctx, cancel := context.WithTimeout(a.tab.ctx, timeouts.Limit(lastWords))
			defer cancel()
			if a.ctx.Err() != nil { // an endless loop would keep the tab for good
				_, _ = cdp.Call(ctx, a.session(), runtime.TerminateExecution, cdp.Empty{})
			}
			_, _ = cdp.Call(ctx, a.session(), runtime.ReleaseObjectGroup, runtime.ReleaseObjectGroupParams{ObjectGroup: group})
		}()
		first, err := cdp.Call(a.ctx, a.session(), runtime.Evaluate, runtime.EvaluateParams{
			Expression: script, UniqueContextID: world, ObjectGroup: group, ReplMode: new(true), AwaitPromise: new(true),
		})
		result := runtime.CallFunctionOnResult(first)
		if err == nil && result.ExceptionDetails == nil && result.Result.ObjectID != "" {
			result, err = cdp.Call(a.ctx, a.session(), runtime.CallFunctionOn, runtime.CallFunctionOnParams{
				FunctionDeclaration: asJSON, ObjectID: result.Result.ObjectID, ReturnByValue: new(true), AwaitPromise: new(true),
			})
			if err == nil && result.ExceptionDetails == nil {
				return value.Parse([]byte(shown(result.Result)))
			}
		}
		switch {
		case err != nil:
			return nil, moved(err)
		case result.ExceptionDetails != nil:
			return nil, errors.New("the script threw: " + strings.TrimPrefix(thrown(result.ExceptionDetails, "").text, "Uncaught "))
		case result.Result.UnserializableValue != "": // such as NaN
			return string(result.Result.UnserializableValue), nil
		case len(result.Result.Value) == 0:
			return nil, nil
		}
		return value.Parse(result.Result.Value)
	})
}

//go:embed script/json.js
var asJSON string

// ownWorld names the page's world in a way that no later page can answer to.
func (a action) ownWorld() (uniqueID string, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, w := range a.session().worlds {
		if a.isTop(w.frame) && w.origin == a.origin {
			return w.uniqueID, nil
		}
	}
	return "", errors.New("the page has not loaded, or runs no scripts")
}
