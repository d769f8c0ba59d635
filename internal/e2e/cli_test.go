package e2e

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
	"github.com/termlsp/termlsp/shellint"
)

type runResult struct {
	Command wire.Command
	Fixes   []wire.Fix
}

func TestRunInEachShell(t *testing.T) {
	t.Parallel()
	words := []string{"two words", "it's", `"$HOME" \n`, "*", "!x", "", "a;b", "=c", "‘é’", "-a.b", "~"}
	for _, name := range append(shellint.Shells(), "dash") {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home := testenv.NewHome(t)
			home.Env = append(home.Env, "SHELL="+testenv.Need(t, name))
			for _, rc := range []string{".bashrc", ".zshrc", ".config/fish/config.fish", ".config/powershell/profile.ps1"} {
				home.Put("~/"+rc, "echo greeting")
			}
			const line = "sh -c 'echo out; exit 6'"
			got := cli(t, home, "", "run", "--json", line)
			command := decode[runResult](t, []byte(got.stdout)).Command
			same(t, "result", []any{got.code, got.stderr, command.CommandLine, command.Output, *command.ExitCode, command.Cwd}, []any{6, "", line, "out", 6, home.Work})
			holds(t, got.stdout, `"fixes":[]`, `"diagnostics":[]`)

			got = cli(t, home, "", append([]string{"run", "--json", "--", "printf", `[%s]`}, words...)...)
			same(t, "words", decode[runResult](t, []byte(got.stdout)).Command.Output, "["+strings.Join(words, "][")+"]")
		})
	}
}

func TestRunForPeople(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("~/.bashrc", "alias shout='tr a-z A-Z'")
	home.Put("~/.bash_history", "mine\n")
	got := cli(t, home, "piped\n", "run", `shout; printf '\033[1mbold\033[0m\n'; false`)
	same(t, "result", []any{got.code, got.stdout}, []any{1, "PIPED\nbold\n"})
	holds(t, got.stderr, "✗ exit 1 in ")
	same(t, "history", home.Read("~/.bash_history"), "mine\n")
	same(t, "an open quote", cli(t, home, "", "run", "echo 'open").code, 2)
	same(t, "a signal", cli(t, home, "", "run", "sh -c 'kill -9 $$'").code, 137)

	model := llmtest.New(t, offers("high mkdir data"))
	home.Put("~/.config/termlsp/config.toml", fmt.Sprintf("[ai]\nprovider = 'openai'\nmodel = 'm'\nbaseUrl = '%s'", model.URL))
	holds(t, cli(t, home, "", "run", "--ai", "cd data").stderr, "fix: mkdir data  why")
}

func TestRunOnATerminal(t *testing.T) {
	t.Parallel()
	s := newEditor(t, testenv.NewHome(t), nil).open(nil)
	s.do(wire.TerminalSubscribe, object{"terminalId": s.id})
	modes := s.run("stty -g").Output
	command := s.finishing(func() {
		s.write(binary + ` run 'read -p name? name; printf "hi $name"; sleep 60'` + "\r")
		until(t, "question", func() bool { return strings.HasSuffix(s.text(), "\nname?") })
		s.write("Ada\r")
		until(t, "live output", func() bool { return strings.HasSuffix(s.text(), "hi Ada") })
		s.write("\x03")
	})
	s.awaitPrompt()
	same(t, "exit code", *command.ExitCode, 130)
	holds(t, command.Output, "name?Ada\nhi Ada^C\n", "✗ exit 130 in ")
	same(t, "terminal modes", s.run("stty -g").Output, modes)
	s.run("NO_COLOR=1 " + binary + " run true")
	raw, _, _ := s.data()
	holds(t, string(raw), "\x1b[31m✗ exit", "✓ exit 0 in ")
}

func TestRunEndsWhenItsReaderDoes(t *testing.T) {
	t.Parallel()
	cmd := testenv.NewHome(t).Command(binary, "run", "yes")
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	first := make([]byte, 4)
	if _, err := io.ReadFull(out, first); err != nil || !bytes.Equal(first, []byte("y\ny\n")) {
		t.Errorf("read %q: %v", first, err)
	}
	out.Close()
	_ = cmd.Wait()
	same(t, "exit code", cmd.ProcessState.ExitCode(), 130)
}

func TestUsage(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	for args, want := range map[string]outcome{
		"":                       {0, "Available Commands", ""},
		"--version":              {0, "termlsp version ", ""},
		"completion zsh":         {0, "#compdef termlsp", ""},
		"integration fish":       {0, "fish_preexec", ""},
		"integration csh":        {2, "", "choose one of bash, zsh, "},
		"run":                    {2, "", "give a command"},
		"run --jsno true":        {2, "", "unknown flag: --jsno; see 'termlsp run --help'"},
		"run --shell absent pwd": {2, "", `cannot start the shell "absent"`},
		"docter":                 {2, "", "doctor"},
	} {
		got := cli(t, home, "", strings.Fields(args)...)
		same(t, "exit code of "+args, got.code, want.code)
		holds(t, got.stdout, want.stdout)
		holds(t, got.stderr, want.stderr)
	}
}

func TestDoctor(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("~/.zshrc", "HISTFILE=~/.zsh_history SAVEHIST=9; setopt inc_append_history")
	home.Put("~/.bashrc", "HISTFILE=~/.bash_history PROMPT_COMMAND='history -a'")
	got := cli(t, home, "", "doctor", "--timeout", testTimeout.String())
	same(t, "exit code, with\n"+got.stdout, got.code, 0)
	holds(t, got.stdout, "✓ bash", "✓ settings", "- AI")
	if found, _ := home.Command("grep", "-rl", "exit 3", home.Dir).Output(); len(found) > 0 {
		t.Errorf("the test command is in %s", found)
	}

	only := filepath.Dir(home.Put("bin/.keep", ""))
	if err := os.Symlink(testenv.Need(t, "bash"), filepath.Join(only, "bash")); err != nil {
		t.Fatal(err)
	}
	home.Env = append(home.Env, "PATH="+only, "TERMLSP_PATIENCE=5")
	home.Put("~/.bashrc", "echo leaving; exit")
	home.Put(".termlsp.toml", "[buffer")
	got = cli(t, home, "", "doctor")
	same(t, "exit code", got.code, 1)
	holds(t, got.stdout, "✗ bash", "ended before its first prompt", "leaving", "- zsh       not installed", ".termlsp.toml:1", `TERMLSP_PATIENCE is ignored: "5"`)
}

func TestExampleClient(t *testing.T) {
	t.Parallel()
	out, err := testenv.NewHome(t).Command(filepath.Join(filepath.Dir(binary), "example"), binary, "echo hello; false").CombinedOutput()
	if err != nil {
		t.Error(err)
	}
	holds(t, string(out), "terminal/didOpen", "terminal/didStartCommand", "terminal/didExecuteCommand", `"exitCode":1,"output":"hello"`)
}
