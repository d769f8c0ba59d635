package e2e

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

// setUpHome has only the named programs on its PATH, which lacks termlsp.
func setUpHome(t *testing.T, programs ...string) *testenv.Home {
	t.Parallel()
	home := promptHome(t, nil, "")
	home.Env = append(home.Env, "PATH="+home.Path("~/bin")+":"+pathTo(t, append(programs, "bash", "env", "mkdir", "tmux")...))
	return home
}

func setUp(t *testing.T, home *testenv.Home, answer string, args ...string) outcome {
	t.Helper()
	return cli(t, home, answer, append([]string{"setup", "--timeout", testTimeout.String()}, args...)...)
}

// settingsIn returns the texts of the files that the user would miss or wonder at.
func settingsIn(t *testing.T, home *testenv.Home) map[string]string {
	texts := map[string]string{}
	err := fs.WalkDir(os.DirFS(home.Dir), ".", func(path string, entry fs.DirEntry, err error) error {
		isProgramsOwn := strings.HasPrefix(path, ".local/state") || strings.HasPrefix(path, ".cache") ||
			strings.Contains(path, "fish_") || strings.Contains(path, "history") || strings.HasSuffix(path, "env.nu")
		if err == nil && !entry.IsDir() && !isProgramsOwn && !strings.Contains(path, ".bak") {
			texts[path] = home.Read("~/" + path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return texts
}

func TestSetUpAndUndo(t *testing.T) {
	home := setUpHome(t, "zsh", "fish", "nu", "nvim", "hx")
	const key = "sk-ant-api03-abcdefghijklmnopqrstuvwxyz0123456789ABCDEF"
	for _, standIn := range []string{"codex", "emacs"} {
		home.Put("~/bin/"+standIn, "#!/bin/sh\necho >~/ran")
	}
	home.Put("~/.claude.json", "{\n  \"primaryApiKey\": \""+key+"\"\n}\n")
	home.Put("~/.emacs", "(use-package lsp-mode)\n")
	home.Put("~/.zshenv", "ZDOTDIR=~/zsh; echo hello")
	home.Put("~/zsh/.zshrc", "PS1='ready> '; HISTFILE=~/.zsh_history SAVEHIST=9; setopt inc_append_history\n")
	home.Put("~/.bashrc", "PS1='ready> '\n[ -n \"$TMUX\" ] || exec tmux -S ~/ran\n")
	before := settingsIn(t, home)

	for _, answer := range []string{"", "n\n", "not bash\n"} {
		got := setUp(t, home, answer)
		holds(t, got.stdout, "bash: change ~/.bashrc\n  + # termlsp for bash begins", "create ~/.profile", "change ~/zsh/.zshrc", "Nothing was changed")
		lacks(t, got.stdout, key)
		same(t, "the files after "+answer, settingsIn(t, home), before)
	}
	holds(t, cli(t, home, "", "doctor").stdout, "missing or out of date for bash, zsh, fish, nu, nvim, helix, emacs, claude-code, codex")
	some := setUp(t, home, "fish, codex\n").stdout
	same(t, "checks, in\n"+some, strings.Count(some, "checked:"), 1)
	same(t, "bash's file", home.Read("~/.bashrc"), before[".bashrc"])

	got := setUp(t, home, "y\n")
	same(t, "exit code, with\n"+got.stdout, got.code, 0)
	same(t, "shells checked", strings.Count(got.stdout, "an error in a new shell reaches an editor"), 4)
	same(t, "editors checked", strings.Count(got.stdout, "it finds termlsp"), 2)
	same(t, "the backup", home.Read("~/.bashrc.bak"), before[".bashrc"])
	holds(t, home.Read("~/.emacs"), `("`+binary+`" "--stdio")`)
	if found, _ := home.Command(testenv.Need(t, "grep"), "-rl", "check.sh", home.Dir).Output(); len(found) > 0 {
		t.Errorf("the check's command is in %s", found)
	}
	after := settingsIn(t, home)
	holds(t, setUp(t, home, "").stdout, "There is nothing to change")
	same(t, "the files after a second run", settingsIn(t, home), after)
	same(t, "a second backup", home.Read("~/.bashrc.bak2"), "")
	holds(t, cli(t, home, "", "doctor").stdout, "done for bash, zsh, fish, nu, nvim, helix, emacs, claude-code, codex")

	home.Put("~/.bashrc", home.Read("~/.bashrc")+"alias since=true\n")
	before[".bashrc"] += "alias since=true\n"
	same(t, "exit code", setUp(t, home, "", "--undo", "--yes").code, 0)
	if undone := settingsIn(t, home); !maps.Equal(undone, before) {
		t.Errorf("the files were\n%q\nand are\n%q", before, undone)
	}
	holds(t, setUp(t, home, "", "--undo").stdout, "There is nothing to change")
}

func TestAShellThatIsSetUpOutlivesTermlsp(t *testing.T) {
	inEachShell(t, "bash zsh fish nu", func(t *testing.T, name, program string) {
		home := promptHome(t, nil, "")
		installed := home.Path("~/my tools/termlsp")
		home.Put("~/my tools/.keep", "")
		succeeds(t, home.Command("cp", binary, installed))
		home.Put("~/.bash_profile", "PS1='ready> '\n. /etc/bash.bashrc.absent 2>/dev/null\n")
		home.Env = append(home.Env, "SHELL="+program)
		succeeds(t, home.Command(installed, "setup", "--yes", "--only", name, "--timeout", testTimeout.String()))
		window(t, home, program, "-l").enter("head ntoes.txt", "fix: head notes.txt Ctrl-G")

		if err := os.Remove(installed); err != nil {
			t.Fatal(err)
		}
		same(t, "the screen", strings.TrimSpace(window(t, home, program).screen()), ready)
	})
}

func TestSetUpRunsNoStartUpCommandTwice(t *testing.T) {
	home := setUpHome(t)
	home.Put("~/.bash_profile", "echo once >>~/count\n. ~/.bashrc\n")
	home.Put("~/.bashrc", "PS1='ready> '\nalias ts='termlsp shell'\nexport XDG_STATE_HOME=~/state\nunalias ts\nexport TERMLSP_PATIENCE=10s\n")
	home.Env = append(home.Env, "PATH="+os.Getenv("PATH"))
	holds(t, setUp(t, home, "", "--yes", "--only", "bash").stdout, "sets TERMLSP_PATIENCE after termlsp has started", "reaches an editor")
	window(t, home, "bash", "-l").isWrapped()
	inTmux := newPane(t, home, "bash", "-l")
	inTmux.ends(ready)
	inTmux.enter("head ntoes.txt", "fix: head notes.txt Ctrl-G")
	same(t, "the profile's work, in two shells", home.Read("~/count"), "once\nonce\n")
}

func TestSetUpOfFilesThatAreOne(t *testing.T) {
	home := setUpHome(t, "zsh")
	shared := home.Put("~/dotfiles/rc", "PS1='ready> '\n")
	for _, name := range []string{"~/.bashrc", "~/.bash_profile", "~/.zshrc"} {
		_ = os.Remove(home.Path(name)) // Only two are there.
		if err := os.Symlink(shared, home.Path(name)); err != nil {
			t.Fatal(err)
		}
	}
	got := setUp(t, home, "y\n")
	same(t, "shells checked, in\n"+got.stdout, strings.Count(got.stdout, "reaches an editor"), 2)
	same(t, "bash's screen", strings.TrimSpace(window(t, home, "bash").screen()), ready)
	holds(t, setUp(t, home, "").stdout, "There is nothing to change")
	same(t, "exit code", setUp(t, home, "y\n", "--undo").code, 0)
	same(t, "the file", home.Read("~/dotfiles/rc"), "PS1='ready> '\n")
}

func TestSetUpLeavesWhatIsTheUsersOwn(t *testing.T) {
	home := setUpHome(t, "nvim", "hx")
	addAutostart(home, "bash", "~/.bashrc")
	home.Put("~/.local/share/nvim/lazy/termlsp/plugin/termlsp.lua", "")
	home.Put("~/.config/nvim/init.lua", "vim.api.nvim_create_user_command('Termlsp', '', {})")
	cli(t, home, "", "setup", "helix", "go", "--write")
	before := settingsIn(t, home)
	got := setUp(t, home, "", "--yes")
	same(t, "exit code, with\n"+got.stdout, got.code, 0)
	holds(t, setUp(t, home, "", "--yes", "--undo", "--only", "bash,nvim").stdout, "a line of your own that starts termlsp, which stays")
	same(t, "the files", settingsIn(t, home), before)
}

func TestSetUpSaysWhatFails(t *testing.T) {
	home := setUpHome(t, "zsh", "nvim", "hx")
	home.Put("~/.bashrc", "echo leaving; exit")
	home.Put("~/.config/nvim/init.lua", "vim.o.loadplugins = false")
	home.Put("~/.config/helix/languages.toml", "[[language")
	home.Put("~/bin/code", "#!/bin/sh\n")
	if err := os.Chmod(home.Path("~/.zshrc"), 0o400); err != nil {
		t.Fatal(err)
	}
	got := setUp(t, home, "", "--yes")
	same(t, "exit code", got.code, 1)
	holds(t, got.stdout, "a new shell does not come under termlsp: it has ended", "leaving", ".zshrc is read-only",
		"Neovim does not load the plugin", "languages.toml: line 1", "run `termlsp setup` in termlsp's clone")
	holds(t, setUp(t, home, "", "--only", "vim").stderr, `"vim" is none of bash, zsh,`)
	missing := setUp(t, home, "", "--only", "fish")
	same(t, "for a program that is missing", []any{missing.code, strings.Contains(missing.stdout, "not installed")}, []any{1, true})
}

func TestDoctorSaysWhyAnErrorWouldNotShow(t *testing.T) {
	home := setUpHome(t)
	home.Put("main.c", misspeltC)
	home.Put("odd", "echo 'BAD main.c@2'; exit 1")
	doctor := func(p *pane) string {
		p.keys(binary + " doctor >~/report; echo done$((1+1)) >>~/report\r")
		until(t, "the report", func() bool { return strings.Contains(home.Read("~/report"), "done2") })
		defer home.Put("~/report", "")
		return home.Read("~/report")
	}
	editorIn := func(name, dir string, settings object) {
		e := startServer(t, home)
		e.do("initialize", object{"rootUri": "file://" + dir, "clientInfo": object{"name": name}, "initializationOptions": settings})
		e.notify("initialized", nil)
		e.do("terminal/list", nil)
	}
	editorIn("Far", filepath.Dir(home.Put("~/other/.keep", "")), nil)
	editorIn("Wide", filepath.Dir(home.Dir), nil)
	holds(t, doctor(window(t, home, "bash")), "does not follow this one", "none is linked to this directory",
		"Far has only ~/other open", "too wide to be a project", "none stands")

	editorIn("Near", home.Work, object{"diagnostics.ignore": []string{"gcc:compile"}})
	home.Put(".termlsp.toml", "diagnostics.ignore = ['tsc']")
	sh := window(t, home, binary, "shell")
	sh.keys("bash -c 'echo main.c:3:1: error: no; exit 1'\r")
	sh.shows("1 error")
	sh.enter("bash odd", "BAD main.c@2")
	holds(t, doctor(sh), "termlsp follows this one", "Near is linked, with "+home.Work, "tsc: your settings, or the project's",
		"gcc:compile: Near's options", "1 in this project", "`bash odd` failed, but named no line")
	sh.enter("cd")
	holds(t, doctor(sh), "no project's directory")
}
