package config

import (
	"os"
	"path/filepath"
	"testing"
)

func TestEveryProjectFileAboveApplies(t *testing.T) {
	f := newFixture(t, "diagnostics.ignore = ['user']")
	inner := filepath.Join(f.project, "vendor")
	f.setProject("diagnostics.ignore = ['outer']\nhistory.output = 'none'\nshell.hints = false")
	writeFile(t, filepath.Join(inner, projectFileName), "diagnostics.ignore = ['inner']\nhistory.output = 'failed'\nshell.hints = true\nfixes.enabled = false")

	got := f.For(filepath.Join(inner, "src"))
	equal(t, "ignored programs", got.Diagnostics.Ignore, []string{"user", "outer", "inner"})
	equal(t, "tightened", []any{got.History.Output, got.Shell.Hints, got.Fixes.Enabled}, []any{"none", false, false})
	equal(t, "fixes outside the inner one", f.For(f.project).Fixes.Enabled, true)
	f.wantProblems(
		"app/vendor/.termlsp.toml:2: history.output: ignored: a project file can only lower this, and it is none",
		"app/vendor/.termlsp.toml:3: shell.hints: ignored: a project file can only lower this, and it is false")
}

func TestALinkIntoAProjectGetsEachFileOnce(t *testing.T) {
	f := newFixture(t, "")
	writeFile(t, filepath.Join(f.home, projectFileName), "diagnostics.ignore = ['home']")
	f.setProject("diagnostics.ignore = ['app']")
	target, link := filepath.Join(f.project, "src"), filepath.Join(f.home, "link")
	must(t, os.Mkdir(target, 0o755))
	if err := os.Symlink(target, link); err != nil {
		t.Skip("cannot make a symbolic link:", err)
	}
	equal(t, "ignored programs", f.For(link).Diagnostics.Ignore, []string{"home", "app"})
}
