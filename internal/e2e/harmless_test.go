package e2e

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

// TestTheShellIsAsItWouldBeWithoutUs has a shell write down its state, with and without the integration.
func TestTheShellIsAsItWouldBeWithoutUs(t *testing.T) {
	t.Parallel()
	const environment = `env | grep -v -e ^TERM_PROGRAM -e ^PWD -e ^_= | sort`
	const bash = `shopt; set -o; trap; alias; echo $HISTFILE $MAILCHECK $SHLVL $-; history; compgen -v | grep -v -e ^__termlsp -e ^PROMPT_COMMAND -e ^PS0 -e ^TERM_PROGRAM; `
	const zsh = `setopt; trap; alias; print -r $HISTFILE $SHLVL $PS1 $PS2 $POSTEDIT; fc -l 1; bindkey; `
	for _, c := range []struct{ shell, args, state string }{
		{"bash", "", bash}, {"bash", "-l", bash}, {"bash", "--norc", bash}, {"zsh", "", zsh}, {"zsh", "-l", zsh},
	} {
		t.Run(c.shell+c.args, func(t *testing.T) {
			t.Parallel()
			program := testenv.Need(t, c.shell)
			state := func(start func(home *testenv.Home, keys string)) string {
				home := testenv.NewHome(t)
				home.Put("~/.zshrc", "")
				home.Put("state", "{ "+c.state+environment+"; } >draft 2>&1; mv draft written")
				start(home, "true one\r. ./state\r")
				until(t, "state", func() bool { return home.Read("written") != "" })
				return strings.ReplaceAll(home.Read("written"), filepath.Dir(home.Dir), "")
			}
			bare := state(func(home *testenv.Home, keys string) {
				cmd := home.Command(program, strings.Fields(c.args)...)
				tty, err := pty.Start(cmd)
				if err != nil {
					t.Fatal(err)
				}
				t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait(); tty.Close() })
				go io.Copy(io.Discard, tty) //nolint:errcheck // it ends with the shell
				fmt.Fprint(tty, keys)
			})
			ours := state(func(home *testenv.Home, keys string) {
				newEditor(t, home, nil).open(object{"shell": program, "args": strings.Fields(c.args)}).write(keys)
			})
			same(t, "only without termlsp", linesNotIn(ours, bare), nil)
			same(t, "only with termlsp", linesNotIn(bare, ours), nil)
		})
	}
}

func linesNotIn(reference, text string) (lines []string) {
	for line := range strings.Lines(text) {
		if !strings.Contains("\n"+reference, "\n"+line) {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestAPromptForksNothing(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"bash", "zsh", "fish"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := testenv.NewHome(t)
			home.Put("~/.zshrc", "")
			home.Put("~/.bashrc", "trap : DEBUG")
			home.Put("~/.config/fish/config.fish", "function fish_prompt; echo '> '; end; function fish_title; end")
			s := newEditor(t, home, nil).open(object{"shell": testenv.Need(t, name)})
			pid := call[wire.TerminalsResult](s.editor, wire.TerminalList, nil).Terminals[0].PID
			// Each child that the shell waits for adds its page faults to this field.
			faults := func() string {
				stat, err := home.Command("cat", fmt.Sprintf("/proc/%d/stat", pid)).Output()
				if err != nil {
					t.Skip("/proc is not mounted")
				}
				return strings.Fields(string(stat))[10]
			}
			lines := []string{"true", "cd .", `echo 'a;b\é'`, "false"}
			for _, line := range lines { // fish loads functions at their first use
				s.run(line)
			}
			before := faults()
			for _, line := range lines {
				s.run(line)
			}
			same(t, "page faults of children", faults(), before)
			if s.run("/bin/sh -c :"); faults() == before {
				t.Error("a fork goes unnoticed")
			}
		})
	}
}

func TestANestedShellGivesUntrustedRecords(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ rc, load string }{
		"bash": {"~/.bashrc", `eval "$(%s integration bash)"`},
		"zsh":  {"~/.zshrc", `eval "$(%s integration zsh)"`},
		"fish": {"~/.config/fish/config.fish", "%s integration fish | source"},
		"nu":   {"~/.config/nushell/config.nu", "try { $env.config.hooks.env_change.NU_VERSION = [(%s integration nu)] }"},
		"pwsh": {"~/.config/powershell/profile.ps1", "%s integration pwsh | Out-String | Invoke-Expression"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			testenv.Need(t, name)
			home := testenv.NewHome(t)
			home.Put(c.rc, fmt.Sprintf(c.load, binary))
			s := newEditor(t, home, nil).open(object{"shell": name}) // which loads the script twice
			s.do(wire.TerminalSubscribe, object{"terminalId": s.id})
			p := player{shell: s}
			s.write(name + "\r")
			s.await("nested prompt", func() bool { return p.prompts() == 1 })
			inner := s.finishing(func() { s.write("sh -c 'echo inside; exit 4'\r") })
			s.await("nested prompt", func() bool { return p.prompts() == 2 })
			s.write("exit 5\r")
			s.await("end of the nested shell", func() bool { return len(s.executed()) == 3 })
			outer := s.executed()[2]
			same(t, "nested", []any{inner.Output, *inner.ExitCode, inner.Trusted, inner.ParentID, inner.Host}, []any{"inside", 4, false, outer.ID, ""})
			same(t, "outer", []any{outer.CommandLine, *outer.ExitCode, outer.Trusted}, []any{name, 5, true})
		})
	}
}

func TestAShellWithoutIntegrationStillHasText(t *testing.T) {
	t.Parallel()
	e := newEditor(t, testenv.NewHome(t), nil)
	s := shell{e, call[wire.Terminal](e, wire.TerminalCreate, object{"shell": testenv.Need(t, "dash")}).ID}
	s.write("echo $((6 * 7))\r")
	until(t, "output", func() bool { return strings.Contains(s.text(), "42") })
	context := call[wire.Context](e, wire.TerminalContext, nil)
	same(t, "integrated", context.Terminal.Integrated, false)
	same(t, "commands", len(e.executed()), 0)
	holds(t, context.Markdown, "42")
}
