package core

import (
	"slices"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/workspace"
	"github.com/termlsp/termlsp/internal/terminal"
)

// Identity is how another process's terminal introduces itself.
type Identity struct {
	TerminalID string
	EditorID   string // of the core whose editor launched it
	Session    int    // the process that leads the terminal which it wraps; 0 if it wraps none
}

// Scope is what this process may see of another's terminal.
type Scope struct {
	Folders workspace.Folders // what runs in these
	Whole   bool              // all of it, because this editor launched it
}

// Owner is the process that owns an attached terminal.
type Owner interface {
	terminal.Owner
	// Rescope must not block.
	Rescope(Scope)
}

// Attachment is the link from another process's terminal to this core. Its methods are called one at a time.
type Attachment struct {
	Identity
	core  *Core
	owner Owner
	scope *Scope // as it was last sent; guarded by the core's lock

	// These are nil until the terminal comes into scope, and its owner describes it.
	mirror   *terminal.Mirror
	terminal *Terminal
}

// Attach takes another process's terminal, and tells its owner the scope.
func (c *Core) Attach(identity Identity, owner Owner) *Attachment {
	a := &Attachment{Identity: identity, core: c, owner: owner}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.attached = append(c.attached, a)
	c.rescope()
	return a
}

// Sees reports whether a directory is in the workspace.
func (c *Core) Sees(dir string) bool { return c.options.Workspace.Folders().Holds(dir) }

// rescope tells each owner whose scope has changed. It is called with the core locked.
func (c *Core) rescope() {
	if len(c.attached) == 0 {
		return
	}
	folders := c.options.Workspace.Folders()
	for _, a := range c.attached {
		whole := a.EditorID == c.id || slices.ContainsFunc(c.terminals, a.runsIn)
		if a.scope == nil || a.scope.Whole != whole || !slices.Equal(a.scope.Folders, folders) {
			a.scope = &Scope{Folders: folders, Whole: whole}
			a.owner.Rescope(*a.scope)
		}
	}
}

// runsIn reports whether the attached terminal is a wrapper that was started in a local one.
func (a *Attachment) runsIn(t *Terminal) bool {
	return t.Local != nil && (t.wrapperID == a.TerminalID || t.pid != 0 && t.pid == a.Session)
}

// Describe opens the mirror, or changes its description.
func (a *Attachment) Describe(info record.Terminal) (err error) {
	info.ID = a.TerminalID
	if a.terminal != nil {
		a.mirror.Describe(info)
		return nil
	}
	open := func(_ terminal.Options, host terminal.Host) (*terminal.Terminal, error) {
		a.mirror = terminal.NewMirror(info, a.owner, host)
		return a.mirror.Terminal(), nil
	}
	a.terminal, err = a.core.add(terminal.Options{Cwd: info.Cwd}, open)
	return err
}

// Analysed takes a command, running or finished, with what its owner has worked out.
func (a *Attachment) Analysed(analysis record.Analysis) {
	if a.terminal != nil && terminal.IDOf(analysis.Command.ID) == a.TerminalID {
		a.terminal.Analysis.Reflect(a.mirror, analysis)
	}
}

// Relay takes output for the terminal's watcher.
func (a *Attachment) Relay(raw, text []byte) {
	if a.terminal != nil {
		a.mirror.Relay(raw, text)
	}
}

// Detach closes the mirror. exitCode is nil unless the shell has ended.
func (a *Attachment) Detach(exitCode *int) {
	a.core.mu.Lock()
	a.core.attached = slices.DeleteFunc(a.core.attached, func(other *Attachment) bool { return other == a })
	a.core.mu.Unlock()
	if a.terminal != nil {
		a.mirror.End(exitCode)
	}
}
