//go:build release

package e2e

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

// TestInstallingWhatGoreleaserBuilt needs `goreleaser release --snapshot --clean` first.
func TestInstallingWhatGoreleaserBuilt(t *testing.T) {
	built := func(pattern string, want int) []string {
		files, _ := filepath.Glob("../../dist/termlsp_*_" + pattern)
		if len(files) != want {
			t.Fatalf("%d files are %s, not %d", len(files), pattern, want)
		}
		return files
	}
	built("*.tar.gz", 4)
	built("windows_*.zip", 2)
	built("*.vsix", 6)
	for extension, layout := range map[string]struct {
		unpack  []string
		program string
		others  []string
	}{
		"deb":    {[]string{"dpkg-deb", "--extract", "FILE", "."}, "usr/bin/termlsp", []string{"man1/termlsp.1.gz", "vendor-completions/_termlsp"}},
		"tar.gz": {[]string{"tar", "xf", "FILE"}, "termlsp", []string{"man/termlsp.1.gz", "completions/termlsp.fish"}},
		"vsix":   {[]string{"unzip", "-q", "FILE"}, "extension/bin/termlsp", []string{"extension/extension.js"}},
	} {
		dir, unpack := t.TempDir(), exec.Command(layout.unpack[0], layout.unpack[1:]...)
		unpack.Args[2], _ = filepath.Abs(built("linux_"+runtime.GOARCH+"."+extension, 1)[0])
		unpack.Dir = dir
		succeeds(t, unpack)
		listing, _ := exec.Command("find", dir).Output()
		holds(t, string(listing), layout.others...)
		doesTheMainJob(t, filepath.Join(dir, layout.program))
	}
}

func doesTheMainJob(t *testing.T, installed string) {
	t.Helper()
	home := testenv.NewHome(t)
	home.Put("notes.txt", "")
	out, _ := home.Command(installed, "run", "cat ntoes.txt").CombinedOutput()
	holds(t, string(out), "exit 1", "fix: cat notes.txt")
}
