package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

// window runs a command as a terminal other than tmux would, and waits for its prompt.
func window(t *testing.T, home *testenv.Home, command ...string) *pane {
	t.Helper()
	p := newPane(t, home, slices.Concat([]string{"env", "-u", "TMUX", "-u", "TMUX_PANE"}, command)...)
	p.ends(ready)
	return p
}

// isWrapped checks that termlsp helps at the prompt, and stands before the shell.
func (p *pane) isWrapped() {
	p.t.Helper()
	p.enter("head ntoes.txt", "fix: head notes.txt Ctrl-G")
	same(p.t, "the terminal's program", p.get("pane_current_command"), "termlsp")
}

func autostartHome(t *testing.T, name string) *testenv.Home {
	home := promptHome(t, nil, "")
	addAutostart(home, name, rcFiles[name])
	return home
}

// Each terminal's script takes its own variables out of the environment, reads the user's files, and goes on.
func TestTheTerminalsOwnScriptRunsToItsEnd(t *testing.T) {
	const greet = "greet() { echo \"hello $AFTER$TIMES\"; }; AFTER=applied\n"
	terminals := map[string][]struct {
		name, script string
		env, args    []string
	}{
		"bash": {
			{"init.sh", `[[ $INJECT ]] && unset INJECT && . ~/.bashrc && ` + greet, nil, []string{"--init-file", "init.sh"}},
			{
				"posix.sh", `[[ $INJECT && -o posix ]] && unset INJECT ENV && set +o posix && . ~/.bashrc && ` + greet,
				[]string{"ENV=DIR/posix.sh"}, []string{"--posix"},
			},
		},
		"zsh": {
			{".zshenv", `[[ -n $INJECT ]] && unset INJECT ZDOTDIR && ` + greet, []string{"ZDOTDIR=DIR"}, nil},
			{".zshenv", `[[ -n $INJECT ]] && unset INJECT ZDOTDIR && ` + greet, []string{"ZDOTDIR=DIR"}, []string{"-l"}},
			{".zshrc", `[[ -z $ONCE ]] || return; ONCE=1; ZDOTDIR=~; . ~/.zshrc; ` + greet, []string{"ZDOTDIR=DIR"}, []string{"-l"}},
		},
		"fish": {{"init.fish", "function greet; echo hello applied$TIMES; end", nil, []string{"--init-command", "source init.fish"}}},
	}
	inEachShell(t, "bash zsh fish", func(t *testing.T, name, program string) {
		for _, terminal := range terminals[name] {
			home := autostartHome(t, name)
			home.Put(rcFiles[name], "export TIMES=\"-once$TIMES\"\n"+home.Read(rcFiles[name]))
			home.Put(terminal.name, terminal.script)
			command := []string{"INJECT=1"}
			for _, entry := range terminal.env {
				command = append(command, strings.Replace(entry, "=DIR", "="+home.Work, 1))
			}
			p := window(t, home, slices.Concat(command, []string{program}, terminal.args)...)
			p.enter("greet", "hello applied-once")
			p.isWrapped()
		}
	})
}

func TestTheSecondShellDoesNotStartTermlspAgain(t *testing.T) {
	inEachShell(t, "bash zsh", func(t *testing.T, name, program string) {
		line := `eval "$(termlsp autostart ` + name + `)"`
		for rc, wantStarts := range map[string]int{
			line + "; found=$(command -v termlsp)":                                      1,
			`[[ -n $TERMLSP_PID ]] || ` + line + "; found=/skipped":                     1,
			`[ -x "$(command -v termlsp)" ] && ` + line + " && found=$(command -v cat)": 2,
		} {
			home := promptHome(t, nil, "")
			counter := home.Put("bin/termlsp", "#!/bin/sh\necho $1 >> ~/starts\nexec "+binary+` "$@"`)
			if err := os.Chmod(counter, 0o700); err != nil {
				t.Fatal(err)
			}
			home.Put(rcFiles[name], rc+"\n"+home.Read(rcFiles[name]))
			p := window(t, home, "PATH="+filepath.Dir(counter)+":"+os.Getenv("PATH"), program)
			p.enter(`[ -x "$(command -v termlsp)" ] && [[ $found == /* ]] && echo a program`, "a program")
			p.isWrapped()
			same(t, "starts with "+rc, strings.Count(home.Read("~/starts"), "autostart"), wantStarts)
		}
	})
}

func TestALoginShellStaysOne(t *testing.T) {
	inEachShell(t, "bash zsh fish", func(t *testing.T, name, program string) {
		home := autostartHome(t, name)
		home.Put("~/.bash_profile", ". ~/.bashrc")
		p := window(t, home, "bash", "-c", `exec -a "-${0##*/}" "$0"`, program)
		test := map[string]string{"bash": "shopt -q login_shell", "zsh": "[[ -o login ]]", "fish": "status is-login"}[name]
		p.enter(test+" && echo it is", "it is")
		p.isWrapped()
	})
}

