package analysis

import (
	"slices"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
)

// Follower hears, in order and with no lock held, all that the owner of a terminal works out. A link to other
// processes is one.
type Follower interface {
	Described(record.Terminal)
	// Analysed comes at a command's start, now and then while it prints, and at its end.
	Analysed(record.Analysis)
	Ended(exitCode *int)
	// Workspaces lists the folders of the editors that may see a directory.
	Workspaces(dir string) []string
}

// Tracker analyses the commands of one terminal, and keeps the results and the fixes that it has offered. It
// goes on answering once the terminal has closed. It is safe for concurrent use.
type Tracker struct {
	analyzer *Analyzer
	terminal *terminal.Terminal
	follower Follower // may be nil
	queue    queue

	// These are guarded by the terminal's lock.
	settings *config.Bounded
	exports  cmdline.Exports
	page     *pageReader // of a tab's current page

	mu       sync.Mutex
	results  []*result // oldest first
	offered  []offeredFix
	fixCount int // of the fixes ever offered
	newest   News
}

// News is the last that has been worked out in a terminal, and that the board has had.
type News struct {
	At        time.Time
	CommandID string
	Output    string
	Addresses []string
	LastCheck LastCheck // may be of an earlier command
}

// Newest returns the terminal's latest news, or the zero value.
func (t *Tracker) Newest() News {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.newest
}

// Track starts to analyse a terminal that has had no event yet. follower may be nil.
func (a *Analyzer) Track(opened *terminal.Terminal, settings *config.Bounded, follower Follower) *Tracker {
	t := &Tracker{analyzer: a, terminal: opened, settings: settings, follower: follower}
	a.working.Add(1)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.trackers = append(a.trackers, t)
	return t
}

// Unlist keeps the terminal's commands and fixes from being found by their ids.
func (t *Tracker) Unlist() {
	a := t.analyzer
	a.mu.Lock()
	defer a.mu.Unlock()
	a.trackers = slices.DeleteFunc(a.trackers, func(other *Tracker) bool { return other == t })
}

// Changed takes the terminal's event of that name, and so do Started and Closed. A command's end comes
// through its reader.
func (t *Tracker) Changed(info record.Terminal) {
	t.tellFollower(func(f Follower) { f.Described(info) })
}

// Started is like Changed.
func (t *Tracker) Started(command record.Command) {
	if t.terminal.Local != nil { // A mirror's start comes through Reflect.
		t.queue.add(func() { t.publish(record.Analysis{Command: command}) })
	}
}

// Closed is like Changed.
func (t *Tracker) Closed(info record.Terminal) {
	t.tellFollower(func(f Follower) { f.Ended(info.ExitCode) })
	for _, observer := range t.analyzer.observers {
		t.queue.add(func() { observer.Closed(info.ID) })
	}
	t.queue.add(t.analyzer.working.Done)
}

// tellFollower goes through the queue, so that an event keeps its place among the results.
func (t *Tracker) tellFollower(tell func(Follower)) {
	if t.follower != nil {
		t.queue.add(func() { tell(t.follower) })
	}
}

func (t *Tracker) publish(analysis record.Analysis) {
	hasCleared := t.analyzer.board != nil && t.analyzer.board.Set(analysis)
	command := analysis.Command
	if !command.Ended() {
		t.analyzer.noteStart(command)
	}
	t.mu.Lock()
	t.newest = News{
		At: time.Now(), CommandID: command.ID, Output: command.Output, Addresses: analysis.Addresses,
		LastCheck: t.newest.LastCheck.after(analysis, hasCleared),
	}
	t.mu.Unlock()
	if t.follower != nil {
		t.follower.Analysed(analysis)
	}
	for _, observer := range t.analyzer.observers {
		observer.Analysed(analysis, hasCleared)
	}
}

// Drain waits, for a while at most, until all that has happened has been analysed.
func (t *Tracker) Drain(timeout time.Duration) {
	done := make(chan struct{})
	t.queue.add(func() { close(done) })
	awaitFor(done, timeout)
}

func awaitFor(done <-chan struct{}, timeout time.Duration) {
	select {
	case <-done:
	case <-time.After(timeout):
	}
}
