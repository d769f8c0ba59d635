package runner

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/jobs"
	"github.com/termlsp/termlsp/internal/stretch"
)

const (
	// grace is how long a program has to act on a signal before it gets a harsher one.
	grace = 300 * time.Millisecond
	// interruptGrace is longer, since a server that is asked to stop has things to save.
	interruptGrace = 2 * time.Second
)

// terminate ends the command and every process of it. The shell, and with it its variables, is
// spared unless it could go on with the rest of the line.
func (u *run) terminate(p place, t *core.Terminal, cause error) {
	defer u.job.End(grace)
	patience, goesOn := grace, u.goesOn(t)
	if errors.Is(cause, errInterrupted) {
		patience = interruptGrace
	}
	if p.plain == "" || !goesOn { // a plain shell goes on whatever it is sent
		if u.interrupt(t, patience, goesOn || strings.Contains(u.request.Line, "&&")) {
			return
		}
	}
	if p.borrowed || !goesOn {
		if u.job.End(grace); u.endsWithin(t, stretch.Limit(2*grace)) || p.borrowed {
			return
		}
	}
	members := u.job.Members() // while their parent still shows whose they are
	u.job.KillShell()
	jobs.Kill(members)
	u.endsWithin(t, takePatience)
}

// goesOn reports whether more of the line may run after a program of it has failed.
func (u *run) goesOn(t *core.Terminal) bool {
	line, names := strings.TrimSpace(u.request.Line), t.Names()
	word, _, _ := strings.Cut(line, " ")
	return strings.ContainsAny(line, ";\n") || strings.Contains(line, "||") ||
		slices.Contains(slices.Concat(names.Functions, []string{"source", ".", "eval"}), word)
}

// interrupt presses Ctrl-C, and reports whether that ended the command. A shell takes a program
// that handles the key for one that has finished, so to give up the line it must be told too.
func (u *run) interrupt(t *core.Terminal, patience time.Duration, shellToo bool) bool {
	if u.job.Shell == 0 && u.runner.SendText != nil { // an editor's terminal, whose processes are not known
		ctx, cancel := context.WithTimeout(context.Background(), stretch.Limit(interruptGrace))
		defer cancel()
		return u.runner.SendText(ctx, core.Typing{TerminalID: t.ID(), Line: keys["ctrl-c"]}) == nil && u.endsWithin(t, patience)
	}
	if shellToo {
		u.job.InterruptShell()
	}
	const tries = 3 // since a shell that is just starting a program loses the signal
	for range tries {
		if u.job.Interrupt(); u.endsWithin(t, patience/tries) {
			return true
		}
	}
	return false
}

func (u *run) endsWithin(t *core.Terminal, patience time.Duration) bool {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return u.until(ctx, t, ended)
}
