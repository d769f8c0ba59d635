package files

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := Write(path, []byte(text), 0o600); err != nil {
		t.Error(err)
	}
}

func wantMode(t *testing.T, path string, want fs.FileMode) {
	t.Helper()
	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	if runtime.GOOS != "windows" && info.Mode() != want {
		t.Errorf("the mode is %v, want %v", info.Mode(), want)
	}
}

func TestWriteGivesANewFileItsModeAndKeepsThatOfAnOldOne(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "file")
	write(t, path, "the first, longer text")
	wantMode(t, path, 0o600)

	if err := os.Chmod(path, 0o764); err != nil {
		t.Fatal(err)
	}
	write(t, path, "second")
	wantMode(t, path, 0o764)
	if got := read(t, path); got != "second" {
		t.Errorf("got %q", got)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("the directory holds %v", entries)
	}
}

func TestWriteFollowsALink(t *testing.T) {
	link, target := filepath.Join(t.TempDir(), "link"), filepath.Join(t.TempDir(), "target")
	write(t, target, "old")
	if err := os.Symlink(target, link); err != nil {
		t.Skip("cannot make a symbolic link:", err)
	}
	write(t, link, "new")
	if _, err := os.Readlink(link); err != nil || read(t, target) != "new" {
		t.Errorf("the target holds %q, and reading the link gives %v", read(t, target), err)
	}
}

func TestAFailedWriteNamesTheFileAndLeavesNothing(t *testing.T) {
	dir := t.TempDir()
	missing := filepath.Join(dir, "missing", "file")
	if err := Write(missing, nil, 0o600); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), missing) {
		t.Errorf("in a missing directory: got %v", err)
	}
	if err := Write(dir, nil, 0o600); err == nil || !strings.Contains(err.Error(), "not an ordinary file") {
		t.Errorf("over a directory: got %v", err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 0 {
		t.Errorf("the directory holds %v", entries)
	}
}

func TestAReaderNeverSeesAPartOfAWrite(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot replace a file that is open")
	}
	const size = 64 << 10
	path := filepath.Join(t.TempDir(), "file")
	write(t, path, strings.Repeat("a", size))
	var writers sync.WaitGroup
	defer writers.Wait()
	for _, letter := range []string{"b", "c"} {
		writers.Go(func() {
			for range 10 {
				write(t, path, strings.Repeat(letter, size))
			}
		})
	}
	for range 500 {
		if got := read(t, path); len(got) != size || strings.Count(got, got[:1]) != size {
			t.Fatalf("read %d bytes that are not one write's", len(got))
		}
	}
}
