package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/internal/sys/proc"
	"github.com/termlsp/termlsp/server/wire"
)

// follower returns the process that follows a pane now, as its shell knows it.
func (p *pane) follower() int {
	p.t.Helper()
	os.Remove(p.home.Path("follower"))
	p.keys("sh -c 'printenv TERMLSP_PID > follower'\r")
	until(p.t, "the follower's id", func() bool { return strings.HasSuffix(p.home.Read("follower"), "\n") })
	p.ends("> follower'", ready)
	pid, _ := strconv.Atoi(strings.TrimSpace(p.home.Read("follower")))
	if args := proc.OriginOf(pid).Args; len(args) < 2 || args[1] != "follow" {
		p.t.Fatalf("process %d is %q", pid, args)
	}
	return pid
}

func signalProcess(t *testing.T, pid int, signal syscall.Signal) {
	t.Helper()
	if err := syscall.Kill(pid, signal); err != nil {
		t.Fatal(err)
	}
}

// awaitRecord waits for a command of any terminal.
func (e *editor) awaitRecord(line string) (found wire.Command) {
	e.t.Helper()
	e.await("record of "+line, func() bool {
		for _, command := range e.executed() {
			if command.CommandLine == line {
				found = command
			}
		}
		return found.ID != ""
	})
	return found
}

func TestNothingStandsBetweenTmuxAndTheShell(t *testing.T) {
	inEachShell(t, "bash zsh fish", func(t *testing.T, name, program string) {
		home := promptHome(t, nil, "")
		editor := newEditor(t, home, nil)
		p := piped(t, home, program)
		same(t, "the pane's program", p.get("pane_current_command"), name)
		p.keys("cat\r")
		until(t, "the pane's new name", func() bool { return p.get("pane_current_command") == "cat" })
		p.keys("\x04")
		p.ends("cat", ready)

		// A redrawn line is one line only if termlsp knows that the pane is now wide enough for it.
		home.Put("wide", `until [ "$(stty size)" = "30 120" ]; do sleep 0.01; done; printf '%0100d\r%0100d\n' 1 2`)
		p.tmux("resize-window", "-x", "120", "-y", "30")
		p.keys("sh wide\r")
		same(t, "output after a resize", editor.awaitRecord("sh wide").Output, fmt.Sprintf("%0100d", 2))
	})
}

func TestAnEditorTypesIntoAPaneThatIsInCopyMode(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	editor := newEditor(t, home, nil)
	p := piped(t, home, "bash")
	p.tmux("copy-mode")
	same(t, "output", editor.linked().run("echo typed").Output, "typed")
}

func TestAPaneOutlivesItsFollower(t *testing.T) {
	inEachShell(t, "bash zsh fish nu", func(t *testing.T, _, program string) {
		home := promptHome(t, nil, "")
		editor := newEditor(t, home, nil)
		p := piped(t, home, program)
		signalProcess(t, p.follower(), syscall.SIGKILL)
		until(t, "the pipe's end", func() bool { return p.get("pane_pipe") == "0" })
		p.enter("clear; echo alive", "alive")
		p.enter("head ntoes.txt", "fix: head notes.txt Ctrl-G")
		p.keys(fixKey)
		p.ends(ready, "head notes.txt")
		p.keys("\r")
		command := editor.awaitRecord("head notes.txt")
		same(t, "the record", []any{command.Output, command.Cwd, command.Trusted}, []any{"the notes", home.Work, true})
		lacks(t, p.screen(), "termlsp")
	})
}

func TestAStoppedFollowerLeavesTmuxNothingToKeep(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	editor := newEditor(t, home, nil)
	p := piped(t, home, "bash")
	follower, linked := p.follower(), editor.linked()
	p.keys("read -r _; seq 200000; cat\r")
	p.ends("seq 200000; cat")
	signalProcess(t, follower, syscall.SIGSTOP)
	p.keys("\r")
	// No prompt comes that could wake it.
	until(t, "the flood's end", func() bool { return strings.HasSuffix(linked.text(), "200000") })
}

