package browser

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"github.com/termlsp/termlsp/internal/console/value"
)

// Navigate loads an address, which may be relative to the current one. With "" it reloads the page.
func (p Page) Navigate(ctx context.Context, address string) error {
	if err := p.Gone(); err != nil {
		return err
	}
	current, _ := p.addressAndTitle()
	isRelative := address == "" || strings.ContainsAny(address[:1], "/.?#")
	if base, err := url.Parse(current); err == nil && isRelative {
		base.Fragment = "" // With the fragment kept, a reload would only scroll.
		if whole, err := base.Parse(address); err == nil {
			address = whole.String()
		}
	}
	address, err := Address(address)
	if err != nil {
		return err
	}
	in := intent{permission: Change, statement: "navigate " + address, origin: originOf(address)}
	return p.browser.guard.do(ctx, p.confirm, in, func() error { return p.navigate(ctx, address) })
}

// Close closes the tab.
func (p Page) Close(ctx context.Context) error {
	in := intent{permission: Change, statement: "close", origin: blank}
	if !p.own {
		// Closing reads nothing, but the person's own tab may hold their work.
		in.origin = p.origin()
	}
	return p.browser.guard.do(ctx, p.confirm, in, func() error {
		p.close()
		return nil
	})
}

// Click clicks the element that a selector means; see [locator].
func (p Page) Click(ctx context.Context, selector string) error {
	return p.act(ctx, fmt.Sprintf("click %q", selector), "click", selector)
}

// Type replaces a field's text, and perhaps presses Enter. The text is left out of the question and
// the audit log, since it may be a password.
func (p Page) Type(ctx context.Context, selector, text string, enter bool) error {
	statement := fmt.Sprintf("type %q …", selector)
	if enter {
		statement += " enter"
	}
	return p.act(ctx, statement, "type", selector, text, enter)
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

// act runs a function of page.js on an element. If that would submit a form, the function holds the
// submission back and returns "held". The person is then asked before it is released.
func (p Page) act(ctx context.Context, statement, function, selector string, args ...any) error {
	l, err := parseLocator(selector)
	if err != nil {
		return err
	}
	var heldIn *frame
	err = p.do(ctx, Change, statement, func(a action) error {
		f, err := a.frameWith(l)
		if err != nil {
			return err
		}
		if function == "type" {
			if secret, _ := a.call(f, "isSecret", l); secret == true {
				a.browser.AddSecret(value.Cell(args[0]))
			}
		}
		outcome, err := a.call(f, function, append([]any{l}, args...)...)
		if outcome == "held" {
			heldIn = &f
			return nil
		}
		return a.waitAfter(err)
	})
	if err != nil || heldIn == nil {
		return err
	}
	return p.do(ctx, submit, statement, func(a action) error {
		_, err := a.call(*heldIn, "release")
		return a.waitAfter(err)
	})
}

// waitAfter waits for any page that an action has led to, unless the action has failed with err.
func (a action) waitAfter(err error) error {
	if err != nil {
		return err
	}
	_, _ = a.call(a.top(), "pause") // This fails if the page is going away, which is fine.
	return a.waitLoaded(a.ctx, 0)
}
