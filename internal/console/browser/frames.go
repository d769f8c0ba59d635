package browser

import (
	"cmp"
	"context"
	"embed"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"

	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

//go:embed script/*.js
var scriptFiles embed.FS

// pageScript is one function that holds page.js and the files that it uses, so that nothing is left in the frame.
var pageScript = sync.OnceValue(func() string {
	var body strings.Builder
	for _, name := range []string{"dom", "roles", "locate", "selectors", "picture", "page"} {
		text, _ := scriptFiles.ReadFile("script/" + name + ".js") // They are all embedded.
		body.Write(text)
	}
	return "function (...args) {\n" + body.String() + "return inPage(...args);\n}"
})

// frame is a document in a tab.
type frame struct {
	session   *session
	id        cdp.FrameID
	origin    string
	outermost cdp.FrameID // the frame of the page itself that is this one, or holds it
	closed    bool        // It may not be read, or cannot be.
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
	all, err := a.everyFrame()
	return slices.DeleteFunc(all, func(f frame) bool { return f.closed }), err
}

// everyFrame lists the page, then the frames in it, without looking into those that are closed.
func (a action) everyFrame() ([]frame, error) {
	targets, err := cdp.Call(a.ctx, a.conn.browser, target.GetTargets, target.GetTargetsParams{})
	if err != nil {
		return nil, err
	}
	a.dropFrames(targets.TargetInfos)
	// A selector may name a frame by its index, and the browser's list has no order.
	slices.SortFunc(targets.TargetInfos, func(a, b *target.Info) int {
		return cmp.Or(cmp.Compare(a.URL, b.URL), cmp.Compare(a.TargetID, b.TargetID))
	})
	var frames []frame
	var walk func(s *session, tree *page.FrameTree, parent frame)
	walk = func(s *session, tree *page.FrameTree, parent frame) {
		f := frame{session: s, id: tree.Frame.ID, origin: parent.origin}
		if !a.isTop(f.id) {
			f.outermost = cmp.Or(parent.outermost, f.id)
			if !strings.HasPrefix(tree.Frame.URL, "about:") {
				f.origin = originOf(tree.Frame.URL)
			}
		}
		f.closed = f.origin != a.origin && !a.browser.guard.shares(f.origin)
		frames = append(frames, f)
		if f.closed {
			return
		}
		for _, child := range tree.ChildFrames {
			walk(s, child, f)
		}
		// A frame in another process is not in the tree, but is a target of its own.
		for _, info := range targets.TargetInfos {
			if info.Type != "iframe" || info.ParentFrameID != f.id {
				continue
			}
			if child, tree := a.remoteFrame(info.TargetID); tree != nil {
				walk(child, tree, f)
			} else {
				id := cdp.FrameID(info.TargetID)
				frames = append(frames, frame{id: id, outermost: cmp.Or(f.outermost, id), closed: true})
			}
		}
	}
	found, err := cdp.Call(a.ctx, a.session(), page.GetFrameTree, cdp.Empty{})
	if err == nil {
		walk(a.session(), found.FrameTree, a.top())
	}
	return frames, err
}

// remoteFrame returns the session and the tree of a frame in another process. The tree is nil if it does not answer.
func (a action) remoteFrame(id target.ID) (*session, *page.FrameTree) {
	s := a.attachFrame(id)
	if s == nil {
		return nil, nil
	}
	found, _ := cdp.Call(a.ctx, s, page.GetFrameTree, cdp.Empty{})
	return s, found.FrameTree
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
		FunctionDeclaration: pageScript(),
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

// inFrames calls a function in the frame of an index, or with anyFrame in each, and passes on the results.
// It returns all the frames.
func (a action) inFrames(only int, each func(frame, any), function string, args ...any) ([]frame, error) {
	frames, err := a.frames()
	for i, f := range frames {
		if only != anyFrame && only != i {
			continue
		}
		result, err := a.call(f, function, args...)
		if err == nil {
			each(f, result)
		} else if i == 0 || i == only || a.ctx.Err() != nil { // The other frames come and go.
			return nil, err
		}
	}
	return frames, err
}

// gather joins the lists that a function gives in those frames.
func (a action) gather(only int, function string, args ...any) ([]any, error) {
	all := []any{}
	_, err := a.inFrames(only, func(_ frame, items any) { all = append(all, value.List(items)...) }, function, args...)
	return all, err
}
