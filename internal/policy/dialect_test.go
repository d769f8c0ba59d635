package policy

import (
	"testing"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

func TestUnknownShellHasOnlyPlainWords(t *testing.T) {
	for line, want := range map[string]record.Risk{
		"ls -l 'a b' | wc": record.LowRisk,
		"rm a":             record.HighRisk,
		"echo (rm a)":      record.HighRisk,
		"echo $a":          record.HighRisk,
		`r\m a`:            record.HighRisk,
		"ls # ; rm a":      record.HighRisk,
		"rm -rf /":         record.Blocked,
	} {
		for _, shell := range []string{"newsh", "tcsh"} {
			if got := Assess(Request{Line: line, Shell: shell}); got.Risk != want {
				t.Errorf("%s in %s: got %v, want %v", line, shell, got, want)
			}
		}
	}
}

func TestNoShellHidesItsScript(t *testing.T) {
	for _, shell := range shellint.All() {
		for _, name := range shell.Names() {
			line := name + " " + shell.CommandFlag + " 'kill 1'"
			if got := Assess(Request{Line: line}); got.Risk < record.HighRisk {
				t.Errorf("%s: %v", line, got)
			}
		}
	}
}

func TestWritingAnyShellsStartUpFileIsRisky(t *testing.T) {
	for _, shell := range shellint.All() {
		for _, file := range shell.StartUpFiles {
			request := somewhere(t)
			request.Line = "echo a >> " + file
			if got := Assess(request); got.Risk < record.HighRisk {
				t.Errorf("%s: %v; add the file under [runs-later] in tables/paths.txt", request.Line, got)
			}
		}
	}
}
