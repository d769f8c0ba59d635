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

// How long a command has for each step of its end. A step is over as soon as the command has ended, and
// a signal that it ignores is not waited for.
const (
	// interruptGrace follows Ctrl-C. A program that saves on that key may have no handler for SIGTERM.
	interruptGrace = 5 * time.Second
	// closingGrace is all that is left of that once the client has gone. Two seconds later many send us SIGTERM,
	// and soon SIGKILL, and the command must have had its own SIGTERM by then.
	closingGrace = time.Second
	// askingGrace is how long a program has to sit at its prompt after Ctrl-C, for that to be its answer.
	askingGrace = 500 * time.Millisecond
	// terminateGrace follows SIGTERM, and is what container runtimes give a database.
	terminateGrace = 10 * time.Second
	// promptGrace is for the shell to come back once the command's processes are gone.
	promptGrace = 2 * time.Second
)

// maxEnded bounds the processes that a result names.
const maxEnded = 64

// errStillRuns says that a stop has failed.
var errStillRuns = errors.New("it could not be ended and still runs, perhaps as another user")

// terminate ends the command and every process of it, and notes which those were. The shell, and with
// it its variables, is spared unless it does not come back. It returns cause, or errStillRuns, or nil if the
// command has finished by itself after all, and then it has ended nothing.
func (u *run) terminate(p place, t *core.Terminal, cause error) error {
	if !u.job.Known() {
		return u.terminateUnseen(t, cause)
	}
	ending := u.job.Ending()
	ending.Borrowed = p.borrowed
	ending.HeldShells, ending.HandlerPatterns = shellint.Interrupts()
	ending.Over = func() bool {
		command, started := t.Requested(u.token)
		return started && ended(command)
	}
	if p.plain == "" {
		ending.PressKey = func() { u.pressInterrupt(t) }
	}
	u.awaitQuiet()
	if ending.Over() {
		return nil
	}
	goesOn := u.goesOn(t)
	if u.runner.hurried.Load() && !ending.HasForbidden() {
		ending.InterruptShell()
	} else if p.plain == "" || !goesOn { // A plain shell would go on with its line after Ctrl-C.
		u.interrupt(t, ending, goesOn || strings.Contains(u.request.Line, "&&"))
	}
	if p.plain == "" && !ending.Over() {
		ending.Abandon()
	}
	ending.Terminate(timeouts.Limit(terminateGrace))
	if !u.endsWithin(t, timeouts.Limit(promptGrace)) && !p.borrowed {
		ending.KillShell()
		ending.Terminate(timeouts.Limit(terminateGrace))
		u.endsWithin(t, takePatience)
	}
	survived := ending.Survived()
	u.update(func(state *record.Run) {
		state.Ended = oldest(ending.Ended())
		state.Left = oldest(ending.Left())
	})
	if survived {
		return errStillRuns
	}
	return cause
}

func oldest(processes record.EndedProcesses) record.EndedProcesses {
	return slices.Clone(processes[:min(len(processes), maxEnded)])
}

// goesOn reports whether more of the line may run after a program of it has failed.
func (u *run) goesOn(t *core.Terminal) bool {
	line := strings.TrimSpace(u.request.Line)
	word, _, _ := strings.Cut(line, " ")
	names := t.Status().Names
	return strings.ContainsAny(line, ";\n") || strings.Contains(line, "||") ||
		slices.Contains(slices.Concat(names.Functions, names.Aliases, []string{"source", ".", "eval"}), word)
}

// interrupt presses Ctrl-C, and waits for what hears it. It presses only once, since many programs take a
// second for an order to quit without saving.
func (u *run) interrupt(t *core.Terminal, ending *jobs.Ending, abandonLine bool) {
	const pause = 10 * time.Millisecond
	if !ending.Interrupt(abandonLine) {
		return
	}
	ctx, cancel := u.interruptTime()
	defer cancel()
	lastBusy := time.Now()
	for ctx.Err() == nil && !u.runner.hurried.Load() && time.Since(lastBusy) < askingGrace {
		// A server may still be saving when the script that started it has ended.
		answering := ending.Answering()
		over := ending.Over() || t.Info().State == record.Exited
		if answering == 0 && (over || ending.Holding()) {
			return
		}
		if over || answering != 1 || !u.showsPrompt(t) {
			lastBusy = time.Now()
		}
		time.Sleep(pause)
	}
}

// interruptTime ends when a command has had its time to answer Ctrl-C.
func (u *run) interruptTime() (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(context.Background(), timeouts.Limit(interruptGrace))
	forget := context.AfterFunc(u.runner.life, func() { time.AfterFunc(closingGrace, cancel) })
	return ctx, func() {
		forget()
		cancel()
	}
}

// showsPrompt reports whether a program such as a REPL or a pager waits for a key.
func (u *run) showsPrompt(t *core.Terminal) bool {
	if status := t.Status(); !status.MidLine && !status.FullScreen {
		return false
	}
	keyboard := u.job.Keyboard()
	return keyboard.Asleep && keyboard.Raw && (keyboard.Reading || keyboard.Watching) && !keyboard.Serving
}

// awaitQuiet gives a program that is just being started a moment, in which it would lose a signal.
func (u *run) awaitQuiet() {
	const (
		longest = 200 * time.Millisecond
		pause   = 5 * time.Millisecond
	)
	for began := time.Now(); time.Since(began) < longest && u.job.Computing(); {
		time.Sleep(pause)
	}
}

// terminateUnseen ends a command in an editor's terminal whose processes are not known, if Ctrl-C can.
func (u *run) terminateUnseen(t *core.Terminal, cause error) error {
	ctx, cancel := u.interruptTime()
	defer cancel()
	u.pressInterrupt(t)
	u.until(ctx, t, ended)
	if command, started := t.Requested(u.token); started && !ended(command) {
		return errStillRuns
	}
	return cause
}

// pressInterrupt types Ctrl-C into any kind of terminal. Whether that has worked shows in the command's end.
func (u *run) pressInterrupt(t *core.Terminal) {
	ctx, cancel := u.interruptTime()
	defer cancel()
	_ = t.Write([]byte(keys["ctrl-c"])).Err(ctx)
}

func (u *run) endsWithin(t *core.Terminal, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return u.until(ctx, t, ended)
}
