package core

import (
	"context"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/workspace"
	"github.com/termlsp/termlsp/internal/terminal"
)

// Follower hears, in order and with no lock held, all that the owner of a terminal works out.
type Follower interface {
	Described(record.Terminal)
	// Analysed comes at a command's start, now and then while it prints, and at its end.
	Analysed(record.Analysis)
	Ended(exitCode *int)
	// Workspaces lists the folders of the editors that may see a directory.
	Workspaces(dir string) []string
}

// Follow names what gives each terminal of this process its follower, or nil. Call it before any opens.
func (c *Core) Follow(follow func(*Terminal) Follower) { c.follow = follow }

// Sees reports whether a directory is in the workspace.
func (c *Core) Sees(dir string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return workspace.Of(c.roots).Holds(dir)
}

// Scope is what an editor may see of a wrapped terminal.
type Scope struct {
	Folders workspace.Folders
	Whole   bool // the editor launched it
}

// Remote is the process that owns a wrapped terminal.
type Remote interface {
	// Rescope and Watch must not block.
	Rescope(Scope)
	Watch(raw, text bool)
	Type(context.Context, terminal.Suggestion) error
	// Write sends at once, so that keys keep their order.
	Write(keys []byte) (wait func(context.Context) error)
	Text(ctx context.Context, maxChars int) (text string, truncated bool, err error)
}

// Identity is how a wrapped terminal introduces itself.
type Identity struct {
	TerminalID string
	EditorID   string // of the core whose editor launched it
	Session    int    // the process that leads the terminal which it wraps; 0 if it wraps none
}

// Attachment is a wrapped terminal's link to this core. Its methods are called one at a time.
type Attachment struct {
	Identity
	core     *Core
	remote   Remote
	terminal *Terminal // nil until it comes into scope
	scope    *Scope    // as last sent; guarded by the core's lock
}

// ID is what an editor puts in TERMLSP_EDITOR, to see all of a terminal that it launches.
func (c *Core) ID() string { return c.id }

// Attach takes a wrapped terminal, and tells its owner the scope.
func (c *Core) Attach(identity Identity, remote Remote) *Attachment {
	a := &Attachment{Identity: identity, core: c, remote: remote}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.attached = append(c.attached, a)
	c.rescope()
	return a
}

// rescope is called with the core locked.
func (c *Core) rescope() {
	if len(c.attached) == 0 {
		return
	}
	folders := workspace.Of(c.roots)
	for _, a := range c.attached {
		scope := Scope{folders, a.EditorID == c.id || slices.ContainsFunc(c.terminals, a.runsIn)}
		if a.scope == nil || a.scope.Whole != scope.Whole || !slices.Equal(a.scope.Folders, folders) {
			a.scope = &scope
			a.remote.Rescope(scope)
		}
	}
}

func (a *Attachment) runsIn(t *Terminal) bool {
	return t.attachment == nil && (t.hosted == a.TerminalID || t.pid != 0 && t.pid == a.Session)
}

func (t *Terminal) hosts(id string) {
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	if t.hosted != id {
		t.hosted = id
		t.core.rescope()
	}
}

// superseded reports whether a wrapped terminal runs in this one, and reports its commands.
func (t *Terminal) superseded() bool {
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	return slices.ContainsFunc(t.core.attached, func(a *Attachment) bool { return a.runsIn(t) })
}

// Remote is the owner of a wrapped terminal, or nil for one of this process.
func (t *Terminal) Remote() Remote {
	if t.attachment == nil {
		return nil
	}
	return t.attachment.remote
}

// Describe opens the terminal, or changes its description.
func (a *Attachment) Describe(info record.Terminal) (err error) {
	if info.ID = a.TerminalID; a.terminal == nil {
		a.terminal, err = a.core.add(terminal.Options{Cwd: info.Cwd}, nil, a, func(options terminal.Options) (*terminal.Terminal, error) {
			return terminal.Mirror(info, options), nil
		})
		if err != nil {
			return err
		}
	}
	a.terminal.Describe(info)
	return nil
}

// Analysed takes a command, running or finished, with what its owner has worked out.
func (a *Attachment) Analysed(analysis record.Analysis) {
	t, command := a.terminal, analysis.Command
	if t == nil || !strings.HasPrefix(command.ID, a.TerminalID+"-") {
		return
	}
	var ended *result
	if !t.Reflect(command, func() { ended = t.expect(command) }) {
		return
	}
	if ended != nil {
		close(ended.fixed) // The owner has judged the line already.
	}
	settings := a.core.settingsFor(command)
	analysis.Locations = wanted(command, a.core.inWorkspace(analysis.Locations), settings.Diagnostics)
	if t.publish(analysis); ended == nil {
		return
	}
	defer close(ended.done)
	if settings.Fixes.Enabled {
		t.addFixes(ended, analysis.Fixes)
	}
	t.askProviders(ended)
	a.core.mu.Lock()
	defer a.core.mu.Unlock()
	ended.locations = analysis.Locations
}

// inWorkspace keeps the locations that are in the editor's folders, under the names that it knows.
func (c *Core) inWorkspace(locations []record.Location) (kept []record.Location) {
	c.mu.Lock()
	folders := workspace.Folders(c.roots)
	c.mu.Unlock()
	admit := func(place *record.Place) (inside bool) {
		if len(folders) == 0 {
			return true
		}
		place.Path, inside = folders.Respell(place.Path)
		return inside && 0 <= place.Start && place.Start <= place.End && place.End <= len(place.Text)
	}
	for _, location := range locations {
		all := location.Related
		location.Related = nil
		for _, related := range all {
			if admit(&related.Place) {
				location.Related = append(location.Related, related)
			}
		}
		if admit(&location.Place) {
			kept = append(kept, location)
		}
	}
	return kept
}

// Relay takes output for the terminal's subscribers.
func (a *Attachment) Relay(raw, text []byte) {
	if a.terminal != nil {
		a.terminal.Relay(raw, text)
	}
}

// Detach closes the terminal here. exitCode is nil unless its shell has ended.
func (a *Attachment) Detach(exitCode *int) {
	a.core.mu.Lock()
	a.core.attached = slices.DeleteFunc(a.core.attached, func(other *Attachment) bool { return other == a })
	a.core.mu.Unlock()
	if a.terminal != nil {
		a.terminal.EndMirror(exitCode)
	}
}
