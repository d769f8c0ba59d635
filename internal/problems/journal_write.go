package problems

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
)

// These keep one run from pushing all others out of the journal.
const (
	maxCheckBytes    = 64 << 10
	maxProblemsBytes = 256 << 10
)

// WriteJournal adds an entry. A check that is very long, or that mask would change, is written as by WriteOutcome.
func WriteJournal(entry Entry, mask func(string) string) error {
	var written, withheld []record.Check
	room := maxCheckBytes
	for _, check := range entry.Checks {
		if text := encode(check); len(text) <= room && mask(text) == text {
			written = append(written, check)
			room -= len(text)
		} else {
			withheld = append(withheld, check)
		}
	}
	err := WriteOutcome(withheld, entry.Problems)
	entry.Checks = written
	entry.Problems = shortened(entry.Problems)
	if len(entry.Checks)+len(entry.Problems) == 0 {
		return err
	}
	return errors.Join(err, appendEntry(entry))
}

// WriteOutcome is for the checks of a private command, which has also found some problems. It notes which of the
// journal's problems are over, as if the user had cleared them, and nothing of the command, not even its time.
func WriteOutcome(checks []record.Check, found []record.Location) error {
	if len(checks) == 0 {
		return nil
	}
	isFoundAgain := map[string]bool{}
	for _, problem := range found {
		isFoundAgain[placeKey(problem)] = true
	}
	var judge verdict.Judge
	var outcome Entry
	open, _ := standing(ReadJournal())
	for _, entry := range open {
		cleared := record.Check{Dismissed: true, CommandID: entry.CommandID}
		for _, problem := range entry.Problems {
			ends := func(check record.Check) bool { return Ends(&judge, check, entry.CommandID, problem) }
			if !isFoundAgain[placeKey(problem)] && slices.ContainsFunc(checks, ends) {
				cleared.Only = append(cleared.Only, placeKey(problem))
				cleared.At = slices.MaxFunc([]time.Time{cleared.At, problem.SeenAt.Add(1)}, time.Time.Compare)
			}
		}
		if len(cleared.Only) > 0 {
			outcome.Checks = append(outcome.Checks, cleared)
		}
	}
	if len(outcome.Checks) == 0 {
		return nil
	}
	return appendEntry(outcome)
}

// placeKey tells one of a command's problems from its others.
func placeKey(problem record.Location) string {
	return checksum(fmt.Sprint(problem.Subject.Path, problem.Line, problem.Start, problem.Subject.Test, problem.Code))
}

func checksum(text string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))) }

// WithoutSource returns copies of problems for the journal. Each has a checksum in the place of its source line, by
// which a board finds that line again.
func WithoutSource(problems []record.Location) []record.Location {
	problems = slices.Clone(problems)
	for i, problem := range problems {
		problems[i], _ = problem.WithPlaces(func(place *record.Place) bool {
			place.Text = checksum(toUTF8(place.Text))
			return true
		})
	}
	return problems
}

// shortened gives up first the details of problems that are too long together, and then the mildest of them.
func shortened(problems []record.Location) []record.Location {
	if len(encode(problems)) <= maxProblemsBytes {
		return problems
	}
	slices.SortStableFunc(problems, func(a, b record.Location) int { return cmp.Compare(a.Severity, b.Severity) })
	room := maxProblemsBytes
	for i := range problems {
		problems[i].Message, _, _ = strings.Cut(problems[i].Message, "\n")
		problems[i].Related = nil
		problems[i].Heading = ""
		problems[i].Edits = nil
		room -= len(encode(problems[i]))
		if room < 0 {
			return problems[:i]
		}
	}
	return problems
}

func encode(plainData any) string {
	text, _ := json.Marshal(plainData) // Only channels, functions and the like cannot be encoded.
	return string(text)
}
