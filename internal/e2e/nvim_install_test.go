package e2e

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

// publishPlugin makes a repository with the parts of this one that Neovim reads, as they are now, and returns its URL.
func publishPlugin(t *testing.T, home *testenv.Home) string {
	t.Helper()
	repository := home.Path("~/published/termlsp")
	for _, dir := range []string{"plugin", "lua", "editors/nvim"} {
		if err := os.CopyFS(filepath.Join(repository, dir), os.DirFS("../../"+dir)); err != nil {
			t.Fatal(err)
		}
	}
	gitIn(t, home, repository, "init", "-q")
	gitIn(t, home, repository, "add", ".")
	gitIn(t, home, repository, "commit", "-qm", "Publish")
	return "file://" + repository
}

func gitIn(t *testing.T, home *testenv.Home, dir string, args ...string) string {
	t.Helper()
	out, err := home.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput()
	if err != nil {
		t.Fatalf("git %v: %v: %s", args, err, out)
	}
	return string(out)
}

// TestNeovimInstallsWithVimPack needs Neovim 0.12 or later, in TERMLSP_TEST_NVIM or on PATH.
func TestNeovimInstallsWithVimPack(t *testing.T) {
	nvim := testenv.Need(t, cmp.Or(os.Getenv("TERMLSP_TEST_NVIM"), "nvim"))
	home := editorHome(t, nvim, nil, "")
	if home.Command(nvim, "--clean", "--headless", "-c", "exe has('nvim-0.12') ? 'quit' : 'cquit'").Run() != nil {
		testenv.Need(t, "nvim 0.12") // No program has this name, so the test is skipped as for any that is missing.
	}
	add := "vim.o.swapfile = false\nvim.pack.add({ '" + publishPlugin(t, home) + "' }, { confirm = false })\n"
	home.Put("~/.config/nvim/init.lua", add+"require('termlsp').setup({ tallness = 3 })")
	n := neovim{newPane(t, home, nvim, "main.c")}
	n.matches("return totl|Press ENTER") // vim.pack tells of its progress.
	n.ex("Termlsp run gcc main.c")
	n.matches(nvimError)
	n.ex("checkhealth termlsp")
	n.shows("The server is running")
	n.matches("tallness`? is not an option")

	home.Put("~/.config/nvim/init.lua", add) // It needs no setup() either.
	n = neovim{newPane(t, home, nvim, "main.c")}
	n.matches(nvimError)
	n.ex("help termlsp")
	n.shows("You need Neovim 0.11")
	same(t, "changes in the checkout", gitIn(t, home, home.Path("~/.local/share/nvim/site/pack/core/opt/termlsp"), "status", "--short"), "")
}

func TestNeovimFindsWhatGoHasInstalled(t *testing.T) {
	home := editorHome(t, "nvim", nil, "")
	uninstallServer(t, home)
	plugin, err := filepath.Abs("../../editors/nvim")
	if err != nil {
		t.Fatal(err)
	}
	script := home.Put("~/find.lua", "vim.opt.rtp:append('"+plugin+"'); io.write(require('termlsp.program').find() or 'none')")
	found := func(variables ...string) string {
		t.Helper()
		nvim := home.Command("nvim", "--clean", "-l", script)
		nvim.Env = append(nvim.Env, variables...)
		out, err := nvim.CombinedOutput()
		if err != nil {
			t.Fatalf("%v: %s", err, out)
		}
		return strings.Replace(string(out), home.Dir, "~", 1)
	}
	install := func(dir string) { home.Put(dir+"/termlsp", "#!/bin/sh\n") }

	install("bin")
	same(t, "with a relative GOBIN", found("GOBIN=bin", "GOPATH=."), "none")
	install("~/go/bin")
	same(t, "by default", found(), "~/go/bin/termlsp")
	install("~/second/bin")
	same(t, "with GOPATH", found("GOPATH="+home.Path("~/first")+":"+home.Path("~/second")), "~/second/bin/termlsp")
	install("~/written")
	home.Put("~/.config/go/env", "GOFLAGS=-v\nGOBIN="+home.Path("~/written")+"\n")
	same(t, "after go env -w", found(), "~/written/termlsp")
	same(t, "with GOENV=off", found("GOENV=off"), "~/go/bin/termlsp")
	install("~/exported")
	same(t, "with GOBIN", found("GOBIN="+home.Path("~/exported")), "~/exported/termlsp")
	install("~/bin")
	same(t, "on PATH", found("GOBIN="+home.Path("~/exported")), "~/bin/termlsp")
}
