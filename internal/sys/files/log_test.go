package files

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestALogIsMadePrivateOnFirstUse(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "log")
	fmt.Fprintln(Log(path), "a line")
	if got := read(t, path); got != "a line\n" {
		t.Errorf("got %q", got)
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestAFullLogReplacesTheOlderOne(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	for _, letter := range []string{"x", "y"} {
		fmt.Fprintln(Log(path), strings.Repeat(letter, maxLogBytes))
	}
	fmt.Fprintln(Log(path), "newest")
	older, newer := read(t, path+".1"), read(t, path)
	if strings.Contains(older, "xx") || !strings.Contains(older, "yy") || newer != "newest\n" {
		t.Errorf("the logs hold %.60q and %.60q", older, newer)
	}
}

func TestALinkInALogsPlaceIsNotFollowed(t *testing.T) {
	path, target := filepath.Join(t.TempDir(), "log"), filepath.Join(t.TempDir(), "other")
	if err := os.Symlink(target, path); err != nil {
		t.Skip("cannot make a symbolic link:", err)
	}
	fmt.Fprintln(Log(path), "a line")
	if _, err := os.Stat(target); err == nil || read(t, path) != "a line\n" {
		t.Error("the line went through the link")
	}
}
