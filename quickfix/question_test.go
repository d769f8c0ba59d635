package quickfix_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/quickfix"
)

// questionFacts has the directory docs, the alias gs, the function greet, and neither kubectl nor cargo.
func questionFacts(t testing.TB) (cwd string, facts quickfix.TerminalFacts) {
	cwd, path := t.TempDir(), programs(t)
	touch(t, filepath.Join(cwd, "docs", "index.md"))
	for _, name := range []string{"kubectl", "cargo"} {
		if err := os.Remove(filepath.Join(path, name)); err != nil {
			t.Fatal(err)
		}
	}
	return cwd, quickfix.TerminalFacts{Names: record.Names{Path: path, Aliases: []string{"gs"}, Functions: []string{"greet"}}}
}

func TestQuestionsAreToldFromCommands(t *testing.T) {
	cases, err := os.ReadFile("testdata/questions.txt")
	if err != nil {
		t.Fatal(err)
	}
	var engine quickfix.Engine
	cwd, facts := questionFacts(t)
	var want, shell string
	for line := range strings.Lines(string(cases)) {
		line = strings.TrimSuffix(line, "\n")
		if heading, found := strings.CutPrefix(line, "== "); found {
			want, shell, _ = strings.Cut(heading, " in ")
		} else if line != "" && engine.IsQuestion(line, shell, cwd, facts) != (want == "questions") {
			t.Errorf("%s: should be among the %s in %s", line, want, shell)
		}
	}
}

func FuzzIsQuestion(f *testing.F) {
	f.Add("why didn't that work?")
	f.Add(`"`)
	var engine quickfix.Engine
	cwd, facts := questionFacts(f)
	f.Fuzz(func(t *testing.T, line string) {
		engine.IsQuestion(line, "bash", cwd, facts)
		if engine.IsQuestion("ls "+line, "bash", cwd, facts) {
			t.Errorf("ls %q is a question", line)
		}
	})
}

func BenchmarkIsQuestion(b *testing.B) {
	var engine quickfix.Engine
	facts := quickfix.TerminalFacts{Names: record.Names{Path: os.Getenv("PATH")}}
	for b.Loop() {
		engine.IsQuestion("how do I undo the last commit (keep changes)", "bash", ".", facts)
	}
}
