package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/console/browser"
	"github.com/termlsp/termlsp/internal/console/plan"
	"github.com/termlsp/termlsp/internal/console/value"
)

func (e *evaluation) openTab(address string) (target, error) {
	if orphan, found := e.executor.adoptOrphan(e, address); found {
		return orphan, orphan.page.Navigate(e.ctx, address)
	}
	return e.newTab(address)
}

func (e *evaluation) newTab(address string) (target, error) {
	page, err := e.browser.Open(e.ctx, e.confirm, address)
	if err != nil {
		return target{}, err
	}
	return target{kind: tabs, id: page.ID(), location: address, page: page}, nil
}

// pageVerb makes a verb of a page's method that takes no argument.
func pageVerb[T any](read func(browser.Page, context.Context) (T, error)) func(call) (any, error) {
	return func(c call) (any, error) {
		result, err := read(c.page, c.ctx)
		if err != nil {
			return nil, err
		}
		return value.Of(result), nil
	}
}

func closeTab(c call) (any, error) {
	if err := c.page.Close(c.ctx); err != nil {
		return nil, err
	}
	c.noteClosed(c.target)
	return c.row(), nil
}

func tabOutput(c call) (any, error) { return c.page.Output(c.ctx) }

func tabErrors(c call) (any, error) {
	found, err := c.page.Problems(c.ctx)
	problems := []any{}
	for _, p := range found {
		problems = append(problems, problemValue(c.label(), p.Severity, p.Message, c.relative(p.File), p.Line, p.Count))
	}
	return problems, err
}

func navigate(c call) (any, error) {
	if err := c.page.Navigate(c.ctx, c.args.at(0).text); err != nil {
		return nil, err
	}
	c.location, c.name = c.page.Describe(c.ctx)
	if c.alone {
		c.note("%s  %s", c.name, c.location)
	}
	return c.row(), nil
}

// recordSelector keeps, for later plans, whether the call's selector has matched at an origin.
func (c call) recordSelector(verb, origin string, matched bool) {
	text := fmt.Sprintf("%s %q", verb, c.args[0].text)
	c.stateMu.Lock()
	defer c.stateMu.Unlock()
	c.selectors = append(c.selectors, plan.Selector{Origin: origin, Text: text, Matched: matched})
}

func (c call) readElements(verb string, read func(context.Context, string) ([]any, error)) (any, error) {
	found, err := read(c.ctx, c.args[0].text)
	if err == nil {
		c.recordSelector(verb, c.page.Origin(), len(found) > 0)
	}
	return found, err
}

func (c call) actOnElement(verb string, act func() error) (any, error) {
	origin := c.page.Origin()
	err := act()
	if err == nil || errors.Is(err, browser.ErrNoElement) {
		c.recordSelector(verb, origin, err == nil)
	}
	return nil, err
}

func extract(c call) (any, error) {
	switch strings.ToLower(c.args[0].text) { // No element has either name, so quotes make no difference.
	case "links":
		return c.page.Links(c.ctx)
	case "titles":
		return c.page.Title(c.ctx)
	}
	return c.readElements("extract", c.page.Texts)
}

func query(c call) (any, error) { return c.readElements("query", c.page.Query) }

func styles(c call) (any, error) {
	return c.page.Styles(c.ctx, c.args[0].text, c.args[1:].texts())
}

func click(c call) (any, error) {
	return c.actOnElement("click", func() error { return c.page.Click(c.ctx, c.args[0].text) })
}

func typeText(c call) (any, error) {
	enter := c.args.at(2).is("enter")
	if len(c.args) > 2 && !enter {
		return nil, errors.New("only the word enter may follow the text; put quotes round several words")
	}
	return c.actOnElement("type", func() error { return c.page.Type(c.ctx, c.args[0].text, c.args[1].text, enter) })
}

func scroll(c call) (any, error) {
	how := c.args.at(0)
	if _, isNumber := how.value.(float64); isNumber || how.text == "" || how.is("top", "bottom", "up", "down") {
		return nil, c.page.Scroll(c.ctx, cmp.Or(strings.ToLower(how.text), "down"))
	}
	return nil, c.page.ScrollTo(c.ctx, how.text)
}

func eval(c call) (any, error) { return c.page.Eval(c.ctx, c.args[0].text) }

// intercept is block with one argument, and stub with more.
func intercept(c call) (any, error) {
	if len(c.args) == 1 {
		return nil, c.page.Intercept(c.ctx, c.args[0].text, nil)
	}
	const maxStatus = 599
	status, err := strconv.Atoi(cmp.Or(c.args.at(2).text, "200"))
	if err != nil || status < http.StatusOK || status > maxStatus {
		return nil, fmt.Errorf("%q is no status from 200 to 599", c.args.at(2).text)
	}
	body := c.args[1].text
	if !c.args[1].bare {
		body = value.Cell(c.args[1].value) // A variable's list is sent as JSON.
	}
	return nil, c.page.Intercept(c.ctx, c.args[0].text, &browser.Stub{Status: status, Body: body})
}

func unblock(c call) (any, error) { return nil, c.page.ClearIntercepts(c.ctx) }

func changes(c call) (any, error) {
	during, ok := c.args.at(0).duration()
	if len(c.args) > 0 && !ok {
		return nil, fmt.Errorf("%q is no time, such as 10s or 2m", c.args[0].text)
	}
	const maxChanges = 10000 // The newest are kept, since a page that animates never stops changing.
	output := c.stream()
	all := []any{}
	err := c.page.Changes(c.ctx, max(during, 0), func(change any) {
		_, rows := value.Rows(change)
		output.onLine(strings.Join(rows[0], "  ") + "\n")
		all = append(all[max(0, len(all)+1-maxChanges):], change)
	})
	return all, err
}

// Screenshot is a picture of a tab for a model.
type Screenshot struct {
	browser.Image
	Caption string
}

func screenshot(c call) (any, error) {
	if len(c.args) == 0 {
		_, err := c.showPicture()
		return nil, err
	}
	name := c.args[0].text
	if extension := filepath.Ext(name); c.several {
		name = fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, extension), c.index, extension)
	}
	if !strings.EqualFold(filepath.Ext(name), ".png") {
		return nil, errors.New("the file's name must end in .png")
	}
	image, err := c.screenshotForFile()
	if err == nil {
		err = c.writeFile(name, image)
	}
	if err != nil {
		return nil, err
	}
	return pathIn(c.dir, name), nil
}

// screenshotForFile returns a PNG. An agent can read its file, so that has no more in it than the agent is shown.
func (c call) screenshotForFile() ([]byte, error) {
	if !c.caller.Agent {
		return c.page.Screenshot(c.ctx)
	}
	picture, err := c.showPicture()
	if err != nil {
		return nil, err
	}
	return picture.PNG(), nil
}

func (c call) showPicture() (browser.Picture, error) {
	picture, err := c.page.Picture(c.ctx)
	if err != nil {
		return picture, err
	}
	shot := Screenshot{Image: picture.Bounded()}
	shot.Caption = fmt.Sprintf("%s %.200s, %d×%d", c.selector(), c.Redactor()(c.page.URL()), shot.Size.X, shot.Size.Y)
	if picture.Covered {
		shot.Caption += "; black boxes cover secrets, or frames that may not be read"
	}
	emit(c.evaluation, c.caller.OnImage, shot)
	return picture, nil
}
