package problems

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/rundir"
)

func withJournal(t *testing.T, text string) *fixture {
	t.Setenv(rundir.Variable, filepath.Join(t.TempDir(), "run"))
	return newFixture(t, text)
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) store(analysis record.Analysis) {
	entry := Entry{
		Verdict: Verdict{CommandID: analysis.Command.ID, Checks: analysis.Verdict},
		Command: &analysis.Command, Problems: WithoutSource(analysis.Locations),
	}
	f.must(WriteJournal(entry, strings.NewReplacer("hunter2", "***").Replace))
}

func (f *fixture) follow() { f.FollowJournal(func(entry Entry) Entry { return entry }) }

func (f *fixture) journalText() string {
	path, _ := journalPath()
	text, err := os.ReadFile(path)
	f.must(err)
	return string(text)
}

func TestABoardThatHasOnlyTheJournalEqualsOneThatSawItAll(t *testing.T) {
	early := withJournal(t, "a\nb\nc\n")
	rapid.Check(t, func(rt *rapid.T) {
		early.must(RemoveJournal())
		boards := []*fixture{newFixture(t, ""), newFixture(t, "")}
		for _, f := range boards {
			f.path = early.path
		}
		for i := range rapid.IntRange(1, 6).Draw(rt, "runs") {
			line := rapid.SampledFrom([]string{"make", "lint", "test"}).Draw(rt, "line")
			numbers := rapid.SliceOfNDistinct(rapid.IntRange(1, 3), 0, 2, rapid.ID).Draw(rt, "lines")
			analysis := early.analysis(fmt.Sprint(i), line, i+1, numbers...)
			boards[0].Set(analysis)
			early.store(analysis)
		}
		boards[1].follow()
		saw, read := slices.Sorted(slices.Values(boards[0].lines())), slices.Sorted(slices.Values(boards[1].lines()))
		boards[0].Close()
		boards[1].Close()
		if !slices.Equal(saw, read) {
			rt.Fatalf("it saw %v, and read %v", saw, read)
		}
	})
}

func TestWhatWasClearedStaysCleared(t *testing.T) {
	f := withJournal(t, "a\nb\n")
	other := newFixture(t, "")
	for _, verdict := range []Verdict{other.Clear("1", nil), other.Clear("", []string{"/elsewhere"})} {
		f.must(WriteJournal(Entry{Verdict: verdict}, strings.Clone))
	}
	f.follow()
	f.report("1", "make", 1, 1)
	f.report("2", "lint", 2, 2)
	f.expect("only the first was cleared here", 2)
	if f.must(RemoveJournal()); ReadJournal() != nil {
		t.Error("the journal is still there")
	}
}

func TestAPrivateRunLeavesOnlyItsOutcome(t *testing.T) {
	f := withJournal(t, "source one\nsource two\nsource three\n")
	failed := f.analysis("1", "make", 1, 1, 2)
	f.store(failed)
	f.store(f.analysis("2", "lint", 2, 3))
	private := f.analysis("private", "make", 86400, 2)
	private.Verdict[0].Steps = append(private.Verdict[0].Steps, "unseen")
	f.must(WriteOutcome(private.Verdict, private.Locations))
	for _, word := range []string{"private", "unseen", at(86400).Format("2006-01-02"), "source"} {
		if strings.Contains(f.journalText(), word) {
			t.Errorf("%q is in the journal", word)
		}
	}
	f.follow()
	f.expect("one was mended, and one found again", 3, 2)
	f.Set(failed)
	f.expect("its own terminal tells of it", 3, 2)

	withSecret := f.analysis("3", "lint", 3)
	withSecret.Verdict[0].Wider = []string{"-DKEY=hunter2"}
	f.store(withSecret)
	f.expect("a check with a secret", 2)
	if strings.Contains(f.journalText(), "KEY") {
		t.Error("the secret's check is in the journal")
	}
}

func TestABoardFollowsTheJournalPastItsLimit(t *testing.T) {
	f := withJournal(t, "a\nb\n")
	f.follow()
	f.store(f.analysis("1", "make", 1, 1))
	f.expect("from another editor's terminal", 1)
	filler := Entry{Dir: strings.Repeat("x", maxJournalBytes)}
	f.must(appendEntry(filler))
	f.store(f.analysis("2", "lint", 2, 2))
	f.store(f.analysis("3", "make", 3))
	f.expect("in the next file", 2)
	f.must(RemoveJournal())
	f.store(f.analysis("4", "lint", 4))
	f.expect("in a new journal")
}

func TestAStoredProblemIsFoundAmongItsTwinsAfterEdits(t *testing.T) {
	f := withJournal(t, "a\ncheck()\nb\ncheck()\nc\n")
	analysis := f.analysis("1", "make", 1, 1, 4, 5)
	analysis.Locations[1].Twin, analysis.Locations[1].Twins = 1, 2
	f.store(analysis)
	f.save("new\na\ncheck()\nb\ncheck()\nmended\n")
	f.follow()
	f.expect("moved, and changed", 2, 5)
}

func TestAHugeRunKeepsItsListAndLosesItsDetails(t *testing.T) {
	f := withJournal(t, strings.Repeat("a\n", 500))
	analysis := f.analysis("1", "make", 1)
	for line := 1; line <= 500; line++ {
		analysis.Locations = append(analysis.Locations, record.Location{
			Place: record.Place{Path: f.path, Line: line, Text: "a"}, Message: "no\n" + strings.Repeat("why ", 500),
		})
	}
	f.store(analysis)
	f.follow()
	if all := f.All(); len(all) != 500 || all[0].Message != "no" || len(f.journalText()) > maxProblemsBytes {
		t.Errorf("%d problems in %d bytes", len(all), len(f.journalText()))
	}
}
