package digest_test

import (
	"errors"
	"flag"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/termlsp/termlsp/internal/agent/digest"
	"github.com/termlsp/termlsp/internal/record"
)

func TestMain(m *testing.M) {
	// The cases are the same on every run, unless the command line gives another -rapid.seed.
	if err := errors.Join(flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")); err != nil {
		panic(err)
	}
	m.Run()
}

func numbered(format string, first, last int) string {
	var text strings.Builder
	for i := first; i <= last; i++ {
		fmt.Fprintf(&text, format+"\n", i)
	}
	return text.String()
}

// buried puts a text beyond the lines at each end of a log that always get a close look. Most of the log is passing
// tests, which are the quickest to classify.
func buried(text string) string {
	log := numbered("step %d", 1, 50) + numbered("✓ %d", 1, 3000) + numbered("step %d", 51, 100)
	return log + text + log
}

// shorten returns the reply to an output that does not come back whole.
func shorten(t *testing.T, output digest.Output, wanted ...string) string {
	t.Helper()
	reply, isWhole := digest.Make(output, budget)
	if isWhole || len(reply) > budget || !utf8.ValidString(reply) {
		t.Fatalf("isWhole is %v, for a reply of %d bytes:\n%.2000s", isWhole, len(reply), reply)
	}
	for _, text := range wanted {
		if !strings.Contains(reply, text) {
			t.Errorf("no %q in:\n%s", text, reply)
		}
	}
	return reply
}

var (
	undeclared     = digest.Problem{File: "main.c", Line: 2, Severity: record.Error, Message: "‘nope’ undeclared"}
	undeclaredLine = "main.c:2:10: error: ‘nope’ undeclared\n"
)

func TestWholeOutputs(t *testing.T) {
	warning := digest.Problem{File: "a.c", Line: 1, Severity: record.Warning, Message: "unused"}
	for name, output := range map[string]digest.Output{
		"nothing":            {Failed: true},
		"a short failure":    {Text: numbered("✓ case %d", 1, 99) + undeclaredLine, Problems: []digest.Problem{undeclared}},
		"a file":             {Text: strings.Repeat("\tsame \r\n\n", 900) + "no line end"},
		"a failed search":    {Text: numbered("log.txt:%d:error: no such file", 1, 200), Failed: true},
		"a build that warns": {Text: numbered("a.c:%d:1: warning: unused", 1, 200), Problems: []digest.Problem{warning}},
		"a table and an error": {
			Text: numbered("row %d of the results", 1, 300) + undeclaredLine, Problems: []digest.Problem{undeclared}, Failed: true,
		},
	} {
		if reply, isWhole := digest.Make(output, budget); reply != output.Text || !isWhole {
			t.Errorf("%s: isWhole is %v, and the reply:\n%s", name, isWhole, reply)
		}
	}
}

func TestALongDiffKeepsItsEnds(t *testing.T) {
	text := "diff --git a/a b/a\n" + numbered("+\terror: case %d ", 2, 5000)
	reply := shorten(t, digest.Output{Text: text, FirstLine: 1, Failed: true})
	parts := regexp.MustCompile(`\[lines \d+-\d+ left out\]\n`).Split(reply, -1)
	if len(parts) != 2 || !strings.HasPrefix(text, parts[0]) || !strings.HasSuffix(text, parts[1]) ||
		min(len(parts[0]), len(parts[1])) < budget*2/5 {
		t.Errorf("got:\n%s", reply)
	}
}

func TestRepeatsAreFolded(t *testing.T) {
	text := "start\n" + strings.Repeat("waiting\n", 50000) + "end\n"
	want := "start\nwaiting\n[lines 103-50101: the same again]\nend\n"
	if reply := shorten(t, digest.Output{Text: text, FirstLine: 101}); reply != want {
		t.Errorf("got:\n%s", reply)
	}
}

func TestAnEnormousLineIsCut(t *testing.T) {
	line := "first" + strings.Repeat("é€😀", 20000) + "last"
	if reply := shorten(t, digest.Output{Text: line}, "first", "bytes left out", "last"); len(reply) < budget*9/10 {
		t.Errorf("only %d bytes are shown", len(reply))
	}
	shorten(t, digest.Output{Text: "top\n" + line + "\nbottom\n", Failed: true}, "top\nfirst", "last\nbottom\n")
	problem := digest.Problem{File: "a.js", Line: 1, Severity: record.Error, Message: line}
	shorten(t, digest.Output{Text: line, Problems: []digest.Problem{problem}}, "a.js:1: first")
}

