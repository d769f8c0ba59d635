//go:build unix

package history

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
)

const (
	roleVariable = "HISTORY_TEST_ROLE"
	linesEach    = 100
)

// play is the main of a writing process. It prints each line once it is committed.
func play(role, path, name string) {
	if role == "cramped" {
		_ = syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 300_000, Max: 300_000})
	}
	warned := false
	store := Open(path, func(err error) { warned = true; fmt.Fprintln(os.Stderr, err) })
	for i := 0; i < linesEach || role == "endless"; i++ {
		line := fmt.Sprint(name, "-", i)
		store.Add(given(ran(line, 1, strings.Repeat("output ", 500)), true), 0)
		store.Flush(context.Background())
		if !warned {
			fmt.Println(line)
		}
	}
	store.Close(testTimeout)
}

func (f *fixture) writer(role, name string) *exec.Cmd {
	cmd := exec.CommandContext(f.t.Context(), os.Args[0], f.path, name)
	cmd.Env = []string{roleVariable + "=" + role, "HOME=" + f.t.TempDir(), "GORACE=atexit_sleep_ms=0"}
	return cmd
}

func (f *fixture) wantIntact(t *testing.T, committed []string) {
	t.Helper()
	stored := f.lines(Query{Text: "output", Limit: 1 << 30})
	for _, line := range committed {
		if !slices.Contains(stored, line) {
			t.Fatalf("%s is lost", line)
		}
	}
	same(t, "indexed", len(stored), len(f.lines(Query{Limit: 1 << 30})))
	var verdict string
	must(t, raw(t, f.path).QueryRow(`PRAGMA integrity_check`).Scan(&verdict))
	same(t, "integrity", verdict, "ok")
}

func TestManyProcessesCreateAndWriteAtOnce(t *testing.T) {
	f := newFixture(t)
	var writers []*exec.Cmd
	var complaints [8]strings.Builder
	for i := range complaints {
		cmd := f.writer("plain", fmt.Sprint("w", i))
		cmd.Stderr = &complaints[i]
		must(t, cmd.Start())
		writers = append(writers, cmd)
	}
	for i, cmd := range writers {
		f.lines(Query{Text: "w"})
		must(t, cmd.Wait())
		same(t, "warnings", complaints[i].String(), "")
	}
	same(t, "stored", len(f.lines(Query{Limit: 1 << 30})), len(writers)*linesEach)
	f.wantIntact(t, nil)
}

func TestKillLosesNothingThatWasCommitted(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var committed []string
	for round := range 12 {
		cmd := f.writer("endless", fmt.Sprint("r", round))
		out, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		for lines, seen := bufio.NewScanner(out), 0; lines.Scan(); seen++ {
			committed = append(committed, lines.Text())
			if seen == 7*round {
				must(t, cmd.Process.Kill())
			}
		}
		same(t, "end", fmt.Sprint(cmd.Wait()), "signal: killed")
	}
	f.wantIntact(t, committed)
}

func TestAFullDisk(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	var complaints strings.Builder
	cmd := f.writer("cramped", "w")
	cmd.Stderr = &complaints
	out, err := cmd.Output()
	must(t, err)
	if got := complaints.String(); len(out) == 0 || strings.Count(got, "\n") != 1 || !strings.Contains(got, f.path) || !strings.Contains(got, "free some space") {
		t.Errorf("stored %q, and warned %q", out, got)
	}
	f.add(ran("with room again", 1, "output"))
	f.wantIntact(t, append(strings.Fields(string(out)), "with room again"))
}

func TestOnlyTheUserCanRead(t *testing.T) {
	f := newFixture(t)
	f.add(ran("x", 0, ""))
	for path, want := range map[string]os.FileMode{filepath.Dir(f.path): 0o700, f.path: 0o600, f.path + "-wal": 0o600, f.path + "-shm": 0o600} {
		info, err := os.Stat(path)
		must(t, err)
		same(t, path, info.Mode().Perm(), want)
	}
}

func TestMovingACorruptFileAwayStartsANewHistory(t *testing.T) {
	f := versionOne(t)
	must(t, os.WriteFile(f.path, []byte("this is no database"), 0o600))
	f.add(ran("lost", 0, ""))
	f.wantWarning("corrupt")
	must(t, os.Rename(f.path, f.path+".old"))
	f.add(ran("kept", 0, ""))
	same(t, "lines", f.lines(Query{}), []string{"kept"})
}
