package browser

import (
	"context"
	_ "embed"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

//go:embed script/page.js
var pageScript string

// frame is a document in a tab.
type frame struct {
	session *session
	id      cdp.FrameID
	origin  string
}

// follow connects to a frame that has a process of its own, as one of another site does.
func (t *tab) follow(id target.ID) *session {
	t.attaching.Lock()
	defer t.attaching.Unlock()
	t.mu.Lock()
	s := t.frames[id]
	t.mu.Unlock()
	if s != nil {
		return s
	}
	ctx, cancel := context.WithTimeout(t.ctx, timeouts.Limit(lastWords))
	defer cancel()
	err := poll(ctx, func() (bool, error) {
		found, err := cdp.Call(ctx, t.link.browser, target.GetTargetInfo, target.GetTargetInfoParams{TargetID: id})
		if err != nil || found.TargetInfo.URL == "" {
			return false, err
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		t.noteOrigin(cdp.FrameID(id), found.TargetInfo.ParentFrameID, found.TargetInfo.URL)
		return true, nil
	})
	if err == nil {
		s, err = t.connect(ctx, id)
	}
	if err != nil { // it has gone again
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.frames[id] = s
	return s
}

// noteOrigin is called with the tab locked.
func (t *tab) noteOrigin(id, parent cdp.FrameID, address string) {
	if t.frameOrigins[id] = originOf(address); strings.HasPrefix(address, "about:") && parent != "" {
		t.frameOrigins[id] = t.frameOrigins[parent]
	}
}

// dropFrames lets go of the frames that the browser no longer lists.
func (t *tab) dropFrames(listed []*target.Info) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.frames, func(id target.ID, s *session) bool {
		gone := !slices.ContainsFunc(listed, func(info *target.Info) bool { return info.TargetID == id })
		if gone {
			go panics.Recover(s.detach)
		}
		return gone
	})
}

// frames lists the page, then the frames in it that are of its origin or of a shared one.
func (a action) frames() ([]frame, error) {
	targets, err := cdp.Call(a.ctx, a.link.browser, target.GetTargets, target.GetTargetsParams{})
	if err != nil {
		return nil, err
	}
	a.dropFrames(targets.TargetInfos)
	var frames []frame
	var walk func(s *session, tree *page.FrameTree, origin string)
	walk = func(s *session, tree *page.FrameTree, origin string) {
		if !a.isTop(tree.Frame.ID) && !strings.HasPrefix(tree.Frame.URL, "about:") {
			origin = originOf(tree.Frame.URL)
		}
		if origin != a.origin && !a.browser.guard.shares(origin) {
			return
		}
		frames = append(frames, frame{s, tree.Frame.ID, origin})
		for _, child := range tree.ChildFrames {
			walk(s, child, origin)
		}
		for _, info := range targets.TargetInfos {
			if info.Type != "iframe" || info.ParentFrameID != tree.Frame.ID {
				continue
			} else if apart := a.follow(info.TargetID); apart != nil {
				if found, err := cdp.Call(a.ctx, apart, page.GetFrameTree, cdp.Empty{}); err == nil {
					walk(apart, found.FrameTree, origin)
				}
			}
		}
	}
	found, err := cdp.Call(a.ctx, a.session(), page.GetFrameTree, cdp.Empty{})
	if err == nil {
		walk(a.session(), found.FrameTree, a.origin)
	}
	return frames, err
}

func (a action) top() frame { return frame{a.session(), cdp.FrameID(a.id), a.origin} }

var errMoved = errors.New("the page has changed meanwhile")

// call runs a function of page.js in a frame, in a world that the page's own scripts cannot reach.
// The arguments go as values, never as text of the script.
func (a action) call(f frame, function string, args ...any) (any, error) {
	made, err := cdp.Call(a.ctx, f.session, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: f.id, WorldName: "termlsp"})
	if err != nil {
		return nil, moved(err)
	}
	params := runtime.CallFunctionOnParams{
		FunctionDeclaration: pageScript, ExecutionContextID: made.ExecutionContextID,
		ReturnByValue: new(true), AwaitPromise: new(true), UserGesture: new(a.permission == Change),
	}
	for _, arg := range append([]any{f.origin, function}, args...) {
		params.Arguments = append(params.Arguments, &runtime.CallArgument{Value: []byte(value.JSON(arg))})
	}
	result, err := cdp.Call(a.ctx, f.session, runtime.CallFunctionOn, params)
	if err != nil {
		return nil, moved(err)
	} else if result.ExceptionDetails != nil {
		message := strings.TrimPrefix(shown(result.ExceptionDetails.Exception), "Error: ")
		if message == errMoved.Error() {
			return nil, errMoved
		}
		return nil, errors.New(message)
	}
	text, err := value.Parse(result.Result.Value) // as JSON in a string, which keeps the order of fields
	if err != nil {
		return nil, err
	}
	return value.Parse([]byte(value.Cell(text)))
}

// moved names the protocol's several errors for a document that has been replaced.
func moved(err error) error {
	if fault, ok := errors.AsType[*cdproto.Error](err); ok && !strings.Contains(fault.Message, "crashed") {
		return errMoved
	}
	return err
}

// gather joins the lists that a function gives in every frame.
func (a action) gather(function string, args ...any) ([]any, error) {
	frames, err := a.frames()
	all := []any{}
	for i, f := range frames {
		items, err := a.call(f, function, args...)
		if err != nil && (i == 0 || a.ctx.Err() != nil) { // frames come and go
			return nil, err
		}
		all = append(all, value.List(items)...)
	}
	return all, err
}
