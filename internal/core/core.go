// Package core holds the open terminals, and passes their events on to the guard, the analyzer and the face.
//
// core.go opens and finds terminals, host.go is what each of them calls, and attachment.go takes in those
// that other processes own.
package core

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/sys/workspace"
	"github.com/termlsp/termlsp/internal/terminal"
)

const (
	// maxTerminals is how many terminals may be open at once.
	maxTerminals = 256
	// drainTimeout is how long the last commands have to be analysed when the core closes.
	drainTimeout = time.Second
)

// Listener hears of every terminal's events. It must neither block nor call the core.
type Listener interface {
	terminal.Listener
	// Opened tells of a terminal that the face did not open: an agent's, a tab, one that has linked itself,
	// or one for a rerun.
	Opened(record.Terminal)
}

// NopListener ignores every event. A listener that wants only some embeds it.
type NopListener struct{}

//revive:disable:exported They are Listener's.

func (NopListener) Opened(record.Terminal)  {}
func (NopListener) Changed(record.Terminal) {}
func (NopListener) Started(record.Command)  {}
func (NopListener) Executed(record.Command) {}
func (NopListener) Closed(record.Terminal)  {}

//revive:enable:exported

// Editor types into the terminals whose PTYs are the editor's own.
type Editor interface {
	SendText(terminalID, text string, execute bool) terminal.Receipt
}

// Options are what a core works with.
type Options struct {
	Settings  *config.Store
	Workspace *workspace.Workspace
	Guard     *privacy.Guard
	Analyzer  *analysis.Analyzer
	Listener  Listener // may be nil
	Editor    Editor   // may be nil
	// OnStartUp, if set, hears of some of the variables that a shell's start-up files have set, as NAME=value.
	OnStartUp func(variables []string)
}

// Core is safe for concurrent use. It never calls a terminal while it holds its own lock, because terminals
// call it while they hold theirs.
type Core struct {
	options Options
	id      string
	follow  func(*terminal.Local) analysis.Follower // may be nil
	open    sync.WaitGroup                          // counts the terminals that have not ended

	mu        sync.Mutex
	terminals []*Terminal // oldest first
	clock     uint64      // ticks at each change of focus
	attached  []*Attachment
}

// Terminal is an open terminal, with the tracker that analyses its commands.
type Terminal struct {
	*terminal.Terminal
	Analysis *analysis.Tracker

	core *Core
	pid  int // of its shell, or 0

	// These are guarded by the core's lock.
	focusedAt uint64
	wrapperID string // the wrapped terminal that has announced itself in this one
}

// New returns a core with no terminals.
func New(options Options) *Core {
	if options.Listener == nil {
		options.Listener = NopListener{}
	}
	return &Core{options: options, id: terminal.NewID()}
}

// ID is what an editor puts in TERMLSP_EDITOR, to see all of a terminal that it launches.
func (c *Core) ID() string { return c.id }

// Follow names what gives each terminal of this process its follower. Call it before any opens.
func (c *Core) Follow(follow func(*terminal.Local) analysis.Follower) { c.follow = follow }

// SetRoots names the workspace's folders, and tells the linked terminals. The first is where terminals start.
func (c *Core) SetRoots(roots []string) {
	c.options.Workspace.SetRoots(roots)
	c.mu.Lock()
	c.rescope()
	c.mu.Unlock()
	for _, root := range roots {
		c.options.Guard.Visit(root)
	}
	c.options.Settings.For(c.options.Workspace.Root()) // This reports a broken settings file now.
}

// Create starts a managed terminal. The caller starts the reading, with Local.Start.
func (c *Core) Create(options terminal.Options, spawn terminal.Spawn) (*Terminal, error) {
	for name, value := range spawn.Env {
		c.options.Guard.Secrets.AddVariables([]string{name + "=" + value})
	}
	return c.add(options, func(options terminal.Options, host terminal.Host) (*terminal.Terminal, error) {
		return terminal.Create(options, spawn, host)
	})
}

// Observe opens a terminal whose PTY is an editor's. Given a shell, it also returns how to start that.
func (c *Core) Observe(options terminal.Options) (t *Terminal, launch *terminal.Launch, err error) {
	t, err = c.add(options, func(options terminal.Options, host terminal.Host) (opened *terminal.Terminal, err error) {
		opened, launch, err = terminal.Observe(options, host)
		return opened, err
	})
	return t, launch, err
}

