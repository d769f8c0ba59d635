package problems

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/internal/record"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type fixture struct {
	*Board
	t       *testing.T
	path    string
	changed chan struct{}
}

func newFixture(t *testing.T, text string) *fixture {
	f := &fixture{t: t, path: filepath.Join(t.TempDir(), "main.c"), changed: make(chan struct{}, 1)}
	f.Board = New(func(string, []Diagnostic) {
		select {
		case f.changed <- struct{}{}:
		default:
		}
	})
	t.Cleanup(f.Close)
	f.save(text)
	return f
}

// save writes as careful editors do: to another file, which then takes the name.
func (f *fixture) save(text string) {
	if err := os.WriteFile(f.path+"~", []byte(text), 0o600); err != nil {
		f.t.Fatal(err)
	}
	if err := os.Rename(f.path+"~", f.path); err != nil {
		f.t.Fatal(err)
	}
}

// at is a moment before the board was made.
func at(second int) time.Time { return time.Unix(int64(second), 0) }

// report gives a command's problems, as they were seen at a second. A run of the same line checks them.
func (f *fixture) report(id, line string, second int, numbers ...int) {
	f.Set(f.analysis(id, line, second, numbers...))
}

func (f *fixture) analysis(id, line string, second int, numbers ...int) record.Analysis {
	conditions := record.Conditions{Steps: []string{line}}
	analysis := record.Analysis{
		Command: record.Command{ID: id, Line: line, EndedAt: at(second)},
		Verdict: []record.Check{{At: at(second), Conditions: conditions}},
	}
	for _, number := range numbers {
		analysis.Locations = append(analysis.Locations, record.Location{
			Place:   record.Place{Path: f.path, Line: number, Text: readLines(f.path)[number-1]},
			Message: fmt.Sprint("at ", number), SeenAt: at(second), Subject: record.Subject{Conditions: conditions},
		})
	}
	return analysis
}

func (f *fixture) lines() (numbers []int) {
	for _, d := range f.In(f.path) {
		numbers = append(numbers, d.Line)
	}
	return numbers
}

func (f *fixture) expect(what string, want ...int) {
	f.t.Helper()
	for overdue := time.After(time.Minute); !slices.Equal(f.lines(), want); {
		select {
		case <-f.changed:
		case <-overdue:
			f.t.Fatalf("%s: lines %v, want %v", what, f.lines(), want)
		}
	}
}

func column(line, offset int) Position {
	return Position{line, func(text string) int { return min(offset, len(text)) }}
}

func TestAProblemGoesWhicheverCommandChecksIt(t *testing.T) {
	f := newFixture(t, "a\nb\nc\n")
	f.report("1", "make", 1, 1, 2)
	f.report("2", "lint", 2, 2, 3)
	f.expect("two commands, one line twice", 2, 3, 1)
	f.report("3", "lint", 3)
	f.expect("a passing run", 1)
	f.Clear("1", nil)
	f.expect("cleared")
}

func TestClearingAProblemClearsItsOlderReports(t *testing.T) {
	f := newFixture(t, "a\nb\n")
	f.report("1", "make", 1, 1, 2)
	f.report("2", "lint", 2, 2)
	f.Clear("2", nil)
	f.expect("cleared", 1)
}

func TestALateBoardEqualsAnEarlyOneWhateverTheOrderOfNews(t *testing.T) {
	type news struct {
		line    string
		numbers []int
	}
	rapid.Check(t, func(rt *rapid.T) {
		all := rapid.SliceOfN(rapid.Custom(func(rt *rapid.T) news {
			return news{
				rapid.SampledFrom([]string{"make", "lint", "test"}).Draw(rt, "line"),
				rapid.SliceOfNDistinct(rapid.IntRange(1, 3), 0, 2, rapid.ID).Draw(rt, "lines"),
			}
		}), 1, 6).Draw(rt, "runs")
		inOrder := make([]int, len(all))
		for i := range inOrder {
			inOrder[i] = i
		}
		var journal []Verdict
		linesAfter := func(order []int) []int {
			f := newFixture(t, "a\nb\nc\n")
			f.watcher.closed = true // Closing a real one takes milliseconds.
			f.verdicts.recent = slices.Clone(journal)
			for _, i := range order {
				f.report(fmt.Sprint(i), all[i].line, i+1, all[i].numbers...)
			}
			journal = f.verdicts.recent
			return slices.Sorted(slices.Values(f.lines()))
		}
		early, late := linesAfter(inOrder), linesAfter(rapid.Permutation(inOrder).Draw(rt, "order"))
		if !slices.Equal(early, late) {
			rt.Fatalf("in order %v, otherwise %v", early, late)
		}
	})
}

func TestRepeatsDoNotPushOtherProblemsOut(t *testing.T) {
	f := newFixture(t, "a\nb\n")
	f.report("lint", "lint", 1, 1)
	for i := range 2 * MaxCommands {
		f.report(fmt.Sprint(i), fmt.Sprint("make ", i), 2+i, 2)
	}
	f.expect("after many reports of one problem", 2, 1)
}

func TestChangesOnDisk(t *testing.T) {
	f := newFixture(t, "\ufeffa\r\nb\r\nc\r\nd\r\n")
	f.report("1", "make", 0, 1, 2, 4)
	f.save("new\na\nB\nc\nnew\nd\nnew\n")
	f.expect("moved and changed", 2, 6)
	if err := os.RemoveAll(filepath.Dir(f.path)); err != nil {
		t.Fatal(err)
	}
	f.expect("deleted")
}

