package problems

import (
	"slices"
	"sync"

	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
)

// follower is a board's place in the journal. Its lock comes before the board's.
type follower struct {
	mu     sync.Mutex
	path   string
	reader journalReader
	admit  func(Entry) Entry
}

// FollowJournal shows the problems that stand in the journal, now and as it grows. admit returns an entry with only
// what is meant for this board. Call it again when admit would let more in.
func (b *Board) FollowJournal(admit func(Entry) Entry) {
	b.follower.mu.Lock()
	b.follower.path, _ = journalPath() // Whoever listens in that directory reports a bad one.
	b.follower.reader = journalReader{}
	b.follower.admit = admit
	b.follower.mu.Unlock()
	b.readJournal(nil)
}

// readJournal takes the new entries, unless it is told which files have changed and the journal is not among them.
func (b *Board) readJournal(changed []string) {
	f := &b.follower
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.admit == nil || changed != nil && !slices.Contains(changed, f.path) || b.watcher.isClosed() {
		return
	}
	b.watcher.watch(f.path)
	entries := f.reader.next()
	sources := sourceLines{}
	for i := range entries {
		entries[i] = f.admit(entries[i])
		entries[i].Problems = sources.restore(entries[i].Problems)
	}
	b.adopt(entries)
}

// adopt takes the entries of the commands that no link has brought, which would have them unmasked.
func (b *Board) adopt(entries []Entry) {
	open, replayed := standing(entries)
	b.mu.Lock()
	defer b.mu.Unlock()
	for id, end := range replayed.endings {
		b.verdicts.end(id, end)
	}
	var judge verdict.Judge
	for _, v := range b.verdicts.addNew(entries) {
		b.dropChecked(&judge, v)
	}
	for _, entry := range open {
		if !slices.ContainsFunc(b.runs, func(r *run) bool { return r.command.ID == entry.CommandID }) {
			b.replace(&judge, record.Analysis{Command: *entry.Command, Locations: entry.Problems})
		}
	}
	b.dropEnded()
	b.publishChanges()
}

// standing replays entries, and returns those that have problems which no later one has checked, with only these.
// That spares a board all the problems that are long over.
func standing(entries []Entry) (open []Entry, replayed verdicts) {
	var judge verdict.Judge
	isEmpty := func(entry Entry) bool { return len(entry.Problems) == 0 || entry.Command == nil }
	for _, next := range entries {
		later := []Verdict{next.Verdict}
		for i, entry := range open {
			open[i].Problems = slices.DeleteFunc(entry.Problems, func(problem record.Location) bool {
				return replayed.apply(&judge, later, entry.CommandID, problem)
			})
		}
		next.Problems = slices.Clone(next.Problems)
		open = slices.DeleteFunc(append(open, next), isEmpty)
	}
	return open, replayed
}

// sourceLines has the lines of each file by their checksums.
type sourceLines map[string]map[string]string

// restore undoes WithoutSource. It leaves out the places whose line is no longer in its file.
func (s sourceLines) restore(problems []record.Location) (found []record.Location) {
	for _, problem := range problems {
		if restored, isThere := problem.WithPlaces(s.fill); isThere {
			found = append(found, restored)
		}
	}
	return found
}

func (s sourceLines) fill(place *record.Place) (found bool) {
	if s[place.Path] == nil {
		s[place.Path] = map[string]string{}
		for _, line := range readLines(place.Path) {
			s[place.Path][checksum(line)] = line
		}
	}
	place.Text, found = s[place.Path][place.Text]
	return found && place.HasSpan()
}
