package history

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/termlsp/termlsp/internal/record"
)

// testTimeout is only ever reached by a failing test.
const testTimeout = time.Minute

func TestMain(m *testing.M) {
	if role := os.Getenv(roleVariable); role != "" {
		play(role, os.Args[1], os.Args[2])
		return
	}
	goleak.VerifyTestMain(m)
}

type fixture struct {
	*Store
	t        testing.TB
	path     string
	warnings chan error
}

func newFixture(t testing.TB) *fixture {
	return openFixture(t, filepath.Join(t.TempDir(), "state #1%", "history.db"))
}

func openFixture(t testing.TB, path string) *fixture {
	f := &fixture{t: t, path: path, warnings: make(chan error, 10)}
	f.Store = Open(path, func(err error) { f.warnings <- err })
	t.Cleanup(func() {
		f.Close(testTimeout)
		if len(f.warnings) > 0 {
			t.Errorf("unexpected warning: %v", <-f.warnings)
		}
	})
	return f
}

func ran(line string, exit int, output string) Entry {
	start := time.UnixMilli(1_700_000_000_000)
	return Entry{Command: record.Command{
		ID: rand.Text(), TerminalID: "t", Line: line, Shell: "bash", Cwd: "/p", EndCwd: "/p", ExitCode: &exit, Output: output,
		StartedAt: start, EndedAt: start.Add(time.Second), Trusted: true,
	}}
}

func (e Entry) in(dir string) Entry {
	e.Cwd, e.EndCwd = dir, dir
	return e
}

func (e Entry) on(terminal string) Entry {
	e.TerminalID = terminal
	return e
}

func given(e Entry, keepOutput bool) func() (Entry, bool, bool) {
	return func() (Entry, bool, bool) { return e, keepOutput, true }
}

func (f *fixture) add(entries ...Entry) {
	for _, e := range entries {
		f.Add(given(e, true), 0)
	}
	f.Flush(f.t.Context())
}

func (f *fixture) lines(q Query) []string {
	f.t.Helper()
	entries, err := f.Search(f.t.Context(), q)
	must(f.t, err)
	return linesOf(entries)
}

func linesOf(entries []Entry) (lines []string) {
	for _, e := range entries {
		lines = append(lines, e.Line)
	}
	return lines
}

func (f *fixture) wantWarning(parts ...string) {
	f.t.Helper()
	if len(f.warnings) != 1 {
		f.t.Fatalf("%d warnings, want 1", len(f.warnings))
	}
	warning := (<-f.warnings).Error()
	for _, part := range append(parts, f.path) {
		if !strings.Contains(warning, part) {
			f.t.Errorf("%q lacks %q", warning, part)
		}
	}
}

// onDisk is the database and the files beside it.
func (f *fixture) onDisk() (all []byte) {
	for _, suffix := range []string{"", "-wal", "-shm"} {
		content, _ := os.ReadFile(f.path + suffix)
		all = append(all, content...)
	}
	return all
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func TestEveryFieldLasts(t *testing.T) {
	f := newFixture(t)
	full := ran("make\n\x00\xff é", 2, "out")
	full.EndCwd, full.OmittedBytes, full.ByAgent, full.ParentID, full.Host, full.Branch = "/q", 7, true, "up", "box", "main"
	bare := Entry{Command: record.Command{ID: "bare", Line: "x"}}
	for _, e := range []Entry{full, bare, full} {
		f.Add(given(e, true), 0)
	}
	f.Close(testTimeout)
	got, err := openFixture(t, f.path).Search(t.Context(), Query{})
	must(t, err)
	same(t, "entries", got, []Entry{bare, full})
}

func TestNothingIsCreatedUntilThereIsSomethingToStore(t *testing.T) {
	f := newFixture(t)
	f.Add(func() (Entry, bool, bool) { return ran("excluded", 0, ""), true, false }, 0)
	f.Add(func() (Entry, bool, bool) { panic("a bug") }, 0)
	f.add(ran(" private", 0, ""))
	same(t, "search", f.lines(Query{}), nil)
	same(t, "worked", f.Worked(t.Context(), "/p", 5), nil)
	same(t, "remedies", f.Remedies(t.Context(), ran("x", 1, "").Command), nil)
	must(t, f.Clear(t.Context()))
	if _, err := os.Stat(filepath.Dir(f.path)); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the directory: %v", err)
	}
}

func TestOutputThatIsNotKeptLeavesNoTrace(t *testing.T) {
	f := newFixture(t)
	f.Add(given(ran("make", 1, "unwanted"), false), 0)
	f.Flush(t.Context())
	same(t, "found", f.lines(Query{Text: "unwanted"}), nil)
	same(t, "on disk", bytes.Contains(f.onDisk(), []byte("unwanted")), false)
}

func TestAStalledWriterHoldsUpNobody(t *testing.T) {
	f, stall := newFixture(t), make(chan struct{})
	for range 2 * maxQueued {
		f.Add(func() (Entry, bool, bool) { <-stall; return Entry{}, false, false }, 0)
	}
	f.Close(time.Millisecond)
	close(stall)
	f.Flush(t.Context())
	for len(f.warnings) > 0 {
		<-f.warnings
	}
}

func TestAnOverflowIsReported(t *testing.T) {
	f, stall := newFixture(t), make(chan struct{})
	for range 2 * maxQueued {
		f.Add(func() (Entry, bool, bool) { <-stall; return Entry{}, false, false }, 0)
	}
	close(stall)
	f.Flush(t.Context())
	f.wantWarning("left out")
}

func TestClearLeavesNoText(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	other := openFixture(t, f.path)
	for range 200 {
		other.add(ran("echo zqxsecret", 1, strings.Repeat("zqxsecret ", 500)))
	}
	must(t, f.Clear(t.Context()))
	for _, trace := range []string{"zqx", gramTerm("zqx")[2:], gramTerm("ecr")[2:]} {
		same(t, trace+" on disk", bytes.Contains(f.onDisk(), []byte(trace)), false)
	}
	other.add(ran("echo after", 0, ""))
	same(t, "afterwards", f.lines(Query{Text: "echo"}), []string{"echo after"})
}

func TestTheOldestGoAtTheLimit(t *testing.T) {
	t.Parallel()
	const limit, count = 1 << 20, 400
	f := newFixture(t)
	for i := range count {
		output := strings.Repeat(rand.Text()+"\n", 200)
		f.Add(given(ran(fmt.Sprint("job ", i), 1, output), true), limit)
	}
	f.Add(given(ran("job flood", 1, strings.Repeat("é", limit)+"the end"), true), limit)
	f.Flush(t.Context())
	kept := f.lines(Query{Text: "job", Limit: count})
	same(t, "the flood's end", f.lines(Query{Text: "éthe end"}), []string{"job flood"})
	f.Close(testTimeout)
	if size := len(f.onDisk()); size > limit || size < limit/2 || len(kept) < 50 {
		t.Fatalf("%d bytes hold %d commands", size, len(kept))
	}
	for i, line := range kept[1:] {
		same(t, "kept", line, fmt.Sprint("job ", count-1-i))
	}
}