// hideFirstEnvironment imitates macOS, which does not tell with which variables its own zsh was started.
func hideFirstEnvironment(home *testenv.Home) {
	const hide = "autostart zsh | sed 's/export TERMLSP_START=.*/export TERMLSP_START=hidden/'"
	home.Put("~/.zshrc", strings.Replace(home.Read("~/.zshrc"), "autostart zsh", hide, 1))
}

func TestZshsProfileRunsOnceAndLosesNothing(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "zsh")
	for _, isHidden := range []bool{false, true} {
		home := autostartHome(t, "zsh")
		home.Put("~/.zshenv", "path=(/early $path)")
		home.Put("~/.zprofile", `echo ran >> ~/ran
path=(/profile $path) fpath=(/functions $fpath)
export OWN_TTY=$(tty) QUOTED=$'a\'b\n"c'
typeset -A table=(key 'a value'); plain=kept
alias shortly='echo alias'; greet() { echo function }
readonly FIXED=fixed; export FIXED; zmodload zsh/mathfunc
setopt no_nomatch`)
		home.Put("~/.zlogin", "echo logged in >> ~/ran")
		home.Put("check", `print -r -- $path[1,2] ${#${(M)path:#/early}} $fpath[1] $table[key] $plain ${(q+)QUOTED} no*match
[[ $OWN_TTY == $TTY ]] && print same tty; print ${ZDOTDIR-unset} $options[globalrcs] $FIXED $((abs(-1)))`)
		if isHidden {
			hideFirstEnvironment(home)
		}
		p := window(t, home, "zsh", "-l")
		p.enter("shortly; greet; . ./check", "alias", "function",
			`/profile /early 1 /functions a value kept $'a\'b\n"c' no*match`, "same tty", "unset on fixed 1")
		p.isWrapped()
		same(t, "what ran", home.Read("~/ran"), "ran\nlogged in\n")
	}
}

func TestOptionsAboveTheLine(t *testing.T) {
	inEachShell(t, "bash zsh", func(t *testing.T, name, program string) {
		above := map[string]string{"bash": "set -a; set() { echo mine; }\n", "zsh": "setopt ignore_braces sh_glob\n"}[name]
		for _, start := range []starter{
			func(home *testenv.Home) *pane { return window(t, home, program, "-l") },
			func(home *testenv.Home) *pane { return piped(t, home, program) },
		} {
			home := autostartHome(t, name)
			home.Put("~/.bash_profile", ". ~/.bashrc")
			home.Put("~/.zshenv", "setopt ignore_braces")
			home.Put(rcFiles[name], above+home.Read(rcFiles[name]))
			p := start(home)
			same(t, "the first screen", strings.TrimSpace(p.screen()), ready)
			p.enter("head ntoes.txt", "fix: head notes.txt Ctrl-G")
			p.enter("env | grep -c '__term[l]sp'; true", "true", "0")
		}
	})
}

// Powerlevel10k's instant prompt stands first in the rc file, and takes the terminal away until the first real prompt.
func TestTheLineMayStandBelowAnInstantPrompt(t *testing.T) {
	t.Parallel()
	zsh := testenv.Need(t, "zsh")
	const instantPrompt = `echo greeting # From the first row, tmux would move what is erased into its history.
print -rn -- "$terminfo[sc]instant> "; stty -icanon; unsetopt prompt_sp
__p9k_instant_prompt_output=~/held-$$
exec {__p9k_fd_0}<&0 {__p9k_fd_1}>&1 {__p9k_fd_2}>&2 </dev/null >$__p9k_instant_prompt_output 2>&1
precmd() {
  exec <&$__p9k_fd_0 >&$__p9k_fd_1 2>&$__p9k_fd_2
  print -rn -- $terminfo[rc]$terminfo[ed]; stty icanon; rm $__p9k_instant_prompt_output; unfunction precmd
}
`
	for program, start := range map[string]starter{
		"termlsp": func(home *testenv.Home) *pane { return window(t, home, zsh, "-l") },
		"zsh":     func(home *testenv.Home) *pane { return piped(t, home, zsh) },
	} {
		home := autostartHome(t, "zsh")
		home.Put("~/.zshrc", instantPrompt+home.Read("~/.zshrc"))
		p := start(home)
		p.enter("head ntoes.txt", "fix: head notes.txt Ctrl-G")
		same(t, "the terminal's program", p.get("pane_current_command"), program)
		lacks(t, p.screen(), "instant>")
		left, _ := filepath.Glob(home.Path("~/held-*"))
		same(t, "files left", len(left), 0)
	}
}

