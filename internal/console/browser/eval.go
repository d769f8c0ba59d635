package browser

import (
	"context"
	_ "embed"
	"errors"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/runtime"

	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

//go:embed script/json.js
var jsonScript string

// objectGroup names the objects that the browser keeps for a script, so that they can be released.
const objectGroup = "termlsp"

// Eval runs a script as if it were the page's own, and returns its value as JSON would have it.
func (p Page) Eval(ctx context.Context, script string) (any, error) {
	return read(ctx, p, Script, "eval "+script, func(a action) (any, error) { return a.eval(script) })
}

func (a action) eval(script string) (any, error) {
	world, err := a.pageWorld()
	if err != nil {
		return nil, err
	}
	defer a.cleanUpScript()
	evaluated, err := cdp.Call(a.ctx, a.session(), runtime.Evaluate, runtime.EvaluateParams{
		Expression:      script,
		UniqueContextID: world,
		ObjectGroup:     objectGroup,
		ReplMode:        new(true),
		AwaitPromise:    new(true),
	})
	result := runtime.CallFunctionOnResult(evaluated)
	// An object stays in the page, so a second call there turns it into JSON.
	isObject := err == nil && result.ExceptionDetails == nil && result.Result.ObjectID != ""
	if isObject {
		result, err = cdp.Call(a.ctx, a.session(), runtime.CallFunctionOn, runtime.CallFunctionOnParams{
			FunctionDeclaration: jsonScript,
			ObjectID:            result.Result.ObjectID,
			ReturnByValue:       new(true),
			AwaitPromise:        new(true),
		})
	}
	switch {
	case err != nil:
		return nil, asPageChanged(err)
	case result.ExceptionDetails != nil:
		message := exceptionEntry(result.ExceptionDetails, "").text
		return nil, errors.New("the script threw: " + strings.TrimPrefix(message, "Uncaught "))
	case isObject:
		return value.Parse([]byte(formatObject(result.Result)))
	case result.Result.UnserializableValue != "": // JSON has no NaN, Infinity or BigInt.
		return string(result.Result.UnserializableValue), nil
	case len(result.Result.Value) == 0:
		return nil, nil
	}
	return value.Parse(result.Result.Value)
}

// cleanUpScript releases a script's objects. It also ends a script that has run out of time, since an
// endless loop would block the tab for good.
func (a action) cleanUpScript() {
	ctx, cancel := context.WithTimeout(a.tab.ctx, timeouts.Limit(bestEffortTimeout))
	defer cancel()
	if a.ctx.Err() != nil {
		_, _ = cdp.Call(ctx, a.session(), runtime.TerminateExecution, cdp.Empty{})
	}
	params := runtime.ReleaseObjectGroupParams{ObjectGroup: objectGroup}
	_, _ = cdp.Call(ctx, a.session(), runtime.ReleaseObjectGroup, params)
}

// pageWorld returns the unique id of the page's own world. Unlike the ordinary id, it is never given
// to a later page, so a script cannot land in an origin for which it has no permission.
func (a action) pageWorld() (uniqueID string, err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, w := range a.session().worlds {
		if a.isTop(w.frame) && w.origin == a.origin {
			return w.uniqueID, nil
		}
	}
	return "", errors.New("the page has not loaded, or runs no scripts")
}
