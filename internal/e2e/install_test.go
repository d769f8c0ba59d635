package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

func succeeds(t *testing.T, cmd *exec.Cmd) string {
	t.Helper()
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %v\n%s", cmd.Args, err, out)
	}
	return string(out)
}

// toolCaches returns the variables that let go and npm use this machine's caches and registries from another home.
func toolCaches(t *testing.T) (env []string) {
	for _, name := range []string{"GOCACHE", "GOMODCACHE", "GOPROXY", "GOSUMDB", "GOFLAGS"} {
		env = append(env, name+"="+strings.TrimSpace(succeeds(t, exec.Command("go", "env", name))))
	}
	for _, name := range []string{"cache", "userconfig", "registry"} {
		if value, err := exec.Command("npm", "config", "get", name).Output(); err == nil {
			env = append(env, "npm_config_"+name+"="+strings.TrimSpace(string(value)))
		}
	}
	return env
}

// followTheREADME runs its first block of commands in a clone, says yes, and returns what each has printed.
func followTheREADME(t *testing.T, home *testenv.Home, clone string) (printed string) {
	_, block, _ := strings.Cut(home.Read("~/termlsp/README.md"), "```sh\n")
	block, _, _ = strings.Cut(block, "```")
	holds(t, block, "go test ./...")
	caches := toolCaches(t)
	for line := range strings.Lines(block) {
		if strings.HasPrefix(line, "go test") { // That is what runs now.
			continue
		}
		cmd := home.Command("bash", "-c", line)
		cmd.Dir = clone
		cmd.Env = append(cmd.Env, caches...)
		cmd.Stdin = strings.NewReader("y\n")
		out, err := cmd.CombinedOutput()
		if err != nil && !strings.Contains(line, "REAMDE") {
			t.Fatalf("%s: %v\n%s", line, err, out)
		}
		printed += string(out)
	}
	return printed
}

func TestFromACloneToAnErrorInEachEditor(t *testing.T) {
	t.Parallel()
	checkout, _ := filepath.Abs("../..")
	if _, err := os.Stat(filepath.Join(checkout, ".git")); err != nil {
		t.Skip("this is not a git checkout")
	}
	home := testenv.NewHome(t)
	if server, err := exec.LookPath("code-server"); err == nil {
		// conda-forge's needs the node beside it, and would keep extensions in its own directory.
		home.Put("~/bin/code-server", fmt.Sprintf("#!/bin/sh\nPATH='%s':$PATH exec '%s' --extensions-dir "+
			"~/.local/share/code-server/extensions \"$@\"\n", filepath.Dir(server), server))
		home.Env = append(home.Env, "PATH="+home.Path("~/bin")+":"+os.Getenv("PATH"))
	}
	clone := home.Path("~/termlsp")
	succeeds(t, home.Command(testenv.Need(t, "git"), "-c", "safe.directory=*", "clone", "--quiet", "--depth=1", "file://"+checkout, clone))
	printed := followTheREADME(t, home, clone)
	holds(t, printed, "fix: cat README.md", "an error in a new shell reaches an editor")
	same(t, "what has changed in the clone", succeeds(t, home.Command("git", "-C", clone, "status", "--short")), "")
	moved := clone + "-moved" // Nothing that was set up may need it.
	if err := os.Rename(clone, moved); err != nil {
		t.Fatal(err)
	}

	testenv.Need(t, "gcc")
	// Each editor has a project of its own, or it would be shown the problem that stands from the one before.
	enterProject := func(name string) { home.Work = filepath.Dir(home.Put("~/"+name+"/main.c", misspeltC)) }
	for program, mark := range map[string]string{"nvim": nvimError, "hx": helixError} {
		t.Run(program, func(t *testing.T) {
			enterProject(program)
			editor := newPane(t, home, testenv.Need(t, program), "main.c")
			editor.shows("return totl")
			terminal := newPane(t, home, "bash", "-l")
			terminal.matches(`[$#] *$`)
			terminal.keys("gcc main.c\r")
			editor.matches(mark)
			terminal.keys("~/go/bin/termlsp doctor\r")
			terminal.matches(`(?i)(neovim|helix) is linked`)
			terminal.shows("Log:")
		})
	}
	t.Run("VS Code", func(t *testing.T) {
		for _, program := range []string{"code-server", "npm", "chromium"} {
			testenv.Need(t, program)
		}
		enterProject("code")
		script := home.Command("npm", "run", "--silent", "--no-update-notifier", "first-error")
		script.Dir = filepath.Join(moved, "editors", "vscode")
		script.Env = append(script.Env, "PATH="+os.Getenv("PATH"), "WORK="+home.Work, "SCREENSHOTS="+os.Getenv("TERMLSP_TEST_SCREENSHOTS"))
		succeeds(t, script)

		installed := home.Path("~/go/bin/termlsp")
		holds(t, succeeds(t, home.Command(installed, "setup", "--only", "code-server")), "There is nothing to change")
		succeeds(t, home.Command(installed, "setup", "--undo", "--yes", "--only", "code-server"))
		lacks(t, succeeds(t, home.Command(home.Path("~/bin/code-server"), "--list-extensions")), "termlsp")
	})
}
