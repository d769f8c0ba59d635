package privacy

import (
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/record"
)

func TestAnUnknownLineIsReleasedOnlyAsASlip(t *testing.T) {
	for _, isSlip := range []bool{true, false} {
		guard, home := newGuard(t, "")
		command := record.Command{ID: "t-1", Line: "Tr0ub4dor&3x", Cwd: home.Work, Unknown: true}
		decide := guard.ExpectVerdict(command)
		go decide(isSlip)
		if err := guard.Check(command, Model); (err == nil) != isSlip {
			t.Errorf("a slip: %v, and yet %v", isSlip, err)
		}
		if later := guard.Mask("12  " + command.Line); strings.Contains(later, command.Line) != isSlip {
			t.Errorf("a slip: %v, and later output is %q", isSlip, later)
		}
	}
}

func TestLinesThatFollowAPasswordPrompt(t *testing.T) {
	sudo := record.Command{ID: "1", Line: "sudo ls", AskedSecret: true}
	try := record.Command{ID: "2", Line: "hunter2", Unknown: true}
	for name, c := range map[string]struct {
		commands []record.Command
		line     record.Command
		want     bool
	}{
		"straight after":       {[]record.Command{sudo, try}, try, true},
		"a second try":         {[]record.Command{sudo, try}, record.Command{Line: "hunter2"}, true},
		"after another line":   {[]record.Command{sudo, try}, record.Command{Line: "gti status"}, false},
		"before the prompt":    {[]record.Command{try, sudo}, try, false},
		"with nothing earlier": {nil, try, false},
	} {
		if got := FollowsSecretPrompt(c.commands, c.line); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}
