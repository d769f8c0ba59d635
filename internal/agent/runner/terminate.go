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
	// replGrace cuts interruptGrace short for a program that answers Ctrl-C with a prompt, as a REPL or a pager
	// does. Once it has sat at that prompt for this long, it is no longer waited for.
	replGrace = 500 * time.Millisecond
	// terminateGrace follows SIGTERM, and is what container runtimes give a database.
	terminateGrace = 10 * time.Second
	// promptGrace is for the shell to come back once the command's processes are gone.
	promptGrace = 2 * time.Second
)

// maxListed bounds the processes that a result names.
const maxListed = 64

// errStillRuns says that a stop has failed.
var errStillRuns = errors.New("it could not be ended and still runs, perhaps as another user")

// terminate ends the command and every process of it, and notes which those were. It takes these steps:
//
//  1. It presses Ctrl-C. Meanwhile each script that would go on to its next step is held, that is suspended.
//  2. It tells the terminal's shell to abandon the rest of the line.
//  3. It sends SIGTERM to the processes that are left, and then SIGKILL.
//  4. If an agent's shell is still not back at its prompt, it kills that shell and repeats step 3.
//
// It returns cause, or errStillRuns. If the command has just finished by itself, it ends nothing and returns nil.
func (e *execution) terminate(p place, t *core.Terminal, cause error) error {
	if !e.job.Known() {
		return e.terminateByKey(t, cause)
	}
	ending := e.job.Ending()
	ending.Borrowed = p.borrowed
	ending.ShellsToHold, ending.HandlerPatterns = shellint.Interrupts()
	ending.Over = func() bool { return e.hasEndedIn(t) }
	if p.hasShell() {
		ending.PressKey = func() { e.pressInterrupt(t) }
	}
	e.waitUntilAsleep()
	if ending.Over() {
		return nil
	}
	mayContinue := e.lineMayContinue(t)
	switch {
	case e.runner.hurried.Load() && !ending.HasOtherUsersProcess():
		ending.InterruptShell() // There is no time for Ctrl-C, and SIGTERM will reach every process.
	case !p.hasShell() && mayContinue:
		// A plain process is `SHELL -c LINE`, which would go on with its line after Ctrl-C. It gets only SIGTERM.
	default:
		e.interrupt(t, ending, mayContinue || strings.Contains(e.request.Line, "&&"))
	}
	if p.hasShell() && !ending.Over() {
		ending.AbandonLine()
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
		state.Ended = limitListed(ending.Ended())
		state.Left = limitListed(ending.Left())
	})
	if survived {
		return errStillRuns
	}
	return cause
}

// limitListed returns the first maxListed processes. An Ending lists them by age, so the oldest are kept.
func limitListed(processes record.EndedProcesses) record.EndedProcesses {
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
	for ctx.Err() == nil && !e.runner.hurried.Load() && time.Since(lastBusy) < replGrace {
		alive := ending.PollInterrupted()
		over := ending.Over() || t.Info().State == record.Exited
		// A server may still be saving when the script that started it has ended, so over is not enough. While a
		// script is held, the command cannot be over before the next step.
		if alive == 0 && (over || ending.HoldsScript()) {
			return
		}
		// A prompt speaks for one program only. If there are more, as in `server | less`, another may be saving.
		isIdleREPL := !over && alive == 1 && e.showsPrompt(t)
		if !isIdleREPL {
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

// waitUntilAsleep waits briefly while the shell or a program in its foreground is computing. That may be a program
// that is just being started, which would lose a signal.
func (e *execution) waitUntilAsleep() {
	const (
		timeout      = 200 * time.Millisecond
		pollInterval = 5 * time.Millisecond
	)
	for began := time.Now(); time.Since(began) < timeout && e.job.Computing(); {
		time.Sleep(pollInterval)
	}
}

// terminateByKey only presses Ctrl-C, for a command whose processes are not known, as in an editor's terminal.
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
