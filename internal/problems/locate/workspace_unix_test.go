//go:build unix

package locate_test

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestSpecialFiles(t *testing.T) {
	context, outside := project(t), t.TempDir()
	root := context.Roots[0]
	put(t, filepath.Join(outside, "secret.c"), "x\n")
	if err := errors.Join(
		syscall.Mkfifo(filepath.Join(root, "pipe.c"), 0o600),
		os.Symlink(filepath.Join(outside, "secret.c"), filepath.Join(root, "link.c")),
		os.Symlink(outside, filepath.Join(root, "out")),
		os.Symlink("loop.c", filepath.Join(root, "loop.c")),
	); err != nil {
		t.Fatal(err)
	}
	context.Command.Line = "make -C pipe.c"
	for _, path := range []string{"pipe.c", "link.c", "out/secret.c", "secret.c", "loop.c"} {
		if got := locateIn(context, path+":1:1: error: m"); got != "" {
			t.Errorf("%s: got %s", path, got)
		}
	}
}

func TestPathIsSpelledUnderItsRoot(t *testing.T) {
	context, link := project(t), filepath.Join(t.TempDir(), "link")
	physical := filepath.Join(context.Roots[0], "main.c")
	if err := os.Symlink(context.Roots[0], link); err != nil {
		t.Fatal(err)
	}
	context.Roots = []string{link}
	if got := locateIn(context, physical+":1:3: error: m"); got != "main.c:1 «code» error [gcc] m\n" {
		t.Errorf("got %s", got)
	}
}
