package jobs

import (
	"testing"

	"github.com/termlsp/termlsp/shellint"
)

func TestWhichScriptsTrapCtrlC(t *testing.T) {
	_, handlerPatterns := shellint.Interrupts()
	for text, want := range map[string]bool{
		"trap cleanup INT":                   true,
		"set -e\n  trap -- 'a; b' EXIT int;": true,
		"trap \"rm \\\"$x\\\"\" 1 2 15":      true,
		"trap '\nrm x\n' SIGINT\n":           true,
		"trap cleanup EXIT\necho INT":        false,
		"trap 'echo INT' EXIT 2>/dev/null":   false,
		"# trap cleanup INT":                 false,
		"TRAPINT() { rm x }":                 true,
		"#trap cleanup INT":                  false,
		"trap - INT":                         false,
		"trap '' INT":                        false,
		"bootstrap db 2":                     false,
	} {
		if got := scriptTrap(handlerPatterns).MatchString(text); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}
