package agent

import (
	"fmt"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/record"
)

func TestASelectionPicksLines(t *testing.T) {
	long := strings.Repeat("é", 600) + "needle" + strings.Repeat("x", 600)
	text := "one\n\ttwo \nthree\n" + long
	for _, c := range []struct {
		grep, lines string
		maxBytes    int
		want        string
	}{
		{"", "2-3", 99, "\ttwo \nthree | 2 of 4 lines"},
		{"", "3", 99, "three | 1 of 4 lines"},
		{"^t|o", "2-", 99, "2:\ttwo \n3:three | 2 of 4 lines"},
		{"", "1-", 10, "one\n\ttwo  | 4 of 4 lines, of which those from line 3 on did not fit"},
		{"", "9-12", 99, " | 0 of 4 lines"},
		{"", "4", 5, "éé… (grep finds the rest of this line) | 1 of 4 lines"},
		{"needle", "", 999, "4:…" + strings.Repeat("é", 100) + "needle" + strings.Repeat("x", 200) + "… | 1 of 4 lines"},
	} {
		selection, err := Select(c.grep, c.lines)
		if picked, note := selection.Apply(text, c.maxBytes); err != nil || picked+" | "+note != c.want {
			t.Errorf("%q %q: %q | %s, %v", c.grep, c.lines, picked, note, err)
		}
	}
	for _, bad := range [][2]string{{"(", ""}, {"", "0-3"}, {"", "5-3"}, {"", "-3"}, {"", "a-b"}} {
		if _, err := Select(bad[0], bad[1]); err == nil {
			t.Errorf("%q is taken", bad)
		}
	}
}

func TestAProblemThatHasMovedIsNotNew(t *testing.T) {
	at := func(line int, message, test string) problems.Diagnostic {
		return problems.Diagnostic{Location: record.Location{Place: record.Place{Path: "a", Line: line}, Message: message, Test: test}}
	}
	lines := func(all []problems.Diagnostic) (numbers []int) {
		for _, d := range all {
			numbers = append(numbers, d.Line)
		}
		return numbers
	}
	var seen Seen
	seen.Replace([]problems.Diagnostic{at(1, "moves", ""), at(5, "twice", ""), at(7, "took 3 ms", "adds"), at(9, "goes", "")})
	got := seen.Replace([]problems.Diagnostic{at(2, "moves", ""), at(3, "twice", ""), at(5, "twice", ""), at(7, "took 4 ms", "adds")})
	if summary := fmt.Sprint(lines(got.New), lines(got.Old), lines(got.Fixed)); summary != "[3] [5 7 2] [9]" {
		t.Errorf("new, old and fixed: %s", summary)
	}
}
