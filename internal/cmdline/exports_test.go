package cmdline

import (
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/record"
)

func TestExportsFollowTheLinesOfAShell(t *testing.T) {
	for lines, want := range map[string]string{
		"export A=1 B='x y'\nexport A=2":        "B=x y, A=2",
		"A=1 make\n(export B=1; make)\nset -ex": "",
		"export A=1\nunset A B":                 "B=",
		"A=1; export A":                         "A=$A",
		"set -gx A 1 2\nset B 1\nset -e C":      "A=1 2, C=",
		"$env:A = 1\n$env:B='2'":                "A=1, B=2",
		"source .env\n. venv/bin/activate":      "?/p/.env=",
		"usedb on\nusedb off\nother":            "?usedb=off",
		"export A=1\n export TOKEN=hunter2":     "A=1, ?=the id",
	} {
		var exports Exports
		for line := range strings.SplitSeq(lines, "\n") {
			command := record.Command{ID: "the id", Line: line, Cwd: "/p"}
			exports = exports.After(command, record.Names{Functions: []string{"usedb"}})
		}
		if got := strings.Join(exports, ", "); got != want {
			t.Errorf("%q gave %q, want %q", lines, got, want)
		}
	}
}

func TestAStepHasTheExportsBeforeIt(t *testing.T) {
	steps := Steps(record.Command{Line: "export A=1; make; sh -c 'export B=2; lint'; unset A; test"})
	var got []string
	for _, step := range steps {
		got = append(got, step.Program()+" "+strings.Join(step.Exports, ","))
	}
	if want := "make A=1; lint A=1,B=2; unset A=1; test "; strings.Join(got, "; ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
