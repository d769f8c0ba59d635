package shellint

import (
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

// bash itself says what is right: it is given each line, and asked whether its history took it.
func TestIgnoresAgreesWithBash(t *testing.T) {
	lines := []string{"ls", "ls -l", "bg", "export KEY=a/b", "vault read a:b", "a:b", "7z x", "git status", "é", "[", "cd (x"}
	for _, patterns := range []string{
		"ls:[bf]g:exit", "ls *", "*KEY=*", `a\:b:bg`, "[[:digit:]]*:ls", "@(ls|git status)", "?", "vault*::", "[:ls", "cd (x:bg",
		"!(ls*|git *)",
	} {
		script := `shopt -s extglob; set -o history; for line; do history -c; history -s -- "$line"; history | wc -l; done`
		cmd := testenv.NewHome(t).Command(testenv.Need(t, "bash"), append([]string{"-c", script, "bash"}, lines...)...)
		cmd.Env = append(cmd.Env, "HISTIGNORE="+patterns)
		out, err := cmd.Output()
		counts := strings.Fields(string(out))
		if err != nil || len(counts) != len(lines) {
			t.Fatalf("bash printed %q: %v", out, err)
		}
		for i, line := range lines {
			if got, want := Ignores(patterns, line), counts[i] == "0"; got != want {
				t.Errorf("%q on %q: got %v, and bash %v", patterns, line, got, want)
			}
		}
	}
}

func TestIgnoresErrsOnTheSafeSide(t *testing.T) {
	if !Ignores("export *", "cd a\nexport KEY=b\nmake") {
		t.Error("one line of a paste is not matched")
	}
	if !Ignores("git !(status)", "git log") {
		t.Error("a pattern that cannot be read lets a line through")
	}
	if Ignores("ls", "cat >script <<END\nls\nEND") {
		t.Error("a line of a here-document is taken for a command")
	}
}
