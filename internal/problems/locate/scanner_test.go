package locate_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/problems/locate"
	"github.com/termlsp/termlsp/internal/record"
)

const realError = "main.c:2:3: error: the real one"

// project is a workspace that holds main.c, of 1,000 lines.
func project(t testing.TB) locate.Context {
	t.Helper()
	root, failed := t.TempDir(), 1
	put(t, filepath.Join(root, "main.c"), strings.Repeat("  code();\n", 1000))
	return locate.Context{Command: record.Command{Line: "./build", Cwd: root, ExitCode: &failed}, Roots: []string{root}}
}

func feed(s *locate.Scanner, text string) {
	for line := range strings.SplitSeq(text, "\n") {
		s.Line([]byte(line))
	}
}

func messages(locations []record.Location) string {
	var all []string
	for _, l := range locations {
		all = append(all, l.Message)
	}
	return strings.Join(all, "|")
}

// floods are formats for a line's number.
var floods = []struct{ name, format string }{
	{"numbers", "%d"},
	{"prose", "the quick brown fox jumps over the lazy dog and keeps on running, lap %d"},
	{"timestamps", "2031-04-05 12:30:45.123 INFO request %d from 10.0.0.7:51234 to db.internal:5432 took 3ms"},
	{"ticks", "10:00:05 ✓ compiled src/module%d.ts (12 ms)"},
	{"json", `{"time":"2031-04-05T12:30:45Z","level":"info","caller":"server/handler.go:88","msg":"request %d"}`},
	{"callers", "server/handler.go:88: request %d from 10.0.0.7:51234 was answered with status 200"},
	{"matches", "src/deep/module.c:%d:  if (error) return handle_error(context, error);"},
	{"warnings", "vendor/zlib/inflate.c:%d:9: warning: unused variable 'state' [-Wunused-variable]"},
	{"errors", "generated/table%d.c:7:9: error: this file is not in the workspace, nor are the others"},
	{"hosts", "db.example.invalid:3306: error: timeout on attempt %d, and so trying once again"},
	{"frames", "    at handle (/srv/app/node_modules/express/lib/router.js:%d:13)"},
}

func floodLines(format string, count int) (lines [][]byte, size int64) {
	for i := range count {
		lines = append(lines, fmt.Appendf(nil, format, 100_000+i))
		size += int64(len(lines[i]) + 1)
	}
	return lines, size
}

func pour(s *locate.Scanner, lines [][]byte) {
	for _, line := range lines {
		s.Line(line)
	}
}

func TestErrorAmidFlood(t *testing.T) {
	context := project(t)
	for _, flood := range floods {
		t.Run(flood.name, func(t *testing.T) {
			lines, _ := floodLines(flood.format, 30_000)
			s := locate.NewScanner(nil)
			pour(s, lines)
			feed(s, realError)
			pour(s, lines)
			if got := messages(locations(s.Snapshot(""), context)); got != "the real one" {
				t.Errorf("got %.200q", got)
			}
			if allocations := testing.AllocsPerRun(1, func() { pour(s, lines) }); allocations > 0 {
				t.Errorf("%v allocations", allocations)
			}
		})
	}
}

func TestTheEndIsKept(t *testing.T) {
	s := locate.NewScanner(nil)
	for i := range 50_000 {
		feed(s, fmt.Sprintf("%c%c%c.c:1:1: error: elsewhere", 'a'+i%26, 'a'+i/26%26, 'a'+i/676%26))
	}
	feed(s, realError+strings.Repeat("\nthen some other text", 5000))
	if got := messages(locations(s.Snapshot(""), project(t))); got != "the real one" {
		t.Errorf("got %.200q", got)
	}
}

func TestMemoryIsBounded(t *testing.T) {
	s := locate.NewScanner(nil)
	for _, flood := range floods {
		lines, _ := floodLines(flood.format, 20_000)
		pour(s, lines)
	}
	feed(s, realError+strings.Repeat("x", 1<<20))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	findings := s.Snapshot("")
	runtime.ReadMemStats(&after)
	if copied := after.TotalAlloc - before.TotalAlloc; copied > 1100<<10 || len(locations(findings, project(t))) == 0 {
		t.Errorf("a snapshot took %d bytes", copied)
	}
}