func TestAHintInAPaneNeedsNoProcess(t *testing.T) {
	inEachShell(t, "bash zsh", func(t *testing.T, name, program string) {
		home := promptHome(t, nil, "")
		home.Put(`50%s\new notes.txt`, "the notes\n")
		p := piped(t, home, program)
		// The shell cannot start termlsp now, and waits for as long as a busy machine may take.
		p.enter(`__termlsp_self=false __termlsp_help_seconds=60; echo "version ${__termlsp_version-none}"`)
		if name == "bash" && !regexp.MustCompile(`version (50[2-9]|[6-9]..)`).MatchString(p.screen()) {
			return // An older bash does start one.
		}
		p.enter(`head '50%s\new ntoes.txt'`, `fix: head '50%s\new notes.txt' Ctrl-G`)
		p.keys(fixKey)
		p.ends(ready, `head '50%s\new notes.txt'`)
	})
}

func TestHelpThatComesTooLateForTheShellIsShownOnce(t *testing.T) {
	inEachShell(t, "bash zsh", func(t *testing.T, _, program string) {
		home := promptHome(t, nil, "")
		p := piped(t, home, program)
		follower := p.follower()
		guard := proc.OriginOf(follower).Parent
		signalProcess(t, guard, syscall.SIGSTOP)
		defer signalProcess(t, guard, syscall.SIGCONT)
		signalProcess(t, follower, syscall.SIGSTOP)
		p.enter("head ntoes.txt", "directory", "fix: head notes.txt Ctrl-G")
		p.enter("head nots.txt", "directory", "fix: head notes.txt Ctrl-G")
	})
}

func TestThePipeIsTheUsersWheneverTheyWantIt(t *testing.T) {
	inEachShell(t, "bash zsh fish", func(t *testing.T, _, program string) {
		home := promptHome(t, nil, "")
		editor := newEditor(t, home, nil)
		p := piped(t, home, program)
		toggle := []string{"pipe-pane", "-o", "cat >> " + home.Path("log")}
		follower := p.follower()
		p.tmux(toggle...)
		<-proc.Ended(follower)
		p.enter("head ntoes.txt; echo first", "first")
		p.enter("echo second", "second")
		until(t, "the user's log", func() bool { return strings.Contains(home.Read("log"), "second\r\n") })

		p.tmux(toggle...)
		p.enter("echo unseen", "unseen")
		same(t, "the pane is piped again", p.get("pane_pipe"), "1")
		p.enter("cat log >/dev/tty; clear; echo replayed", "replayed")
		editor.awaitRecord("cat log >/dev/tty; clear; echo replayed")
		lacks(t, fmt.Sprint(editor.executed()), "echo first", "echo second")
	})
}

func TestAPaneThatIsPipedAlreadyGetsTheWrapper(t *testing.T) {
	t.Parallel()
	home := promptHome(t, nil, "")
	addAutostart(home, "bash", rcFiles["bash"])
	p := newPane(t, home, "sh", "-c", "tmux pipe-pane -O 'cat >> "+home.Path("log")+"'; exec bash")
	p.ends(ready)
	p.enter("head ntoes.txt", "fix: head notes.txt Ctrl-G")
	same(t, "the pane's program", p.get("pane_current_command"), "termlsp")
	until(t, "the user's log", func() bool { return strings.Contains(home.Read("log"), "ntoes.txt") })
}

func TestARespawnedPaneIsFollowedAgain(t *testing.T) {
	t.Parallel()
	p := piped(t, promptHome(t, nil, ""), "bash")
	// While the old shell lives, its follower keeps the pipe open.
	p.keys("trap '' HUP; echo $$ >old; echo deaf; exec tail -f notes.txt\r")
	p.ends("deaf", "the notes")
	old, _ := strconv.Atoi(strings.TrimSpace(p.home.Read("old")))
	p.tmux("respawn-pane", "-k")
	p.ends(ready)
	_ = syscall.Kill(old, syscall.SIGKILL) // It may have noticed that its terminal has gone.
	p.enter("head ntoes.txt", "fix: head notes.txt Ctrl-G")
	same(t, "the pane's program", p.get("pane_current_command"), "bash")
}

func TestATerminalInsideAPaneIsNotThePane(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "script")
	home := promptHome(t, nil, "")
	addAutostart(home, "bash", rcFiles["bash"])
	p := newPane(t, home, "script", "-q", "/dev/null")
	p.ends(ready)
	p.enter("head ntoes.txt", "fix: head notes.txt Ctrl-G")
	same(t, "the pane is piped", p.get("pane_pipe"), "0")
}

