package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/record"
)

// Every line in this package's tests is only ever assessed.

type labelled struct {
	line, shell string
	levels      []string
}

func labelledLines(t testing.TB) (all []labelled) {
	text, err := os.ReadFile("testdata/lines.txt")
	if err != nil {
		t.Fatal(err)
	}
	var levels, shell string
	for line := range strings.SplitSeq(string(text), "\n") {
		if heading, ok := strings.CutPrefix(line, "== "); ok {
			levels, shell, _ = strings.Cut(heading, " ")
		} else if line != "" && line[0] != '#' {
			all = append(all, labelled{strings.ReplaceAll(line, "⏎", "\n"), shell, strings.Split(levels, "|")})
		}
	}
	return all
}

func somewhere(t testing.TB) Request {
	home := t.TempDir()
	cwd := filepath.Join(home, "code", "project")
	if err := os.MkdirAll(filepath.Join(cwd, "src"), 0o700); err != nil {
		t.Fatal(err)
	}
	return Request{Home: home, Cwd: cwd}
}

func TestLines(t *testing.T) {
	request := somewhere(t)
	for _, c := range labelledLines(t) {
		request.Line, request.Shell = c.line, c.shell
		got := Assess(request)
		if !slices.Contains(c.levels, got.Risk.String()) {
			t.Errorf("%q is %v, want %v: %q", c.line, got.Risk, c.levels, got.Reasons)
		}
		if got.RequiresConfirmation != (got.Risk == record.HighRisk) || got.Risk > record.LowRisk && len(got.Reasons) == 0 {
			t.Errorf("%q: %+v", c.line, got)
		}
	}
}
