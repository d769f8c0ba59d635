package analysis_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/app/apptest"
	"github.com/termlsp/termlsp/internal/history"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/quickfix/rule"
)

const (
	// makeRule gives a failed make a fix that depends on nothing of the machine's.
	makeRule = "[[fixes.rules]]\ncommandLineMatcher = 'make'\ncommand = 'ls -l'\n"
	gccError = "main.c:1:5: error: nope\n"
)

func newApp(t *testing.T, settings string) *apptest.App {
	a := apptest.New(t, settings+"\n"+makeRule, nil)
	a.Home.Put("main.c", "int nope;\n")
	return a
}

func lines(fixes []record.Fix) (all []string) {
	for _, fix := range fixes {
		all = append(all, fix.Line)
	}
	return all
}

func TestAnOwnersAndAMirrorsCommandEndAlike(t *testing.T) {
	for name, fail := range map[string]func(*apptest.App) *apptest.Typist{
		"owner": func(a *apptest.App) *apptest.Typist {
			a.Ran(a.Observe(), "make", 2, gccError)
			return a.Editor
		},
		"mirror": func(a *apptest.App) *apptest.Typist {
			attachment, owner := a.Attach()
			place := record.Place{Path: a.Home.Path("main.c"), Line: 1, Text: "int nope;"}
			outside := record.Place{Path: a.Home.Put("~/other.c", "\n"), Line: 1}
			attachment.Analysed(record.Analysis{
				Command: record.Command{
					ID: attachment.TerminalID + "-1", Line: "make", Cwd: a.Home.Work, ExitCode: new(2), EndedAt: time.Now(),
				},
				Fixes:     []record.Fix{{Kind: record.TerminalCommand, Line: "ls -l"}},
				Locations: []record.Location{{Place: place, Message: "nope"}, {Place: outside, Message: "not ours"}},
			})
			return &owner.Typist
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newApp(t, "")
			typist := fail(a)
			fix, err := a.Analyzer.Fix(t.Context(), "")
			if err != nil {
				t.Fatal(err)
			}
			if err := a.Analyzer.Apply(fix.ID, true).Err(t.Context()); err != nil {
				t.Fatal(err)
			}
			if !slices.Equal(typist.Typed, []string{"ls -l\n"}) {
				t.Errorf("typed %q", typist.Typed)
			}
			if all := a.Board.All(); len(all) != 1 || all[0].Message != "nope" {
				t.Errorf("the board holds %+v", all)
			}
		})
	}
}

func TestTheLastFailureOutlivesItsTerminalButNotItsSuccess(t *testing.T) {
	a := newApp(t, "")
	first := a.Observe()
	failure := a.Ran(first, "make", 2, "")
	a.Ran(first, "sleep 9", record.Interrupted, "")
	first.Close()
	if got, err := a.Analyzer.Recall(""); got.ID != failure.Command.ID {
		t.Errorf("recalled %q, %v", got.Line, err)
	}
	if err := a.Analyzer.Apply(failure.Fixes[0].ID, false).Err(t.Context()); record.ReasonOf(err) != record.Stale {
		t.Errorf("the fix of a closed terminal: %v", err)
	}
	a.Ran(a.Observe(), "make", 0, "")
	if _, err := a.Analyzer.Recall(""); record.ReasonOf(err) != record.CommandNotFound {
		t.Errorf("after a success: %v", err)
	}
}

func TestProvidersFixesAreMergedAndJudged(t *testing.T) {
	a := newApp(t, "")
	provide := func(id string, err error, provided ...string) {
		resolve := func(context.Context, record.Command, rule.Match) (fixes []record.Fix, _ error) {
			for _, line := range provided {
				fixes = append(fixes, record.Fix{Kind: record.TerminalCommand, Line: line})
			}
			return fixes, err
		}
		provider := analysis.Provider{ID: id, Matcher: rule.Matcher{Exit: "error"}, Resolve: resolve}
		if err := a.Analyzer.Register(provider); err != nil {
			t.Fatal(err)
		}
	}
	provide("plugin", nil, "replaced")
	provide("plugin", nil, "ls -l", "git reset --hard", "ls\x1b[2J")
	provide("broken", errors.New("it failed"))
	fixes := a.Ran(a.Observe(), "make", 2, "").Fixes
	if !slices.Equal(lines(fixes), []string{"ls -l", "git reset --hard"}) {
		t.Fatalf("got %q", lines(fixes))
	}
	if err := a.Analyzer.Apply(fixes[1].ID, true).Err(t.Context()); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(a.Editor.Typed, []string{"git reset --hard"}) {
		t.Errorf("a risky fix must be typed and not run: %q", a.Editor.Typed)
	}
}

func TestMergeOrdersByRelevanceAndKeepsTheFirstOfTwins(t *testing.T) {
	merged := analysis.Merge(
		[]record.Fix{{Line: "a", Relevance: record.Medium}, {Line: "b", Relevance: record.Low}},
		[]record.Fix{{Line: "b", Relevance: record.High}, {Line: "c", Relevance: record.High}, {Line: "d"}},
	)
	if got := strings.Join(lines(merged), ""); got != "cabd" {
		t.Errorf("got %s", got)
	}
}

