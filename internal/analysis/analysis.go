// Package analysis works out what commands mean: their fixes, the source lines that they complain about, and
// their risk. It passes that on to the board of problems, the history and the linked processes.
//
// The [Analyzer] answers questions by the id of a command or a fix. It has a [Tracker] for each terminal. To
// see what happens when a command ends, start at Tracker.complete in results.go.
package analysis

import (
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/history"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/workspace"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/quickfix"
)

// Options are what an analyzer works with.
type Options struct {
	Settings  *config.Store
	Workspace *workspace.Workspace
	Guard     *privacy.Guard
	History   *history.Store  // nil where none is kept
	Board     *problems.Board // nil where nobody shows diagnostics
	// OnFixes gets all of a command's fixes, each time that there are more. It may be nil, and must neither
	// block nor call the analyzer.
	OnFixes func(record.Command, []record.Fix)
}

// Analyzer is safe for concurrent use. It never calls a terminal while it holds its lock, because terminals
// call it while they hold theirs.
type Analyzer struct {
	settings  *config.Store
	workspace *workspace.Workspace
	guard     *privacy.Guard
	history   *history.Store
	board     *problems.Board
	onFixes   func(record.Command, []record.Fix)
	observers []Observer
	engine    quickfix.Engine
	patterns  sync.Map       // the settings' patterns, compiled
	working   sync.WaitGroup // counts the trackers whose terminal is open, or has commands left to analyse

	mu            sync.Mutex
	trackers      []*Tracker // of the open terminals, oldest first
	providers     []*Provider
	lastFailure   *record.Command
	failureStands bool // its terminal has not moved on, no command has ended since, and it has not been dismissed
}

// New returns an analyzer that tracks no terminal yet.
func New(options Options) *Analyzer {
	return &Analyzer{
		settings: options.Settings, workspace: options.Workspace, guard: options.Guard,
		history: options.History, board: options.Board, onFixes: options.OnFixes,
	}
}

// Observer hears, with no lock held, of the commands of every terminal.
type Observer interface {
	// Analysed comes as it does for a Follower. hasCleared says that the news has cleared a check's problem.
	Analysed(news record.Analysis, hasCleared bool)
	Closed(terminalID string)
}

// Observe adds an observer. Call it before any terminal opens.
func (a *Analyzer) Observe(observer Observer) { a.observers = append(a.observers, observer) }

// Wait waits, for a while at most, until every terminal has closed and all its commands have been analysed.
func (a *Analyzer) Wait(timeout time.Duration) {
	done := make(chan struct{})
	go func() {
		a.working.Wait()
		close(done)
	}()
	awaitFor(done, timeout)
}

// Drain is Tracker.Drain for every open terminal.
func (a *Analyzer) Drain(timeout time.Duration) {
	for _, t := range a.openTrackers() {
		t.terminal.Running() // A terminal announces a command's end, and queues it, under the lock that this waits for.
		t.Drain(timeout)
	}
}

func (a *Analyzer) openTrackers() []*Tracker {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.Clone(a.trackers)
}

// trackerOf returns the tracker that a command or a fix belongs to, or nil if its terminal has closed.
func (a *Analyzer) trackerOf(id string) *Tracker {
	for _, t := range a.openTrackers() {
		if t.terminal.ID() == terminal.IDOf(id) {
			return t
		}
	}
	return nil
}

// SettingsDir is the directory whose settings hold for a command. One on another host has none here.
func (a *Analyzer) SettingsDir(command record.Command) string {
	if command.Host != "" {
		return a.workspace.Root()
	}
	return command.Cwd
}

func (a *Analyzer) settingsFor(command record.Command) config.Settings {
	return a.settings.For(a.SettingsDir(command))
}

// Pattern compiles a pattern of the settings, which have checked it already. "" gives nil.
func (a *Analyzer) Pattern(source string) *regexp.Regexp {
	if source == "" {
		return nil
	}
	compiled, found := a.patterns.Load(source)
	if !found {
		compiled, _ = a.patterns.LoadOrStore(source, regexp.MustCompile(source))
	}
	return compiled.(*regexp.Regexp)
}
