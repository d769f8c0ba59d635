// Package core puts the pipeline together for every face: it holds the terminals, passes on
// their events, and answers questions about them.
package core

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/history"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/quickfix"
)

// MaxTerminals is how many terminals may be open at once.
const MaxTerminals = 256

// Listener hears of every terminal's events. It must neither block nor call back.
type Listener interface {
	terminal.Listener
	// Opened tells of a terminal that nobody asked for: an agent's, a tab, or one that has linked itself.
	Opened(record.Terminal)
	// Found gives all of a command's offline fixes, each time that there are more.
	Found(command record.Command, fixes []record.Fix)
}

// NopListener is the Listener of a face that wants no events, and a base for one that wants few.
type NopListener struct{}

//revive:disable:exported They are Listener's.

func (NopListener) Opened(record.Terminal)             {}
func (NopListener) Changed(record.Terminal)            {}
func (NopListener) Started(record.Command)             {}
func (NopListener) Executed(record.Command)            {}
func (NopListener) Closed(record.Terminal)             {}
func (NopListener) Found(record.Command, []record.Fix) {}

//revive:enable:exported

// Core is safe for concurrent use. It never calls a terminal while it holds its own lock,
// because terminals call it while they hold theirs.
type Core struct {
	settings *config.Store
	guard    *privacy.Guard
	listener Listener
	open     sync.WaitGroup
	engine   quickfix.Engine
	id       string
	history  *history.Store           // nil where none is kept
	follow   func(*Terminal) Follower // may be nil
	patterns sync.Map                 // of the settings, compiled
	board    *problems.Board          // nil where nobody shows diagnostics

	mu           sync.Mutex
	roots        []string
	terminals    []*Terminal // in the order opened
	clock        uint64
	attached     []*Attachment
	providers    []*Provider
	lastFailure  *result
	standsFailed bool // no command has ended since
}

// New returns a core with no terminals.
func New(settings *config.Store, listener Listener) *Core {
	c := &Core{id: terminal.NewID(), settings: settings, listener: listener}
	c.guard = privacy.New(privacy.Process(), settings, c.Root)
	return c
}

// Guard is what everything passes through on its way to a model, an agent or the disk.
func (c *Core) Guard() *privacy.Guard { return c.guard }

// SetRoots names the workspace's folders. The first is where terminals start.
func (c *Core) SetRoots(roots []string) {
	c.mu.Lock()
	c.roots = roots
	c.rescope()
	c.mu.Unlock()
	for _, root := range roots {
		c.guard.Visit(root)
	}
	c.settings.For(c.Root()) // so that a broken file is reported now
}

// Root is the workspace's first folder, or else the working directory.
func (c *Core) Root() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.roots) > 0 {
		return c.roots[0]
	}
	dir, _ := os.Getwd() // "" is refused where a directory is needed
	return dir
}

// Absolute takes a relative directory from the root.
func (c *Core) Absolute(dir string) string {
	if filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return filepath.Join(c.Root(), dir)
}

// Create starts a managed terminal. The caller starts the reading, with Start.
func (c *Core) Create(options terminal.Options, spawn terminal.Spawn) (*Terminal, error) {
	return c.add(options, spawn.Env, nil, func(options terminal.Options) (*terminal.Terminal, error) {
		return terminal.Create(options, spawn)
	})
}

// Observe opens a terminal whose PTY is an editor's.
func (c *Core) Observe(options terminal.Options) (t *Terminal, launch *terminal.Launch, err error) {
	t, err = c.add(options, nil, nil, func(options terminal.Options) (opened *terminal.Terminal, err error) {
		opened, launch, err = terminal.Observe(options)
		return opened, err
	})
	return t, launch, err
}

func (c *Core) add(options terminal.Options, env map[string]string, attachment *Attachment,
	open func(terminal.Options) (*terminal.Terminal, error),
) (*Terminal, error) {
	if len(c.Terminals()) >= MaxTerminals {
		return nil, record.Refuse(record.Limit, "%d terminals are open, which is the limit; close one first", MaxTerminals)
	}
	t := &Terminal{core: c, attachment: attachment, changed: make(chan struct{})}
	for name, value := range env {
		c.guard.Secrets.AddVariables([]string{name + "=" + value})
	}
	options.Reported = c.variablesListener()
	options.Environ = func(variables []string) { panics.Recover(func() { c.guard.Secrets.AddVariables(variables) }) }
	options.Unknown = isUnknown
	if options.Cwd, options.Listener = c.Absolute(options.Cwd), (*events)(t); options.Read == nil {
		options.Read = t.read
	}
	options.Hosts, options.Superseded = t.hosts, t.superseded
	options.Limits = func(dir string) terminal.Limits {
		settings := c.settings.For(dir)
		if options.Agent {
			settings.Buffer.MaxOutputBytes = settings.Run.MaxOutputBytes
		}
		return terminal.Limits(settings.Buffer)
	}
	var err error
	if t.Terminal, err = open(options); err != nil {
		return nil, err
	}
	c.open.Add(1)
	info := t.Info()
	if c.follow != nil && attachment == nil {
		t.follower = c.follow(t)
	}
	c.mu.Lock()
	c.terminals, t.pid, t.agent = append(c.terminals, t), info.PID, info.Agent
	c.rescope()
	c.mu.Unlock()
	if !info.Agent && !t.IsTab() {
		t.Focus()
	}
	if info.Agent || t.IsTab() || attachment != nil {
		c.listener.Opened(info)
	}
	return t, nil
}

// Terminals lists the open terminals, oldest first.
func (c *Core) Terminals() []*Terminal {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.terminals)
}

// Terminal finds an open terminal. "" is the one most recently focused, opened or run in.
func (c *Core) Terminal(id string) (*Terminal, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if id == "" {
		if len(c.terminals) == 0 {
			return nil, record.Refuse(record.TerminalNotFound, "no terminal is open")
		}
		return slices.MaxFunc(c.terminals, func(a, b *Terminal) int { return cmp.Compare(a.activeAt, b.activeAt) }), nil
	}
	if at := slices.IndexFunc(c.terminals, func(t *Terminal) bool { return t.ID() == id }); at >= 0 {
		return c.terminals[at], nil
	}
	return nil, record.Refuse(record.TerminalNotFound, "there is no terminal %.60q; it may have closed", id)
}

// Command finds a command, and its terminal.
func (c *Core) Command(id string) (*Terminal, record.Command, error) {
	if t := c.owner(id); t != nil {
		if command, found := t.Command(id); found {
			return t, command, nil
		}
	}
	return nil, record.Command{}, record.Refuse(record.CommandNotFound,
		"there is no command %.60q; its terminal may have closed, or newer commands replaced it (see buffer.commands)", id)
}

// owner returns the terminal whose id starts that of a command or a fix, or nil.
func (c *Core) owner(id string) *Terminal {
	terminalID, _, _ := strings.Cut(id, "-")
	if t, err := c.Terminal(terminalID); err == nil && terminalID != "" {
		return t
	}
	return nil
}

// lastWork is how long the last commands have to be analysed, and again to be stored.
const lastWork = time.Second

// Close closes every terminal, and waits until their shells have ended.
func (c *Core) Close() {
	terminals := c.Terminals()
	for _, t := range terminals {
		t.Close()
	}
	c.open.Wait()
	for _, t := range terminals {
		t.Settle(timeouts.Limit(lastWork))
	}
	if c.history != nil {
		c.history.Close(timeouts.Limit(lastWork))
	}
	if c.board != nil {
		c.board.Close()
	}
}
