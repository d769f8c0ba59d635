package plan

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/termlsp/termlsp/internal/console/value"
)

func TestMalformedPlansNameTheirFault(t *testing.T) {
	var many []string
	for i := range MaxSteps + 1 {
		many = append(many, fmt.Sprintf(`{"id": "s%d", "run": "true"}`, i))
	}
	for written, want := range map[string]string{
		``:                                      "is empty",
		"{\"steps\": [\n{\"id\": \"a\",}]}":     "not JSON: line 2",
		"{\"steps\": [{\"id\": \"caf\xe9\"}]}":  "not UTF-8",
		`3`:                                     "must be a JSON object",
		`{}`:                                    `needs "steps"`,
		`{"steps": []}`:                         "has no steps",
		`[{"run": "a"}]`:                        "step 1 needs an id",
		`["ls"]`:                                "step 1 must be a JSON object",
		`[{"id": "a"}]`:                         `step "a" needs exactly one of "run" and "console"`,
		`[{"id": "a", "run": ["ls"]}]`:          `must have a string as "run"`,
		`[{"id": "a", "run": "b", "run": "c"}]`: `has the key "run" twice`,
		`[{"id": "a", "run": "b", "need": ["c"]}]`:                                                                          `unknown key, "need"; the nearest is "needs"`,
		`[{"id": "a-b", "run": "b"}, {"id": "a_b", "run": "b"}]`:                                                            "two steps have the id",
		`[{"id": "build", "run": "b", "needs": ["biuld"]}]`:                                                                 `unknown step, "biuld"; did you mean "build"?`,
		`[{"id": "a", "run": "b", "when": "c failed"}]`:                                                                     `unknown step, "c"`,
		`[{"id": "a", "run": "b", "when": "a is purple"}]`:                                                                  `"when" that is not like`,
		`[{"id": "a", "run": "b", "rollback": {"undo": "c"}}]`:                                                              "has a rollback that has an unknown key",
		`[{"id": "a-b", "run": "b"}, {"id": "c", "run": "echo $a-b"}]`:                                                      "as $a_b",
		`[{"id": "a", "run": "echo $b"}, {"id": "b", "run": "echo $a"}]`:                                                    "cycle",
		`[{"id": "a", "run": "b", "needs": "a"}]`:                                                                           "cycle: a → a",
		`[{"id": "PATH", "run": "b"}, {"id": "c", "run": "$PATH"}]`:                                                         "also a variable of the shell's",
		`[{"id": "a", "run": "x", "needs": ["c"]}, {"id": "b", "run": "echo $a"}, {"id": "c", "run": "x", "when": "b ok"}]`: "cycle: a → c → b → a",
		"[" + strings.Join(many, ",") + "]":                                                                                 "101 steps; the limit is 100",
	} {
		if _, err := Parse([]byte(written)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.100s\n got %v\nwant %s", written, err, want)
		}
	}
}

func TestConditions(t *testing.T) {
	for when, want := range map[string]string{
		`"a failed"`: "a failed", `"a.failed"`: "a failed", `"$a.status == 'success'"`: "a succeeded", `"a != failed"`: "a succeeded or skipped",
		`{"step": "a", "status": "failed"}`: "a failed", `{"a": "ok"}`: "a succeeded", `"a finished"`: "a succeeded or failed or skipped",
		`{"step": "a", "status": ["skipped", "failed"]}`: "a failed or skipped",
	} {
		p, err := Parse([]byte(`[{"id": "a", "run": "x"}, {"id": "b", "run": "x", "when": ` + when + `}]`))
		if err != nil || p.Steps[1].When.String() != want || fmt.Sprint(p.Steps[1].Needs) != "[a]" {
			t.Errorf("%s: got %+v, %v; want %s", when, p, err, want)
		}
	}
}

func TestAPlanAsPeopleSaveIt(t *testing.T) {
	const text = "\ufeff{\"Steps\": [\r\n{\"ID\": 1, \"Run\": \"echo é\"},\r\n{\"id\": \"b\", \"run\": \"echo $1\", \"when\": null}]}\r\n"
	var wide []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for _, written := range [][]byte{[]byte(text), wide} {
		if p, err := Parse(written); err != nil || value.JSON(p) != `{"steps":[{"id":"1","run":"echo é"},{"id":"b","run":"echo $1"}]}` {
			t.Errorf("got %s, %v", value.JSON(p), err)
		}
	}
}

// What a release has stored must open in every later one.
func TestFormat1(t *testing.T) {
	store := Store("testdata/format1")
	state, err := store.Load("example")
	if err != nil {
		t.Fatal(err)
	}
	if stored, _ := os.ReadFile(store.path("example")); value.Indented(state)+"\n" != string(stored) {
		t.Errorf("it is read as:\n%s", value.Indented(state))
	}
	if got := value.JSON(store.lessons("/src/shop")); got != `[{"project":"/src/shop","failed":{"run":"maek"},"repair":{"run":"make"}},`+
		`{"project":"/src/shop","origin":"http://localhost:3000","selector":"click \"#buy\""}]` {
		t.Errorf("the memory is read as %s", got)
	}
}

func TestAFileThatCannotBeReadIsNamedAndKept(t *testing.T) {
	store := Store(t.TempDir())
	for text, want := range map[string]string{`{"version": 2, "lessons": 3}`: "a later termlsp", `{"version": 1, "ste`: "is damaged"} {
		for _, name := range []string{"a.json", "memory.json"} {
			if err := os.WriteFile(filepath.Join(string(store), name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := store.Load("a"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
		store.updateLessons(nil, []lesson{{Project: "p"}})
		if kept, _ := os.ReadFile(store.path(memoryName)); string(kept) != text {
			t.Errorf("the memory became %s", kept)
		}
	}
}

func TestAReportLeavesTextText(t *testing.T) {
	rows, _ := value.Parse([]byte(`[{"text": "a|b <img src=x> [c](d)", "url": "http://localhost/e"}]`))
	state := State{ID: "p", Status: Failed, Steps: []StepState{
		{Step: Step{ID: "get_links", Rollback: &Action{Run: "x"}}, Status: Succeeded, Result: Result{rows}},
		{Step: Step{ID: "b"}, Status: Failed, Error: "exit code 1", Result: Result{"```\n# no heading"}, Fixes: []string{"make"}},
	}}
	for _, want := range []string{
		"## Plan p: failed", "| get_links | succeeded |", `| a\|b \<img src=x> \[c\](d) | <http://localhost/e> |`, "````\n```\n# no heading\n````",
		"try `make`", "`termlsp plan resume p`", "`termlsp plan rollback p`",
	} {
		if !strings.Contains(state.Report(), want) {
			t.Errorf("%s is missing from:\n%s", want, state.Report())
		}
	}
}
