package logfile

import (
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func useInNewHome(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("DEPLOY_TOKEN", "open sesame")
	previous := slog.Default()
	t.Cleanup(func() { slog.SetDefault(previous) })
	Use()
}

func read(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestTheLogIsMadeOnFirstUsePrivateAndRedacted(t *testing.T) {
	useInNewHome(t)
	if _, err := os.Stat(filepath.Dir(Path())); err == nil {
		t.Error("the directory is there before any line")
	}
	slog.Warn("said open sesame")
	if got := read(t, Path()); !strings.Contains(got, "said [REDACTED]") {
		t.Errorf("got %q", got)
	}
	if info, _ := os.Stat(Path()); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestAFullLogReplacesTheOlderOne(t *testing.T) {
	useInNewHome(t)
	for _, letter := range []string{"x", "y"} {
		slog.Warn(strings.Repeat(letter, maxBytes))
	}
	slog.Warn("newest")
	older, newer := read(t, Path()+".1"), read(t, Path())
	if strings.Contains(older, "xx") || !strings.Contains(older, "yy") || strings.Count(newer, "\n") != 1 || !strings.Contains(newer, "newest") {
		t.Errorf("the logs hold %.60q and %.60q", older, newer)
	}
}

func TestALinkInTheLogsPlaceIsNotFollowed(t *testing.T) {
	useInNewHome(t)
	target := filepath.Join(t.TempDir(), "other")
	if err := os.MkdirAll(filepath.Dir(Path()), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, Path()); err != nil {
		t.Skip("cannot make a symbolic link:", err)
	}
	slog.Warn("a line")
	if _, err := os.Stat(target); err == nil || !strings.Contains(read(t, Path()), "a line") {
		t.Error("the line went through the link")
	}
}
