package privacy

import (
	"slices"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/record"
)

func finished(line string, code int, output string) record.Command {
	return record.Command{Line: line, ExitCode: &code, Output: output, EndedAt: time.Now()}
}

func runnable(name string) bool {
	return slices.Contains([]string{"make", "npm", "cd", "for", "git"}, name)
}

func TestLinesThatTheShellDoesNotKnow(t *testing.T) {
	for _, c := range []struct {
		command record.Command
		want    bool
	}{
		{finished("Tr0ub4dor", 127, "bash: Tr0ub4dor: command not found"), true},
		{finished("correct horse battery", 127, "bash: correct: Befehl nicht gefunden"), true},
		{finished("Zlue Sky42", 127, "Command 'Zlue' not found, did you mean:"), true},
		{finished("pa(ss", 2, "-bash: syntax error near unexpected token `ss'"), true},
		{finished("Sky*42?", 1, "zsh: no matches found: Sky*42?"), true},
		{finished("!pass99", 1, "bash: !pass99: event not found"), true},
		{finished("my/pass", 127, "bash: my/pass: No such file or directory"), true},
		{finished("pa$$w0rd", 127, "bash: pa4711w0rd: command not found"), true},
		{finished("Tr0ub|cat", 0, "bash: Tr0ub: command not found"), true},
		{finished("$Zqkettle7x", 0, ""), true},
		{finished("time flies 99", 127, "bash: flies: command not found"), true},
		{finished("a=b horse", 127, "fish: Unknown command: horse"), true},
		{finished("Tr0ub", 1, "Tr0ub: The term 'Tr0ub' is not recognized as a name of a cmdlet"), true},

		{finished("make", 2, "build.sh: line 2: syntax error near unexpected token `then'"), false},
		{finished("make", 2, "/bin/sh: 1: cc: not found"), false},
		{finished("npm test", 127, "sh: 1: jest: not found"), false},
		{finished(`CC="zig cc" make`, 127, "bash: zig: command not found"), false},
		{finished("(cd nowhere && make)", 1, "bash: cd: nowhere: No such file or directory"), false},
		{finished("for do", 2, "bash: syntax error near unexpected token `do'"), false},
		{finished("./build.sh", 127, "bash: ./build.sh: No such file or directory"), false},
		{finished("X=$(nosuch)", 127, "bash: nosuch: command not found"), false},
		{finished("PATH=$PWD/bin:$PATH run", 127, "sh: 1: tsc: not found"), false},
		{finished("2>&1 A=a\\ b B=$(echo $(echo b) c) make", 127, "sh: 1: tsc: not found"), false},
		{finished("export PATH=bin; run", 127, "sh: 1: tsc: not found"), false},
		{finished("~+/bin/run", 127, "sh: 1: tsc: not found"), false},
		{finished("$EDITOR", 0, ""), false},
		{record.Command{Line: "nosuch", ByAgent: true, ExitCode: new(127), EndedAt: time.Now()}, false},
	} {
		for _, exact := range []bool{true, false} {
			if got := IsUnknown(c.command, runnable, exact); got != c.want {
				t.Errorf("%q with exact %v: got %v", c.command.Line, exact, got)
			}
		}
	}
}

func TestARunningLineIsHeldBackOnlyWhereTheNamesAreExact(t *testing.T) {
	for line, want := range map[string]bool{"Tr0ub4dor": true, "npm start": false, "$EDITOR a": false, "%1": false} {
		running := record.Command{Line: line}
		if IsUnknown(running, runnable, true) != want || IsUnknown(running, runnable, false) {
			t.Errorf("%q is judged wrongly", line)
		}
	}
	for _, unlisted := range []record.Command{
		finished("pytest", 1, "E   syntax error"), finished("Get-Item a", 1, "Get-Item: Cannot find path"),
		finished("pnpm build", 127, "sh: 1: tsc: not found"),
	} {
		if IsUnknown(unlisted, runnable, false) {
			t.Errorf("%q is held back, though its shell may well know it", unlisted.Line)
		}
	}
	if !IsUnknown(finished("Tr0ub4dor", 130, "^C"), runnable, true) {
		t.Error("Ctrl-C during the search for a package lets a password through")
	}
	if !IsUnknown(finished("hunter2&", 0, "[1] 4711"), runnable, true) {
		t.Error("a password that ends in an ampersand is taken for a job")
	}
}

func TestCommandsThatEndAskingForASecret(t *testing.T) {
	for output, want := range map[string]bool{
		"[sudo] password for ann:\nsudo: timed out reading password\nsudo: a password is required": true,
		"ann@far's password:\nConnection closed by 192.0.2.1 port 22":                              true,
		"Enter passphrase for key '/home/ann/.ssh/id_ed25519':":                                    true,
		"? npm password: ****":                     true,
		"Password:\ncc a.c\ncc b.c\ncc c.c\nerror": false,
		"error: unexpected token: ')'":             false,
	} {
		if got := EndsAskingForSecret(finished("x", 1, output)); got != want {
			t.Errorf("%q: got %v", output, got)
		}
	}
	if EndsAskingForSecret(finished("sudo true", 0, "[sudo] password for ann:")) {
		t.Error("a password that was accepted is still expected")
	}
}

func TestLinesThatStartAPrivateShell(t *testing.T) {
	for line, want := range map[string]bool{
		"fish --private": true, "fish -P": true, "exec fish -l --private": true, "HISTFILE=/dev/null bash": true,
		"env HISTFILE= zsh -l": true, "HISTFILE='' A=1 /bin/bash": true, "bash +o history": true,
		"unset HISTFILE; echo a; exit": true,
		"fish":                         false, "fish -c 'ls -P'": false, "HISTFILE=~/.other bash": false, "HISTFILE= make": false,
	} {
		if got := BeginsPrivateMode(line); got != want {
			t.Errorf("%q: got %v", line, got)
		}
	}
}

func TestLinesThatBeginAndEndAPrivateMode(t *testing.T) {
	for begin, end := range map[string]string{
		"set +o history": "set -o history", "cd; unset HISTSIZE HISTFILE # quiet": "HISTFILE=~/.h", "export HISTFILE=/dev/null": "HISTFILE=a",
		"HISTSIZE=0": "export HISTSIZE=500", "fc -p": "fc -P", "set -g fish_private_mode 1": "set -eg fish_private_mode",
		"Set-PSReadLineOption -HistorySaveStyle SaveNothing": "Set-PSReadLineOption -HistorySaveStyle SaveAtExit",
	} {
		if modes := Modes(0).After(begin).After("make"); modes == 0 || modes.After(end) != 0 {
			t.Errorf("%q and %q give %b", begin, end, modes)
		}
	}
	for _, line := range []string{"echo set +o history", "HISTFILE= bash", "grep 'unset HISTFILE' ~/.bashrc", "unset HISTFILESIZE"} {
		if Modes(0).After(line) != 0 {
			t.Errorf("%q begins a mode", line)
		}
	}
}