func TestErrorsAreCutLast(t *testing.T) {
	s := locate.NewScanner(nil)
	for _, severity := range []string{"warning", "error"} {
		for line := 1; line <= 400; line++ {
			feed(s, strings.Repeat(fmt.Sprintf("main.c:%d:3: %s: a %[2]s\n", line, severity), 2))
		}
	}
	count := map[record.Severity]int{}
	for _, l := range locations(s.Snapshot(""), project(t)) {
		count[l.Severity]++
	}
	if count[record.Error] != 400 || count[record.Warning] != 100 {
		t.Errorf("got %v", count)
	}
}

func TestNewBuildReplacesFindings(t *testing.T) {
	context := project(t)
	context.Command.ExitCode = nil
	for _, restart := range []string{
		"[9:41:07 AM] File change detected. Starting incremental compilation...",
		"9:41:07\u202fPM - File change detected. Starting incremental compilation...",
		"21:41:07 [vite] (client) hmr update /src/App.tsx",
		"[nodemon] restarting due to changes...",
		"web-1  | [nodemon] restarting due to changes...",
		"[Running 'cargo check']",
		" RERUN  a.test.js x1",
		"[21:41:07] building...",
	} {
		s := locate.NewScanner(nil)
		feed(s, "main.c:1:3: error: mended")
		visible := s.Snapshot(restart + "\n" + realError)
		feed(s, restart+"\n"+realError)
		for _, findings := range []locate.Findings{visible, s.Snapshot("")} {
			if got := messages(locations(findings, context)); got != "the real one" {
				t.Errorf("after %q: got %q", restart, got)
			}
		}
	}
}

func TestSnapshotOutlivesChanges(t *testing.T) {
	s := locate.NewScanner(nil)
	feed(s, "all is well")
	if s.Version() != 0 {
		t.Error("plain text was kept")
	}
	line := []byte(realError)
	s.Line(line)
	clear(line)
	findings, version := s.Snapshot(""), s.Version()
	s.Clear()
	if len(locations(s.Snapshot(""), project(t))) > 0 || version == 0 || s.Version() == version {
		t.Errorf("after Clear: version %d, then %d", version, s.Version())
	}
	feed(s, "main.c:9:3: error: a later one")
	if got := messages(locations(findings, project(t))); got != "the real one" {
		t.Errorf("got %q", got)
	}
}

func TestPatternSeverity(t *testing.T) {
	s := locate.NewScanner([]locate.Pattern{
		locate.NewPattern(regexp.MustCompile(`^(?P<severity>\w+)? ?<(?P<file>.+)@(?P<line>\d+)>`), record.Hint),
	})
	got := locations(s.Snapshot("<main.c@1>\nWARN <main.c@2>\n<main.c@99999999999999999999>"), project(t))
	if len(got) != 2 || got[0].Severity != record.Hint || got[1].Severity != record.Warning {
		t.Errorf("got %+v", got)
	}
}

func BenchmarkLine(b *testing.B) {
	for _, flood := range floods {
		b.Run(flood.name, func(b *testing.B) {
			lines, size := floodLines(flood.format, 10_000)
			s := locate.NewScanner(nil)
			b.SetBytes(size)
			b.ReportAllocs()
			for b.Loop() {
				pour(s, lines)
			}
		})
	}
}

func fullScanner() *locate.Scanner {
	s := locate.NewScanner(nil)
	for _, flood := range floods {
		lines, _ := floodLines(flood.format, 10_000)
		pour(s, lines)
	}
	return s
}

func BenchmarkSnapshotWhenFull(b *testing.B) {
	s := fullScanner()
	b.ReportAllocs()
	for b.Loop() {
		s.Snapshot("")
	}
}

func BenchmarkLocateWhenFull(b *testing.B) {
	findings, context := fullScanner().Snapshot(realError), project(b)
	for b.Loop() {
		locations(findings, context)
	}
}
