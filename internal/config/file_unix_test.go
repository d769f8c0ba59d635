//go:build unix

package config

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func TestAPipeOrADanglingLinkStopsRequestsWithoutBlocking(t *testing.T) {
	checkStopsRequests(t, ": cannot be read: it is not a regular file", func(path string) { must(t, syscall.Mkfifo(path, 0o600)) })
	checkStopsRequests(t, ": cannot be read: no such file", func(path string) { must(t, os.Symlink("gone", path)) })
}

func TestALinkIntoAProjectFindsItsFileAndItsExclusions(t *testing.T) {
	f := newFixture(t, "")
	f.setProject("ai.exclude = ['./secrets']")
	secrets, link := filepath.Join(f.project, "secrets"), filepath.Join(f.home, "shortcut")
	must(t, os.Mkdir(secrets, 0o755))
	must(t, os.Symlink(secrets, link))
	if !f.For(link).AI.Excludes(link, "ls") {
		t.Error("the link hid the exclusion")
	}
}