func TestAParsedErrorComesFirst(t *testing.T) {
	t.Parallel()
	text := numbered("step %d", 1, 15000) + undeclaredLine + numbered("step %d", 15001, 30000)
	output := digest.Output{Text: text, Problems: []digest.Problem{undeclared}, Failed: true}
	reply := shorten(t, output, "step 1\n", "step 30000\n")
	if !strings.HasPrefix(reply, "main.c:2: ‘nope’ undeclared\n") || strings.Count(reply, "nope") != 1 || len(reply) > 500 {
		t.Errorf("got:\n%s", reply)
	}
}

func TestUnparsedErrorsSurvive(t *testing.T) {
	t.Parallel()
	failures := []string{
		"/usr/bin/ld: cannot find -lssl: No such file or directory\n",
		"npm ERR! code ERESOLVE\nnpm ERR! peer react@\"^17\" from old-widget@2.0.0\n",
		"npm error code E404\n",
		"panic: assignment to entry in nil map\n",
		"ModuleNotFoundError: No module named 'yaml'\n",
		"./run.sh: line 4: 812 Segmentation fault ./server\n",
		"Killed\n",
		"FAIL\texample.com/depot [setup failed]\n",
		"/usr/bin/python3: No module named pytest\n",
		"/home/user/go/pkg/mod/example.com/b@v1.0.0/b.go:3:5: undefined: slices.Chunk\n",
		"CMake Error at CMakeLists.txt:3 (find_package):\n  Could not find a package configuration file\n",
		"  | ValueError: one of a group\n",
		"Building the index failed\n",
		"[ERROR] Could not resolve dependencies for project a:b:jar:1\n",
		"--- FAIL: TestElsewhere (0.00s)\n    want 1, got 2\n",
	}
	survive := func(text string, wanted ...string) {
		t.Helper()
		shorten(t, digest.Output{Text: text, Failed: true}, wanted...)
		shorten(t, digest.Output{Text: undeclaredLine + text, Problems: []digest.Problem{undeclared}, Failed: true}, wanted...)
	}
	for _, noise := range []string{"step %d", "✓ error %d"} {
		// These are more than a reply holds, and keep each failure out of the context of the others.
		gap := numbered(noise+strings.Repeat(" and so on", 20), 1, 50)
		for _, failure := range failures {
			survive(gap+failure+gap, failure)
		}
		far := numbered(noise, 1, 3200)
		survive(far+strings.Join(failures, gap)+far, failures...)
	}
}

func TestOneErrorAmongLoggedOnes(t *testing.T) {
	t.Parallel()
	text := numbered("ERROR retry %d", 1, 9000) + "fatal: the disk is full\n" + numbered("ERROR retry %d", 9001, 18000)
	shorten(t, digest.Output{Text: text, Failed: true}, "fatal: the disk is full\n")
}

func TestPassingTestsAreCounted(t *testing.T) {
	text := undeclaredLine + numbered("test case_%d ... ok", 1, 361) + "the end\n"
	shorten(t, digest.Output{Text: text, FirstLine: 119, Problems: []digest.Problem{undeclared}},
		"[lines 119-480 left out: 361 passing tests", "the end\n")
}

func TestHundredsOfProblems(t *testing.T) {
	output := digest.Output{Failed: true}
	for i := range 500 {
		problem := digest.Problem{File: "a.c", Line: i + 1, Severity: record.Warning, Message: fmt.Sprint("unused v", i)}
		if i >= 100 {
			problem.Severity = record.Error
			problem.Message = fmt.Sprintf("the name v%d is not declared in this scope", i)
		}
		output.Problems = append(output.Problems, problem)
		output.Text += fmt.Sprintf("a.c:%d:1: %s\n", problem.Line, problem.Message)
	}
	output.Text += "ld: cannot find -lz\n"
	reply := shorten(t, output, "ld: cannot find -lz\n")
	count := fmt.Sprintf("[%d more errors, 100 more warnings]", 400-strings.Count(reply, "is not declared"))
	if !strings.HasPrefix(reply, "a.c:101: the name v100 ") || !strings.Contains(reply, count) {
		t.Errorf("no %q, or the first error is not first:\n%s", count, reply)
	}
}

func TestOneMessageInHundredsOfPlaces(t *testing.T) {
	output := digest.Output{Failed: true}
	for i := range 500 {
		file := fmt.Sprintf("packages/web/src/components/widget%d.ts", i)
		problem := digest.Problem{File: file, Line: 1, Severity: record.Error, Message: "no name"}
		output.Problems = append(output.Problems, problem)
		output.Text += file + ":1:1: error: no name\n"
	}
	reply := shorten(t, output, "widget100.ts:1")
	if count := fmt.Sprintf("(and %d more)", 500-strings.Count(reply, "widget")); !strings.Contains(reply, count) {
		t.Errorf("no %q in:\n%s", count, reply)
	}
}