func TestAChangeWithNoEventIsSeenWhenACommandEnds(t *testing.T) {
	f := newFixture(t, "")
	top := filepath.Join(filepath.Dir(f.path), "top")
	f.path = filepath.Join(top, "a", "b", "main.c")
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		t.Fatal(err)
	}
	f.save("a\n")
	f.report("1", "make", 0, 1)
	if err := os.Rename(top, top+"2"); err != nil {
		t.Fatal(err)
	}
	f.Set(record.Analysis{Command: record.Command{ID: "2", Line: "mv top top2", EndedAt: time.Now()}})
	f.expect("moved away")
}

func TestACommandThatEndsDuringASaveLosesNoProblem(t *testing.T) {
	f := newFixture(t, "a\n")
	f.watcher.close() // Only the ends of commands read the file.
	f.report("1", "make", 0, 1)
	for i, text := range []string{"", "new\na\n"} {
		f.save(text)
		f.Set(record.Analysis{Command: record.Command{ID: fmt.Sprint("true", i), Line: "true", EndedAt: time.Now()}})
	}
	if got := f.lines(); !slices.Equal(got, []int{2}) {
		t.Errorf("got %v", got)
	}
}

func TestALatin1LineEqualsTheEditorsCopy(t *testing.T) {
	f := newFixture(t, "caf\xe9\n")
	f.Set(record.Analysis{Locations: []record.Location{{Place: record.Place{Path: f.path, Line: 1, Text: "caf\xe9"}}}})
	f.Show(f.path, "\ncafé\n")
	f.expect("opened", 2)
}

func TestUnsavedChanges(t *testing.T) {
	f := newFixture(t, "a\nb\nc\n")
	f.Show(f.path, "new\na\nB\nc\n")
	f.report("1", "make", 0, 1, 2, 3)
	f.expect("found in a file that the editor has changed", 2, 4)
	f.Edit(f.path, column(1, 1), column(1, 1), "\nmore")
	f.expect("a line opened below", 2, 5)
	f.Hide(f.path)
	f.expect("closed unsaved", 1, 2, 3)
}

func TestAProblemWaitsForTheEditorToHaveItsLine(t *testing.T) {
	f := newFixture(t, "a\nc")
	f.Show(f.path, "a\nc")
	f.save("a\nnew\nc\nlast\n")
	f.report("1", "make", 0, 2, 4)
	f.expect("the editor is behind the disk", 2, 2)
	f.Show(f.path, "typed on\na\nnew\nc\nlast\n")
	f.expect("it has caught up", 3, 5)
	f.Edit(f.path, column(4, 0), column(4, 0), "x")
	f.Edit(f.path, column(2, 0), column(2, 0), "x")
	f.expect("edited")
	f.Edit(f.path, column(2, 0), column(2, 1), "")
	f.expect("undone", 3)
	f.Edit(f.path, column(2, 0), column(2, 0), "x")
	f.report("2", "make", 1)
	f.Edit(f.path, column(2, 0), column(2, 1), "")
	f.expect("checked while it was hidden")
}

func TestTwinLines(t *testing.T) {
	f := newFixture(t, "x\nx\nx\n")
	f.report("1", "make", 0, 2)
	f.Show(f.path, "x\nx\nx\n")
	f.Edit(f.path, column(1, 0), column(1, 0), "x\nx\n")
	f.expect("twins put above", 4)
	f.Edit(f.path, column(3, 0), column(4, 0), "")
	f.expect("its own line deleted")
}

func TestARunningCommandDoesNotBringBackWhatWasMended(t *testing.T) {
	f := newFixture(t, "a\nb\n")
	f.report("1", "serve", 0, 1)
	old := f.In(f.path)[0].Location
	f.save("mended\nb\n")
	f.expect("mended")
	other := record.Location{Place: record.Place{Path: f.path, Line: 2, Text: "b"}}
	f.save("a\nb\n")
	f.Set(record.Analysis{Command: record.Command{ID: "1"}, Locations: []record.Location{old, other}})
	f.expect("the old error, read again", 2)
	f.report("1", "serve", 1, 1)
	f.expect("printed by a new build", 1)
}

func TestADiagnosticIsAlwaysOnItsOwnText(t *testing.T) {
	const original = "one\ntwo\n\nthree\ntwo\n"
	f := newFixture(t, original)
	runs := 0
	rapid.Check(t, func(t *rapid.T) {
		runs++
		text := original
		f.Show(f.path, text)
		f.report(fmt.Sprint(runs), "make", runs, 1, 2, 3, 4, 5)
		position := func(offset int) Position {
			return column(strings.Count(text[:offset], "\n"), offset-1-strings.LastIndex(text[:offset], "\n"))
		}
		for range rapid.IntRange(1, 6).Draw(t, "edits") {
			from := rapid.IntRange(0, len(text)).Draw(t, "from")
			to := rapid.IntRange(from, min(len(text), from+6)).Draw(t, "to")
			typed := rapid.SampledFrom([]string{"", "x", "\n", "two\n", "\ntwo"}).Draw(t, "typed")
			edited := text[:from] + typed + text[to:]
			if rapid.Bool().Draw(t, "whole") {
				f.Show(f.path, edited)
			} else {
				f.Edit(f.path, position(from), position(to), typed)
			}
			text = edited
			for _, d := range f.In(f.path) {
				if now := lineAt(splitLines(text), d.Line-1); now != d.Text {
					t.Fatalf("the diagnostic of %q is on %q in %q", d.Text, now, text)
				}
			}
		}
	})
}
