package runner

import (
	"strings"
	"testing"
)

func TestWhichProgramsReadCommands(t *testing.T) {
	for want, lines := range map[bool][]string{
		true:  {"bash", "-zsh", "/bin/sh -s x", "bash --init-file rc", "bash -o vi", "bash -ic make", "sh /dev/stdin", "ssh host", "docker exec -it db psql"},
		false: {"python3", "sh install.sh", "bash -e ./configure -s", "bash -c make", "gdb ssh", "node /usr/bin/npm create vite"},
	} {
		for _, line := range lines {
			if got := readsCommands(strings.Fields(line)); got != want {
				t.Errorf("%s: %v", line, got)
			}
		}
	}
}

func TestTypedTextIsJudgedInItsReadersLanguage(t *testing.T) {
	for _, c := range [][3]string{
		{"python3.12", "!x = 'a'", `python <<<'!x = '\''a'\'''`},
		{"npm create vite", "my app", "cat <<<'my app'"},
		{"gdb", "shell make clean", "cat <<<'shell make clean'\nmake clean"},
		{"sqlite3", ".shell ls", "sqlite3 <<<'.shell ls'\nls"},
		{"vim", ":%!sort", "cat <<<':%!sort'\nsort"},
	} {
		if got := asGivenTo(c[0], c[1]); got != c[2] {
			t.Errorf("%s: got %s", c[0], got)
		}
	}
}

func TestWhichLinesMayEndTheShell(t *testing.T) {
	for want, lines := range map[bool][]string{
		true:  {"exit", "make || { echo no; exit 1; }", "set -eu", "set -o errexit", "setopt ERR_EXIT", "die() { exit 1; }; die", "trap 'rm x' EXIT"},
		false: {"echo exit", "(exit 1)", "x=$(set -e; make)", "set +e", "set -x", "set -- one", "die() { exit 1; }", "sh -c 'exit 1'"},
	} {
		for _, line := range lines {
			if got := mayEndShell(line, "bash"); got != want {
				t.Errorf("%s: %v", line, got)
			}
		}
	}
}