// OpenLog opens a terminal that stands for a log.
func (c *Core) OpenLog(options terminal.Options) (*Terminal, error) {
	return c.add(options, func(options terminal.Options, host terminal.Host) (*terminal.Terminal, error) {
		return terminal.NewLog(options, host), nil
	})
}

// FollowPane opens a terminal for a pane of tmux. The caller starts the reading, with Local.Start.
func (c *Core) FollowPane(options terminal.Options, pane terminal.Pane) (*Terminal, error) {
	return c.add(options, func(options terminal.Options, host terminal.Host) (*terminal.Terminal, error) {
		return terminal.Follow(options, pane, host)
	})
}

// opener opens one kind of terminal.
type opener func(terminal.Options, terminal.Host) (*terminal.Terminal, error)

func (c *Core) add(options terminal.Options, open opener) (*Terminal, error) {
	if len(c.Terminals()) >= maxTerminals {
		return nil, record.Refuse(record.Limit,
			"%d terminals are open, which is the limit; close one first", maxTerminals)
	}
	options.Cwd = c.options.Workspace.Absolute(options.Cwd)
	settings := c.options.Settings.Bounded(options.Cwd)
	t := &Terminal{core: c}
	opened, err := open(options, &host{core: c, terminal: t, settings: settings, isAgents: options.Agent})
	if err != nil {
		return nil, err
	}
	info := opened.Info()
	isMirror := opened.Local == nil
	var follower analysis.Follower
	if c.follow != nil && !isMirror {
		follower = c.follow(opened.Local)
	}
	t.Terminal = opened
	t.Analysis = c.options.Analyzer.Track(opened, settings, follower)
	t.pid = info.PID

	c.open.Add(1)
	c.mu.Lock()
	c.terminals = append(c.terminals, t)
	c.rescope()
	c.mu.Unlock()
	isPersons := !info.Agent && !t.IsTab()
	if isPersons {
		t.Focus()
	}
	if !isPersons || isMirror || options.Announced {
		c.options.Listener.Opened(info)
	}
	return t, nil
}

// Terminals lists the open terminals, oldest first.
func (c *Core) Terminals() []*Terminal {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.terminals)
}

// Terminal finds an open terminal. "" is the active one: the last to be focused, opened or run in.
func (c *Core) Terminal(id string) (*Terminal, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if id == "" {
		if len(c.terminals) == 0 {
			return nil, record.Refuse(record.TerminalNotFound, "no terminal is open")
		}
		byFocus := func(a, b *Terminal) int { return cmp.Compare(a.focusedAt, b.focusedAt) }
		return slices.MaxFunc(c.terminals, byFocus), nil
	}
	for _, t := range c.terminals {
		if t.ID() == id {
			return t, nil
		}
	}
	return nil, record.Refuse(record.TerminalNotFound, "there is no terminal %.60q; it may have closed", id)
}

// TerminalOf returns the open terminal that a command belongs to, or nil.
func (c *Core) TerminalOf(commandID string) *Terminal {
	for _, t := range c.Terminals() {
		if t.ID() == terminal.IDOf(commandID) {
			return t
		}
	}
	return nil
}

// Command finds a command of an open terminal.
func (c *Core) Command(id string) (*Terminal, record.Command, error) {
	if t := c.TerminalOf(id); t != nil {
		if command, found := t.Command(id); found {
			return t, command, nil
		}
	}
	return nil, record.Command{}, terminal.NoCommand(id)
}

// Close closes every terminal, and waits until their shells have ended and their commands have been analysed.
// That includes the terminals which closed earlier.
func (c *Core) Close() {
	for _, t := range c.Terminals() {
		t.Close()
	}
	c.open.Wait()
	c.options.Analyzer.Wait(timeouts.Limit(drainTimeout))
}

// Focus makes this the active terminal.
func (t *Terminal) Focus() {
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	t.core.clock++
	t.focusedAt = t.core.clock
}

// Close takes the terminal off the list at once, and ends it.
func (t *Terminal) Close() {
	t.unlist()
	t.Terminal.Close()
}

func (t *Terminal) unlist() {
	t.Analysis.Unlist()
	t.core.mu.Lock()
	defer t.core.mu.Unlock()
	t.core.terminals = slices.DeleteFunc(t.core.terminals, func(other *Terminal) bool { return other == t })
}
