package userfile

import (
	"os"
	"path/filepath"
	"testing"
)

func TestReplace(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "dotfiles", "l.toml"), filepath.Join(dir, "languages.toml")
	if backup, err := Replace(target, "", "one", 0o644); backup != "" || err != nil {
		t.Fatal(backup, err)
	}
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	_ = os.Chmod(target, 0o600)
	for _, step := range [][2]string{{"one", "two"}, {"two", "three"}} {
		if _, err := Replace(link, step[0], step[1], 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if info, _ := os.Stat(target); info.Mode() != 0o600 {
		t.Errorf("the mode is %v", info.Mode())
	}
	if _, err := Replace(link, "stale", "four", 0o644); err == nil {
		t.Error("an edit was overwritten")
	}
	_ = os.Chmod(target, 0o400)
	if _, err := Replace(link, "three", "four", 0o644); err == nil {
		t.Error("a read-only file was replaced")
	}
	for path, want := range map[string]string{target: "three", link + ".bak": "one", link + ".bak2": "two"} {
		if got, _ := Read(path); got != want {
			t.Errorf("%s holds %q, not %q", path, got, want)
		}
	}
}