var pieces = rapid.OneOf(rapid.SampledFrom([]string{
	"", " ", "\r", "\t", "error: é", "    at f (a.js:1:2)", "  File \"a.py\", line 3", ">   x", "    ^^^", "E   no",
	"\ta.go:3 +0x1", "=== RUN   T", "--- FAIL: T (0.00s)", "--- Captured log ---", "ok  \tp\t0.1s", "a.c:1: no",
	strings.Repeat("€", 700),
}), rapid.StringMatching(`[^\n\[]{0,40}`))

func TestAnyOutputStaysInBounds(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.SliceOfN(pieces, 0, 200).Draw(t, "lines")
		output := digest.Output{Text: strings.Join(lines, "\n"), Failed: rapid.Bool().Draw(t, "failed")}
		for range rapid.IntRange(0, 4).Draw(t, "problems") {
			output.Problems = append(output.Problems, digest.Problem{
				File: "a.c", Line: 1, Severity: record.Severity(rapid.IntRange(1, 4).Draw(t, "severity")),
				Message: pieces.Draw(t, "message") + "\n" + pieces.Draw(t, "detail"),
				Test:    pieces.Draw(t, "test"), Heading: strings.TrimSpace(pieces.Draw(t, "heading")),
			})
		}
		maxBytes := rapid.IntRange(0, 4000).Draw(t, "maxBytes")
		reply, isWhole := digest.Make(output, maxBytes)
		if len(reply) > maxBytes || !utf8.ValidString(reply) || isWhole && reply != output.Text {
			t.Fatalf("isWhole is %v, for a reply of %d bytes:\n%s", isWhole, len(reply), reply)
		}
	})
}

// An agent reads on by the numbers in the notes, so every line must stand where they say.
func TestNotesHaveTheRightNumbers(t *testing.T) {
	t.Parallel()
	note := regexp.MustCompile(`^\[lines? (\d+)(?:-(\d+))?(?: left out|: the same again)\]$`)
	rapid.Check(t, func(t *rapid.T) {
		var lines []string
		for _, count := range rapid.SliceOfN(rapid.IntRange(1, 30), 40, 60).Draw(t, "repeats") {
			line := rapid.StringMatching(`(error: )?[a-z]{40,60}\t? ?`).Draw(t, "line")
			for range count {
				lines = append(lines, line)
			}
		}
		first := rapid.IntRange(1, 1000).Draw(t, "first")
		output := digest.Output{Text: strings.Join(lines, "\n"), FirstLine: first, Failed: rapid.Bool().Draw(t, "failed")}
		reply, _ := digest.Make(output, 1500)
		next := first
		for line := range strings.SplitSeq(strings.TrimSuffix(reply, "\n"), "\n") {
			m := note.FindStringSubmatch(line)
			if m == nil && line != lines[next-first] || m != nil && m[1] != strconv.Itoa(next) {
				t.Fatalf("%q is not at line %d, in:\n%s", line, next, reply)
			}
			if m != nil && m[2] != "" {
				next, _ = strconv.Atoi(m[2])
			}
			next++
		}
		if next != first+len(lines) {
			t.Fatalf("the reply ends before line %d:\n%s", next, reply)
		}
	})
}

func BenchmarkFloods(b *testing.B) {
	const size = 16 << 20
	for name, format := range map[string]string{
		"numbers": "%d",
		"log":     "2025-01-01 12:00:00 INFO request %d served from the cache in 3 ms for a client that is not known",
		"errors":  "src/a.c:%d:1: error: cannot find the name in this scope",
		"passes":  "--- PASS: TestParse/error/%d (0.00s)",
		"wide":    strings.Repeat("some words: that (fill) a line ", 100) + "%d",
		"oneLine": strings.Repeat("some words ", size/11) + "%d",
	} {
		text := numbered(format, 1e6, 1e6+size/(len(format)+6))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				digest.Make(digest.Output{Text: text, Problems: []digest.Problem{undeclared}, Failed: true}, budget)
			}
		})
	}
}

func TestAShortFailureLosesOnlyItsWideRulers(t *testing.T) {
	ruler := strings.Repeat("=", 95)
	output := digest.Output{Text: ruler + " FAILURES " + ruler + "\n\tE  assert 1 == 2 "}
	if got, _ := digest.Make(output, 1000); got != output.Text {
		t.Errorf("with no error: %q", got)
	}
	output.Problems = []digest.Problem{{File: "a.py", Line: 1, Severity: record.Error}}
	if got, _ := digest.Make(output, 1000); got != "=== FAILURES ===\n\tE  assert 1 == 2 " {
		t.Errorf("with one: %q", got)
	}
}