func TestNothingOutlivesThePane(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*pane){
		"killed": func(p *pane) { p.tmux("kill-pane", "-t", "%0") },
		"exited": func(p *pane) { p.keys("exit\r") },
		"left on the screen": func(p *pane) {
			p.tmux("set", "-g", "remain-on-exit", "on")
			p.keys("exit\r")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := promptHome(t, nil, "")
			p := piped(t, home, "bash")
			p.tmux("new-window", "-d", "cat")
			follower := p.follower()
			guard := proc.OriginOf(follower).Parent
			end(p)
			until(t, "the end of both", func() bool { return !proc.Lives(follower) && !proc.Lives(guard) })
			left, _ := os.ReadDir(home.Path("../run"))
			lacks(t, fmt.Sprint(left), "own-", ".sock")
			lacks(t, p.tmux("show-hooks", "-g"), "termlsp")
		})
	}
}

func TestAPaneShowsWarningsAndTheWorkOfFilters(t *testing.T) {
	inEachShell(t, "bash zsh fish", func(t *testing.T, _, program string) {
		testenv.Need(t, "gcc")
		home := promptHome(t, nil, "shell.hintz = true")
		home.Put("main.c", "int main(void) { return nope; }\n")
		p := piped(t, home, program)
		holds(t, p.screen(), "hintz")
		p.enter("gcc main.c 2>&1 | cat", "1 error · termlsp errors has the list")
		same(t, "warnings", strings.Count(p.screen(), "hintz"), 1)
	})
}

func TestAChosenKeyKeepsItsOwnWorkOnALineWithText(t *testing.T) {
	inEachWay(t, "bash zsh fish", func(t *testing.T, _ string, start starter) {
		p := start(promptHome(t, nil, "shell.fixKey = 'ctrl-a'"))
		p.enter("head ntoes.txt", "Ctrl-A")
		p.keys("cho moved")
		p.ends("cho moved")
		p.keys("\x01")
		p.enter("e", "echo moved", "moved")
	})
}

func TestTheKeyStillCancelsASearchAfterAHint(t *testing.T) {
	inEachWay(t, "bash zsh", func(t *testing.T, _ string, start starter) {
		p := start(promptHome(t, nil, ""))
		p.enter("echo unwanted", "unwanted")
		p.enter("head ntoes.txt", "Ctrl-G")
		p.keys("\x12unwan")
		p.waitFor("the search", func(screen string) bool { return strings.Count(screen, "echo unwanted") == 2 })
		p.keys(fixKey)
		p.ends("Ctrl-G", ready)
		p.enter("cat ntoes.txt", "fix: cat notes.txt Ctrl-G") // The key is lent a second time.
		p.keys(fixKey)
		p.ends(ready, "cat notes.txt")
	})
}

func TestTheKeyStillClosesACompletionMenuAfterAHint(t *testing.T) {
	inEachWay(t, "zsh", func(t *testing.T, _ string, start starter) {
		home := promptHome(t, nil, "")
		home.Put("~/.zshrc", home.Read("~/.zshrc")+"autoload -U compinit; compinit -u; zstyle ':completion:*' menu select")
		home.Put("other.txt", "")
		p := start(home)
		p.enter("head ntoes.txt", "Ctrl-G")
		p.keys("echo \t\t")
		p.ends("echo notes.txt", "notes.txt other.txt")
		p.keys(fixKey)
		p.ends(ready, "echo")
		p.enter("kept", "echo kept", "kept")
	})
}

// oh-my-posh makes a prompt transient by editing the whole line inside zle-line-init.
func TestTheKeyWorksInsideAnotherLineInit(t *testing.T) {
	const editsInside = `edit() { [[ $CONTEXT == start ]] || return 0; zle .recursive-edit; zle .accept-line }
zle -N zle-line-init edit
`
	for name, rest := range map[string]string{
		"alone":           "",
		"among the hooks": "autoload add-zle-hook-widget; other() { }; add-zle-hook-widget line-init other",
	} {
		t.Run(name, func(t *testing.T) {
			inEachWay(t, "zsh", func(t *testing.T, shell string, start starter) {
				home := promptHome(t, nil, "")
				addToRC(home, shell, editsInside+rest)
				p := start(home)
				p.enter("head ntoes.txt", "Ctrl-G")
				p.keys(fixKey)
				p.ends(ready, "head notes.txt")
				p.enter("", "the notes")
			})
		})
	}
}