func TestIgnoredProgramsLeaveNoDiagnostics(t *testing.T) {
	a := newApp(t, `diagnostics.ignore = ["gcc"]`)
	observed := a.Observe()
	for line, want := range map[string]int{"gcc main.c": 0, "timeout 5 gcc main.c": 0, "clang main.c": 1} {
		if got := a.Ran(observed, line, 1, "main.c:1: nope\n").Locations; len(got) != want {
			t.Errorf("%s: %+v", line, got)
		}
	}
}

func TestOneKindOfAToolsProblemsCanBeIgnored(t *testing.T) {
	const compileError = "# shop\n./a_test.go:4:2: undefined: x\nFAIL\tshop [build failed]\n"
	const failedTest = "--- FAIL: TestA (0.00s)\n    a_test.go:4: no\nFAIL\nFAIL\tshop\t0.1s\n"
	for entry, want := range map[string][2]int{"go:compile": {0, 1}, "Go: Test": {1, 0}, "*:compile": {0, 1}, "gcc:compile": {1, 1}} {
		a := newApp(t, "diagnostics.ignore = ['"+entry+"']")
		a.Home.Put("go.mod", "module shop\n")
		a.Home.Put("a_test.go", "package shop\n\nfunc TestA(t *testing.T) {\n\tx.Fail()\n}\n")
		for _, line := range []string{"go test ./...", "make test"} {
			observed := a.Observe()
			got := [2]int{len(a.Ran(observed, line, 1, compileError).Locations), len(a.Ran(observed, line, 1, failedTest).Locations)}
			if got != want {
				t.Errorf("with %q, %s gives %v compile errors and failed tests", entry, line, got)
			}
		}
	}
}

func TestAnIgnoredProblemDoesNotClearItsTwin(t *testing.T) {
	a := newApp(t, `diagnostics.ignore = ["make:compile"]`)
	observed := a.Observe()
	a.Ran(observed, "gcc -c main.c", 1, "main.c:1:1: error: nope\n")
	if found := a.Ran(observed, "make -i", 0, "gcc -c main.c\nmain.c:1:1: error: nope\n"); len(found.Locations) > 0 || len(a.Board.All()) != 1 {
		t.Errorf("make gave %v, and the board has %v", found.Locations, a.Board.All())
	}
}

func TestLeavingTheWorkspaceLeavesNoRuleBehind(t *testing.T) {
	a := newApp(t, "")
	request := policy.Request{Line: "ls", Cwd: a.Home.Dir}
	if got := a.Analyzer.Assess(request); got.Risk == record.Blocked {
		t.Fatalf("with no rule: %+v", got)
	}
	a.Home.Put(".termlsp.toml", `policy.deny = ["ls"]`)
	if got := a.Analyzer.Assess(request); got.Risk != record.Blocked {
		t.Errorf("with the workspace's rule: %+v", got)
	}
}

func TestAMirrorHoldsBackWhatItsOwnerDoes(t *testing.T) {
	a := newApp(t, "")
	attachment, _ := a.Attach()
	command := record.Command{
		ID: attachment.TerminalID + "-1", Line: "gti", Cwd: a.Home.Work, ExitCode: new(127), EndedAt: time.Now(),
		Unknown: true,
	}
	attachment.Analysed(record.Analysis{Command: command, Fixes: []record.Fix{{Kind: record.TerminalCommand, Line: "git"}}})
	if a.Guard.Check(command, privacy.Model) == nil {
		t.Error("a fix has made the mirror release the line")
	}
}

func TestOutputIsStoredOnlyIfTheSettingsAllowItAtTheEndToo(t *testing.T) {
	a := newApp(t, "")
	observed := a.Observe()
	for _, project := range []string{"", `history.output = "none"`} {
		observed.Local.Begin(record.Command{Line: "cat rows"})
		observed.Local.Feed([]byte("rows"))
		a.Home.Put(".termlsp.toml", project)
		observed.Local.End(new(1))
		observed.Analysis.Drain(time.Minute)
	}
	stored, err := a.Analyzer.SearchHistory(t.Context(), history.Query{Limit: 9})
	if len(stored) != 2 || stored[0].Output != "" || stored[1].Output != "rows" {
		t.Errorf("stored %+v, %v", stored, err)
	}
}

func TestCommandsAreStoredThoughTheirTerminalClosedJustBeforeTheEnd(t *testing.T) {
	const count = 100
	a := newApp(t, "")
	observed := a.Observe()
	for range count {
		observed.Local.Report("make", "", new(1), gccError)
	}
	observed.Close()
	a.Close()

	reopened := history.Open(history.DefaultPath(), nil)
	defer reopened.Close(time.Minute)
	stored, err := reopened.Search(t.Context(), history.Query{Limit: 2 * count})
	if len(stored) != count {
		t.Errorf("%d of %d commands are stored: %v", len(stored), count, err)
	}
}
