package runner

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/jobs"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/shellint"
)

// These say how long a command has for each step of its end. A step is over as soon as the command has ended,
// and a signal that it ignores is not waited for.
const (
	// interruptGrace follows Ctrl-C. A program that saves on that key may have no handler for SIGTERM.
	interruptGrace = 5 * time.Second
	// closingGrace replaces interruptGrace once the client has gone. Many clients send us SIGTERM two seconds
	// later, and soon SIGKILL, and the command must have had its own SIGTERM by then.
	closingGrace = time.Second
	// askingGrace is how long a program has to sit at its prompt after Ctrl-C, for that to be its answer.
	askingGrace = 500 * time.Millisecond
	// terminateGrace follows SIGTERM, and is what container runtimes give a database.
	terminateGrace = 10 * time.Second
	// promptGrace is for the shell to come back once the command's processes are gone.
	promptGrace = 2 * time.Second
)

// maxListed bounds the processes that a result names.
const maxListed = 64

// errStillRuns says that a stop has failed.
var errStillRuns = errors.New("it could not be ended and still runs, perhaps as another user")

// terminate ends the command and every process of it, and notes which those were. The shell, and with
// it its variables, is spared unless it does not come back. It returns cause, or errStillRuns, or nil if the
// command has finished by itself after all, and then it has ended nothing.
func (e *execution) terminate(p place, t *core.Terminal, cause error) error {
	if !e.job.Known() {
		return e.terminateByKey(t, cause)
	}
	ending := e.job.Ending()
	ending.Borrowed = p.borrowed
	ending.HeldShells, ending.HandlerPatterns = shellint.Interrupts()
	ending.Over = func() bool { return e.hasEndedIn(t) }
	if p.hasShell() {
		ending.PressKey = func() { e.pressInterrupt(t) }
	}
	e.waitUntilAsleep()
	if ending.Over() {
		return nil
	}
	mayContinue := e.lineMayContinue(t)
	if e.runner.hurried.Load() && !ending.HasForbidden() {
		ending.InterruptShell()
	} else if p.hasShell() || !mayContinue { // A plain shell would go on with its line after Ctrl-C.
		e.interrupt(t, ending, mayContinue || strings.Contains(e.request.Line, "&&"))
	}
	if p.hasShell() && !ending.Over() {
		ending.Abandon()
	}
	ending.Terminate(timeouts.Limit(terminateGrace))
	shellCameBack := e.endsWithin(t, timeouts.Limit(promptGrace))
	if !shellCameBack && !p.borrowed {
		ending.KillShell()
		ending.Terminate(timeouts.Limit(terminateGrace))
		e.endsWithin(t, shellTimeout)
	}
	survived := ending.Survived()
	e.update(func(state *record.Run) {
		state.Ended = oldest(ending.Ended())
		state.Left = oldest(ending.Left())
	})
	if survived {
		return errStillRuns
	}
	return cause
}

// oldest returns as many of the processes as a result lists.
func oldest(processes record.EndedProcesses) record.EndedProcesses {
	return slices.Clone(processes[:min(len(processes), maxListed)])
}

// lineMayContinue reports whether more of the line may run after a program of it has failed.
func (e *execution) lineMayContinue(t *core.Terminal) bool {
	line := strings.TrimSpace(e.request.Line)
	word, _, _ := strings.Cut(line, " ")
	names := t.Status().Names
	return strings.ContainsAny(line, ";\n") || strings.Contains(line, "||") ||
		slices.Contains(slices.Concat(names.Functions, names.Aliases, []string{"source", ".", "eval"}), word)
}

// interrupt presses Ctrl-C, and waits for the programs that it reaches. It presses only once, since many
// programs take a second press for an order to quit without saving.
func (e *execution) interrupt(t *core.Terminal, ending *jobs.Ending, abandonLine bool) {
	const pollInterval = 10 * time.Millisecond
	effective := ending.Interrupt(abandonLine)
	if !effective {
		return
	}
	ctx, cancel := e.interruptContext()
	defer cancel()
	lastBusy := time.Now()
	for ctx.Err() == nil && !e.runner.hurried.Load() && time.Since(lastBusy) < askingGrace {
		// A server may still be saving when the script that started it has ended.
		answering := ending.Answering()
		over := ending.Over() || t.Info().State == record.Exited
		if answering == 0 && (over || ending.Holding()) {
			return
		}
		if over || answering != 1 || !e.showsPrompt(t) {
			lastBusy = time.Now()
		}
		time.Sleep(pollInterval)
	}
}

// interruptContext ends when a command has had its time to answer Ctrl-C.
func (e *execution) interruptContext() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(context.Background(), timeouts.Limit(interruptGrace))
	unregister := context.AfterFunc(e.runner.ctx, func() { time.AfterFunc(closingGrace, cancel) })
	return ctx, func() {
		unregister()
		cancel()
	}
}

// showsPrompt reports whether a program such as a REPL or a pager waits for a key.
func (e *execution) showsPrompt(t *core.Terminal) bool {
	if status := t.Status(); !status.MidLine && !status.FullScreen {
		return false
	}
	keyboard := e.job.Keyboard()
	return keyboard.Asleep && keyboard.Raw && (keyboard.Reading || keyboard.Watching) && !keyboard.Serving
}

// waitUntilAsleep waits a moment for a program that is just being started, since it would lose a signal.
func (e *execution) waitUntilAsleep() {
	const (
		timeout      = 200 * time.Millisecond
		pollInterval = 5 * time.Millisecond
	)
	for began := time.Now(); time.Since(began) < timeout && e.job.Computing(); {
		time.Sleep(pollInterval)
	}
}

// terminateByKey ends a command in an editor's terminal whose processes are not known, if Ctrl-C can.
func (e *execution) terminateByKey(t *core.Terminal, cause error) error {
	ctx, cancel := e.interruptContext()
	defer cancel()
	e.pressInterrupt(t)
	e.waitForEnd(ctx, t)
	if command, started := t.Requested(e.token); started && isRunning(&command) {
		return errStillRuns
	}
	return cause
}

// pressInterrupt types Ctrl-C into any kind of terminal. Whether that has worked shows in the command's end.
func (e *execution) pressInterrupt(t *core.Terminal) {
	ctx, cancel := e.interruptContext()
	defer cancel()
	_ = t.Write([]byte(keys["ctrl-c"])).Err(ctx)
}

func (e *execution) endsWithin(t *core.Terminal, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return e.waitForEnd(ctx, t)
}
