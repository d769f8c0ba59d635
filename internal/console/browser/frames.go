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

// attachFrame returns a session with a frame that has a process of its own, as one of another site
// does. It returns nil if the frame has gone.
func (t *tab) attachFrame(id target.ID) *session {
	t.attaching.Lock()
	defer t.attaching.Unlock()
	t.mu.Lock()
	s := t.frames[id]
	t.mu.Unlock()
	if s != nil {
		return s
	}
	ctx, cancel := context.WithTimeout(t.ctx, timeouts.Limit(bestEffortTimeout))
	defer cancel()
	err := poll(ctx, func() (bool, error) {
		found, err := cdp.Call(ctx, t.conn.browser, target.GetTargetInfo, target.GetTargetInfoParams{TargetID: id})
		if err != nil || found.TargetInfo.URL == "" {
			return false, err
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		t.setFrameOrigin(cdp.FrameID(id), found.TargetInfo.ParentFrameID, found.TargetInfo.URL)
		return true, nil
	})
	if err == nil {
		s, err = t.connect(ctx, id)
	}
	if err != nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.frames[id] = s
	return s
}

// setFrameOrigin records a frame's origin. An about: frame has its parent's. The caller holds t.mu.
func (t *tab) setFrameOrigin(id, parent cdp.FrameID, address string) {
	t.frameOrigins[id] = originOf(address)
	if strings.HasPrefix(address, "about:") && parent != "" {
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
	targets, err := cdp.Call(a.ctx, a.conn.browser, target.GetTargets, target.GetTargetsParams{})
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
		frames = append(frames, frame{session: s, id: tree.Frame.ID, origin: origin})
		for _, child := range tree.ChildFrames {
			walk(s, child, origin)
		}
		// A frame in another process is not in the tree, but is a target of its own.
		for _, info := range targets.TargetInfos {
			if info.Type != "iframe" || info.ParentFrameID != tree.Frame.ID {
				continue
			}
			child := a.attachFrame(info.TargetID)
			if child == nil {
				continue
			}
			if found, err := cdp.Call(a.ctx, child, page.GetFrameTree, cdp.Empty{}); err == nil {
				walk(child, found.FrameTree, origin)
			}
		}
	}
	found, err := cdp.Call(a.ctx, a.session(), page.GetFrameTree, cdp.Empty{})
	if err == nil {
		walk(a.session(), found.FrameTree, a.origin)
	}
	return frames, err
}

func (a action) top() frame {
	return frame{session: a.session(), id: cdp.FrameID(a.id), origin: a.origin}
}

// errPageChanged has the same text as the error that page.js throws for it.
var errPageChanged = errors.New("the page has changed meanwhile")

// call runs a function of page.js in a frame, in a world that the page's own scripts cannot reach.
// The arguments go as values, never as text of the script.
func (a action) call(f frame, function string, args ...any) (any, error) {
	isolated, err := cdp.Call(a.ctx, f.session, page.CreateIsolatedWorld,
		page.CreateIsolatedWorldParams{FrameID: f.id, WorldName: "termlsp"})
	if err != nil {
		return nil, asPageChanged(err)
	}
	params := runtime.CallFunctionOnParams{
		FunctionDeclaration: pageScript,
		ExecutionContextID:  isolated.ExecutionContextID,
		ReturnByValue:       new(true),
		AwaitPromise:        new(true),
		UserGesture:         new(a.permission == Change),
	}
	for _, arg := range append([]any{f.origin, function}, args...) {
		params.Arguments = append(params.Arguments, &runtime.CallArgument{Value: []byte(value.JSON(arg))})
	}
	result, err := cdp.Call(a.ctx, f.session, runtime.CallFunctionOn, params)
	if err != nil {
		return nil, asPageChanged(err)
	}
	if result.ExceptionDetails != nil {
		message := strings.TrimPrefix(formatObject(result.ExceptionDetails.Exception), "Error: ")
		if message == errPageChanged.Error() {
			return nil, errPageChanged
		}
		return nil, errors.New(message)
	}
	// The script returns its result as JSON inside a string, which keeps the order of fields.
	text, err := value.Parse(result.Result.Value)
	if err != nil {
		return nil, err
	}
	return value.Parse([]byte(value.Cell(text)))
}

// asPageChanged turns the protocol's several errors for a replaced document into errPageChanged.
func asPageChanged(err error) error {
	if fault, ok := errors.AsType[*cdproto.Error](err); ok && !strings.Contains(fault.Message, "crashed") {
		return errPageChanged
	}
	return err
}

// gather joins the lists that a function gives in every frame.
func (a action) gather(function string, args ...any) ([]any, error) {
	frames, err := a.frames()
	all := []any{}
	for i, f := range frames {
		items, err := a.call(f, function, args...)
		// Inner frames come and go, so only the failure of the page itself counts.
		if err != nil && (i == 0 || a.ctx.Err() != nil) {
			return nil, err
		}
		all = append(all, value.List(items)...)
	}
	return all, err
}
