package privacy

import (
	"slices"
	"sync"

	"github.com/termlsp/termlsp/internal/record"
)

// A line that the shell does not know is either a slip of the finger or a password that went astray.
// It is held back until its fixes are known: one that has a fix was a slip, and is no secret.

// maxVerdicts is how many unknown lines are remembered. An older one is held back again.
const maxVerdicts = 1024

// verdict says whether one unknown line was a slip.
type verdict struct {
	commandID string
	decided   chan struct{}
	isSlip    bool // set before decided is closed
}

// verdicts are those of the latest unknown lines, oldest first.
type verdicts struct {
	mu   sync.Mutex
	list []*verdict
}

// ExpectVerdict takes a command that has just ended, and returns the function that decides whether it was
// a slip. The caller must call that once, since Check waits for it.
func (g *Guard) ExpectVerdict(command record.Command) (decide func(isSlip bool)) {
	if !command.Unknown {
		return func(bool) {}
	}
	v := &verdict{commandID: command.ID, decided: make(chan struct{})}
	g.verdicts.mu.Lock()
	defer g.verdicts.mu.Unlock()
	g.verdicts.list = append(g.verdicts.list, v)
	g.verdicts.list = slices.Delete(g.verdicts.list, 0, max(0, len(g.verdicts.list)-maxVerdicts))
	return func(isSlip bool) {
		if !isSlip && LooksLikePassword(command.Line) {
			g.Secrets.AddSeen(command.Line) // `!!` and the shell's own history can bring it back.
		}
		v.isSlip = isSlip
		close(v.decided)
	}
}

// Judged returns a command that is no longer Unknown if it was a slip. It waits for a verdict that is due.
func (g *Guard) Judged(command record.Command) record.Command {
	if !command.Unknown {
		return command
	}
	if v := g.verdicts.find(command.ID); v != nil {
		<-v.decided
		command.Unknown = !v.isSlip
	}
	return command
}

func (vs *verdicts) find(commandID string) *verdict {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	for _, v := range vs.list {
		if v.commandID == commandID {
			return v
		}
	}
	return nil
}

// FollowsSecretPrompt reports whether a line comes straight after a command that ended while it asked for
// a password, or after tries of the same line that did. commands are the terminal's, oldest first. A line
// that has not run yet has no ID.
func FollowsSecretPrompt(commands []record.Command, line record.Command) bool {
	if at := slices.IndexFunc(commands, func(c record.Command) bool { return c.ID == line.ID }); at >= 0 {
		commands = commands[:at]
	}
	for _, earlier := range slices.Backward(commands) {
		if !earlier.Unknown || earlier.Line != line.Line {
			return earlier.AskedSecret
		}
	}
	return false
}
