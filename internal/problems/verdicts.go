package problems

import (
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
)

// This file decides which problems a verdict ends. The terminals' news may come in any order, as it does to an editor
// that starts late, so only the times in problems and checks count.

// These bound what is remembered for news that comes out of order.
const (
	maxVerdicts = 1024
	maxEndings  = 4096
)

// Verdict is what one command has checked, or what the user has cleared.
type Verdict struct {
	CommandID string         `json:",omitempty"`
	Checks    []record.Check `json:",omitempty"`
}

// verdicts are those that the board has had.
type verdicts struct {
	recent  []Verdict
	endings map[identity]ending
}

// identity is what the reports of one problem by several commands have in common.
type identity struct{ path, source, message string }

// ending says that a problem was over at some time, whichever command had reported it before.
type ending struct {
	at        time.Time
	commandID string // of the run that checked it, and may itself have found it again
}

// quotes differ with the locale.
var quotes = strings.NewReplacer("‘", "'", "’", "'", "`", "'")

func identityOf(location record.Location) identity {
	first, _, _ := strings.Cut(location.Message, "\n")
	return identity{path: location.Path, source: location.Text, message: quotes.Replace(first)}
}

// add takes a verdict in place of the same command's last.
func (v *verdicts) add(next Verdict) {
	v.recent = slices.DeleteFunc(v.recent, func(old Verdict) bool {
		return old.CommandID == next.CommandID && next.CommandID != ""
	})
	v.push(next)
}

// addNew takes the verdicts of the commands that have none yet, and returns those.
func (v *verdicts) addNew(entries []Entry) (added []Verdict) {
	known := map[string]bool{}
	for _, old := range v.recent {
		known[old.CommandID] = old.CommandID != ""
	}
	for _, entry := range entries {
		if len(entry.Checks) > 0 && !known[entry.CommandID] {
			added = append(added, entry.Verdict)
		}
	}
	v.push(added...)
	return added
}

// push keeps all that it is given, since a whole journal may be needed for the oldest problem of a terminal.
func (v *verdicts) push(next ...Verdict) {
	excess := min(len(v.recent)+len(next)-maxVerdicts, len(next), len(v.recent))
	v.recent = append(v.recent[max(0, excess):], next...)
}

// since returns those that have checked something after one of the problems was seen.
func (v *verdicts) since(problems []record.Location) (later []Verdict) {
	if len(problems) == 0 {
		return nil
	}
	first := slices.MinFunc(problems, func(a, b record.Location) int { return a.SeenAt.Compare(b.SeenAt) })
	for _, one := range v.recent {
		if slices.ContainsFunc(one.Checks, func(check record.Check) bool { return check.At.After(first.SeenAt) }) {
			later = append(later, one)
		}
	}
	return later
}

// apply reports whether one of the verdicts covers a command's problem, and notes the first as its end.
func (v *verdicts) apply(judge *verdict.Judge, all []Verdict, commandID string, problem record.Location) bool {
	var first *ending
	for _, later := range all {
		for _, check := range later.Checks {
			isEarlier := first == nil || check.At.Before(first.at)
			if isEarlier && later.CommandID != commandID && Ends(judge, check, commandID, problem) {
				first = &ending{at: check.At, commandID: later.CommandID}
			}
		}
	}
	if first != nil {
		v.end(identityOf(problem), *first)
	}
	return first != nil
}

func (v *verdicts) end(id identity, next ending) {
	if v.endings == nil {
		v.endings = map[identity]ending{}
	}
	if next.at.After(v.endings[id].at) {
		v.endings[id] = next
	}
}

// isOver reports whether a command's problem has ended since it was seen.
func (v *verdicts) isOver(commandID string, problem record.Location) bool {
	end := v.endings[identityOf(problem)]
	return end.at.After(problem.SeenAt) && end.commandID != commandID
}

// Ends reports whether a check makes the problem of another command go.
func Ends(judge *verdict.Judge, check record.Check, commandID string, problem record.Location) bool {
	switch {
	case !check.At.After(problem.SeenAt):
		return false
	case check.Dismissed && check.CommandID != "":
		return check.CommandID == commandID && (check.Only == nil || slices.Contains(check.Only, placeKey(problem)))
	case check.Dismissed:
		return check.Scopes == nil || verdict.Within(check.Scopes, problem.Path)
	}
	return judge.Covers(check, problem)
}