func TestZshFindsTheTerminalsScriptWithoutItsFirstEnvironment(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "zsh")
	for file, script := range map[string]string{
		"own/.zshenv": `unset ZDOTDIR; _ghostty_deferred_init() { }; greet() { echo applied }`,
		"own/.zshrc":  `ZDOTDIR=~; . ~/.zshrc; greet() { echo applied }`,
	} {
		home := autostartHome(t, "zsh")
		hideFirstEnvironment(home)
		home.Put("own/.zshenv", "")
		home.Put(file, script)
		p := window(t, home, "ZDOTDIR="+home.Path("own"), "zsh")
		p.enter("greet", "applied")
		p.isWrapped()
	}
}

func TestSourcingTheRcFileByHandKeepsTheEnvironment(t *testing.T) {
	inEachShell(t, "bash zsh fish", func(t *testing.T, name, program string) {
		home := promptHome(t, nil, "")
		p := window(t, home, program)
		addAutostart(home, name, rcFiles[name])
		p.enter("export MINE=kept; clear; source "+rcFiles[name], "")
		p.enter("echo $MINE", "kept")
		p.isWrapped()
	})
}

func TestTheLinesMayBeKeptInAFile(t *testing.T) {
	inEachShell(t, "bash zsh fish", func(t *testing.T, name, program string) {
		home := promptHome(t, nil, "")
		home.Env = append(home.Env, "TOKEN=first")
		if err := home.Command(program, "-c", "export TOKEN=second; termlsp autostart "+name+" > ~/kept; true").Run(); err != nil {
			t.Fatal(err)
		}
		home.Put(rcFiles[name], "source ~/kept\n"+home.Read(rcFiles[name]))
		p := window(t, home, "TOKEN=third", program)
		p.enter("echo $TOKEN", "third")
		p.isWrapped()
	})
}

func TestAnRcFileThatCanBeReadOnlyOnceIsNotLost(t *testing.T) {
	inEachShell(t, "bash", func(t *testing.T, name, program string) {
		const start = `exec "$0" --rcfile <(echo '. ~/.bashrc; AFTER=applied')`
		home := autostartHome(t, name)
		window(t, home, "bash", "-c", start, program).enter("echo $AFTER", "applied")
		p := newPane(t, home, "bash", "-c", start, program)
		p.ends(ready)
		p.enter("echo $AFTER", "applied")
		p.enter("head ntoes.txt", "fix: head notes.txt Ctrl-G")
	})
}

func TestInAPaneTheStartUpFilesRunOnce(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"bash", "zsh", "fish"} {
		home := autostartHome(t, name)
		home.Put(rcFiles[name], "echo ran >> ~/ran\n"+home.Read(rcFiles[name]))
		piped(t, home, testenv.Need(t, name))
		same(t, "what ran in "+name, home.Read("~/ran"), "ran\n")
	}
}

func TestATmuxThatAWrappedShellStarts(t *testing.T) {
	inEachShell(t, "bash zsh fish", func(t *testing.T, name, program string) {
		home := autostartHome(t, name)
		inner := &pane{t, home, home.Path("../inner")}
		defer inner.tmux("kill-server")
		window(t, home, program).enter(fmt.Sprintf("tmux -S %s -f /dev/null new -d %s; echo made", inner.socket, program), "made")
		inner.ends(ready)
		inner.enter("head ntoes.txt", "fix: head notes.txt Ctrl-G")
		same(t, "the inner pane's program", inner.get("pane_current_command"), name)
	})
}

func TestATmuxThatTheRcFileStarts(t *testing.T) {
	inEachShell(t, "bash zsh fish", func(t *testing.T, name, program string) {
		home := autostartHome(t, name)
		inner := &pane{t, home, home.Path("../inner")}
		defer inner.tmux("kill-server")
		start := fmt.Sprintf(`test -n "$TMUX" || tmux -S %s -f /dev/null new -d %s`, inner.socket, program)
		home.Put(rcFiles[name], home.Read(rcFiles[name])+start)
		window(t, home, program)
		inner.ends(ready)
		inner.enter("head ntoes.txt", "fix: head notes.txt Ctrl-G")
		lacks(t, inner.tmux("showenv", "-g"), "NONCE")
	})
}

