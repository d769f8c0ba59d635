package policy

import (
	"slices"
	"strings"
	"testing"
)

func TestStatements(t *testing.T) {
	for script, want := range map[string][]string{
		"": nil,
		"# note\na;  b # why\n\nc &\nd &&\n  e\n": {"a", "b", "c &", "d &&\n  e"},
		"for n in 1 2\ndo echo $n\ndone\nfalse":   {"for n in 1 2\ndo echo $n\ndone", "false"},
		"cat <<E >f\n# kept\nE\nls":               {"cat <<E >f\n# kept\nE", "ls"},
		"cat <<-'E' | wc\n\ta\n\tE\nls":           {"cat <<-'E' | wc\n\ta\n\tE", "ls"},
		"cat <<E\nE\nls":                          {"cat <<E\nE", "ls"},
		"cat <<E; pwd\na\nE\nls":                  {"cat <<E; pwd\na\nE", "ls"},
		"! >é a 2>&1; >b":                         {"! >é a 2>&1", ">b"},
	} {
		if got, err := Statements(script, "bash"); err != nil || !slices.Equal(got, want) {
			t.Errorf("Statements(%q) = %q, %v", script, got, err)
		}
	}
	for shell, want := range map[string]string{"zsh": "line 2:", "fish": "line 1:", "pwsh": "line 1:"} {
		if _, err := Statements("ls\necho 'open", shell); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%s: %v", shell, err)
		}
	}
}

func TestUnfinished(t *testing.T) {
	for _, shell := range []string{"bash", "/bin/zsh", "sh"} {
		for line, want := range map[string]bool{
			"echo 'open": true, `echo "open`: true, "cat <<E\na": true, "cat <<E": true, "ls |": true, "ls &&": true, "echo $(ls": true,
			"if true; then": true, "echo `ls": true, `ls \`: true, "ls \\\n": true, "for a in b; do ls": true, "{ ls": true,
			"": false, "ls": false, `ls \\`: false, `ls # a \`: false, "ls # it's": false, "cat <<E\na\nE": false, "ls &": false, "cat <<'E'\nE": false, "cat <<-E\n\tE\n": false,
			"echo ${(U)a}": false, "echo $((1 +))": false,
		} {
			if err := Unfinished(line, shell); (err != nil) != want {
				t.Errorf("Unfinished(%q, %s) = %v", line, shell, err)
			}
		}
	}
	if err := Unfinished("echo 'open", "fish"); err != nil {
		t.Error(err)
	}
}
