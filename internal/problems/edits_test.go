package problems

import (
	"fmt"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/problems/suggest"
	"github.com/termlsp/termlsp/internal/record"
)

const program = "a\nb\nc\nd\nerror\n"

// withEdit reports the last line of the program, with an edit that replaces some of its lines.
func withEdit(t *testing.T, first, count int, lines ...string) *fixture {
	f := newFixture(t, program)
	analysis := f.analysis("1", "make", 1, 5)
	analysis.Locations[0].Edits = []record.Edit{{Changes: suggest.NewSource(f.path, program).ReplaceLines(first, count, lines)}}
	f.Set(analysis)
	return f
}

func (f *fixture) wantEditAt(when, want string) {
	f.t.Helper()
	var lines []string
	for _, edit := range f.In(f.path)[0].Edits {
		for _, change := range edit.Changes {
			lines = append(lines, fmt.Sprint(change.Line))
		}
	}
	if got := strings.Join(lines, " "); got != want {
		f.t.Errorf("%s: the edit is at %q, want %q", when, got, want)
	}
}

func TestAnEditIsOfferedOnlyWhileItsLinesAreAsTheyWere(t *testing.T) {
	f := withEdit(t, 2, 2, "new")
	f.wantEditAt("at first", "2 3")
	f.Show(f.path, "top\n"+program)
	f.wantEditAt("below a new line", "3 4")
	f.Show(f.path, "a\nb\nC\nd\nerror\n")
	f.wantEditAt("with a line changed", "")
	f.Show(f.path, "a\nb\nbetween\nc\nd\nerror\n")
	f.wantEditAt("with a line between", "")
	f.Show(f.path, program)
	f.wantEditAt("after an undo", "2 3")
	f.Hide(f.path)
	f.save("a\nB\nc\nd\nerror\n")
	f.wantEditAt("at once after a change on disk", "")
}

func TestALineIsNotAddedTwice(t *testing.T) {
	f := withEdit(t, 2, 0, "#include <x>")
	f.Show(f.path, "a\n#include <y>\nb\nc\nd\nerror\n")
	f.wantEditAt("after another", "3")
	f.Show(f.path, "a\n#include <x>\n#include <y>\nb\nc\nd\nerror\n")
	f.wantEditAt("once applied", "")
}