func TestAShellThatTheRcFileSwitchesToIsTrusted(t *testing.T) {
	inEachWay(t, "bash fish", func(t *testing.T, name string, start starter) {
		home := autostartHome(t, name)
		addAutostart(home, "zsh", rcFiles["zsh"])
		home.Put(rcFiles[name], home.Read(rcFiles[name])+"exec "+testenv.Need(t, "zsh"))
		editor := newEditor(t, home, nil)
		start(home).enter("echo $ZSH_NAME", "zsh")
		same(t, "trusted", editor.awaitRecord("echo $ZSH_NAME").Trusted, true)
	})
}

func TestANestedShellIsExact(t *testing.T) {
	inEachWay(t, "bash zsh fish", func(t *testing.T, name string, start starter) {
		testenv.Need(t, "gcc")
		home := autostartHome(t, name)
		home.Put("main.c", "int main(void) { return nope; }\n")
		editor := newEditor(t, home, nil)
		p := start(home)
		p.enter(name, name)
		p.enter("head ntoes.txt", "fix: head notes.txt Ctrl-G")
		p.keys(fixKey)
		p.ends(ready, "head notes.txt")
		p.enter("", "the notes")
		inner := editor.awaitRecord("head notes.txt")
		same(t, "the record", []any{inner.Output, inner.Trusted, inner.Host}, []any{"the notes", true, ""})

		p.enter("gcc main.c", "goes to the first in your editor")
		home.Put("main.c", "int nope; int main(void) { return nope; }\n")
		p.enter("gcc main.c && echo built", "built")
		p.enter("exit 1", "exit 1", map[string]string{"bash": "exit"}[name])
		same(t, "its parent", editor.awaitRecord(name).ID, inner.ParentID)
		p.enter("termlsp errors; echo listed", "listed")
		lacks(t, p.screen()[strings.LastIndex(p.screen(), "exit 1"):], "nope")
	})
}

// The stand-in for sudo clears the environment as the real one does, and stays the shell's parent.
func TestAShellUnderSudoReportsToTheTerminalsOwner(t *testing.T) {
	t.Parallel()
	home := autostartHome(t, "bash")
	if err := os.Symlink(testenv.Need(t, "dash"), filepath.Join(home.Work, "sudo")); err != nil {
		t.Fatal(err)
	}
	editor := newEditor(t, home, nil)
	p := window(t, home, "bash")
	p.enter(`./sudo -c 'env -i HOME=$HOME PATH=$PATH TERM=$TERM TERMLSP_RUNTIME_DIR=$HOME/root bash; :'; echo`, "; echo")
	p.enter("head ntoes.txt", "fix: head notes.txt Ctrl-G")
	inner := editor.awaitRecord("head ntoes.txt")
	same(t, "the record", []any{inner.ParentID != "", inner.Host, *inner.ExitCode}, []any{true, "", 1})
}

func TestWhatIsSetBelowTheLineStillLeadsToTheModel(t *testing.T) {
	inEachShell(t, "bash zsh fish", func(t *testing.T, name, program string) {
		model := llmtest.New(t, llmtest.Reply{Text: "It is the API."})
		home := promptHome(t, model, "ai.autoHelp = false")
		addAutostart(home, name, rcFiles[name])
		home.Put(rcFiles[name], home.Read(rcFiles[name])+"\nexport OPENAI_API_KEY=from-the-rc-file CLAUDE_CONFIG_DIR=work https_proxy=gate PATH=\"$PATH:$HOME/tools\"\n")
		home.Put("~/tools/claude", `#!/bin/sh
[ "$1" = --version ] && echo 9.0.0 && exit
echo '{"type":"stream_event","event":{"type":"content_block_delta","delta":{"type":"text_delta","text":"'"$CLAUDE_CONFIG_DIR, by $https_proxy"'"}}}'
echo '{"type":"result","subtype":"success","result":""}'`)
		home.Env = append(home.Env, "PATH="+pathTo(t, binary, program, "tmux", "env", "mkdir"))
		for _, p := range []*pane{window(t, home, program), piped(t, home, program)} {
			home.Put("~/.config/termlsp/config.toml", "ai.autoHelp = false"+modelSettings(model))
			p.enter("export OPENAI_API_KEY=a-projects-own")
			p.keys("termlsp ask who\r")
			p.shows("It is the API.")
			requests := model.Requests()
			same(t, "the key", requests[len(requests)-1].Header.Get("Authorization"), "Bearer from-the-rc-file")
			home.Put("~/.config/termlsp/config.toml", "ai.provider = 'claude-cli'")
			p.ends(ready)
			p.keys("termlsp ask who\r")
			p.shows("work, by gate")
		}
	})
}

// pathTo returns a PATH that has only some programs, so that no installed agent or editor is found.
func pathTo(t *testing.T, programs ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, program := range programs {
		if err := os.Symlink(testenv.Need(t, program), filepath.Join(dir, filepath.Base(program))); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
