package runner

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/jobs"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/stretch"
)

// How long a command has for each step of its end. A step is over as soon as the command has ended, and
// a signal that it ignores is not waited for.
const (
	// interruptGrace follows Ctrl-C. A program that saves on that key may have no handler for SIGTERM.
	interruptGrace = 5 * time.Second
	// terminateGrace follows SIGTERM, and is what container runtimes give a database.
	terminateGrace = 10 * time.Second
	// promptGrace is for the shell to come back once the command's processes are gone.
	promptGrace = 2 * time.Second
)

// maxEnded bounds the processes that a result names.
const maxEnded = 64

// terminate ends the command and every process of it, and notes which those were. The shell, and with
// it its variables, is spared unless it does not come back. It reports false if the command has finished
// by itself after all, and then it has ended nothing.
func (u *run) terminate(p place, t *core.Terminal) bool {
	if !u.job.Known() {
		u.typeInterrupt(t)
		return true
	}
	ending := u.job.Ending()
	ending.Over = func() bool {
		command, started := t.Requested(u.token)
		return started && ended(command)
	}
	u.awaitQuiet()
	if ending.Over() {
		return false
	}
	goesOn := u.goesOn(t)
	if p.plain == "" || !goesOn { // A plain shell would go on with its line after Ctrl-C.
		u.interrupt(t, ending, goesOn || strings.Contains(u.request.Line, "&&"))
	}
	if p.plain == "" && !ending.Over() {
		ending.Abandon()
	}
	ending.Terminate(stretch.Limit(terminateGrace))
	if !u.endsWithin(t, stretch.Limit(promptGrace)) && !p.borrowed {
		ending.KillShell()
		ending.Terminate(stretch.Limit(terminateGrace))
		u.endsWithin(t, takePatience)
	}
	processes := ending.Ended()
	u.update(func(state *record.Run) { state.Ended = slices.Clone(processes[:min(len(processes), maxEnded)]) })
	return true
}

// goesOn reports whether more of the line may run after a program of it has failed.
func (u *run) goesOn(t *core.Terminal) bool {
	line := strings.TrimSpace(u.request.Line)
	word, _, _ := strings.Cut(line, " ")
	names := t.Names()
	return strings.ContainsAny(line, ";\n") || strings.Contains(line, "||") ||
		slices.Contains(slices.Concat(names.Functions, names.Aliases, []string{"source", ".", "eval"}), word)
}

// interrupt presses Ctrl-C, and waits for what hears it. It presses only once, since many programs take a
// second for an order to quit without saving.
func (u *run) interrupt(t *core.Terminal, ending *jobs.Ending, abandonLine bool) {
	if ending.Interrupt(abandonLine) {
		deadline := time.Now().Add(stretch.Limit(interruptGrace))
		u.endsWithin(t, time.Until(deadline))
		ending.Await(deadline) // A server may still be saving when the script that started it has ended.
	}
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

// typeInterrupt presses Ctrl-C in an editor's terminal, whose processes are not known.
func (u *run) typeInterrupt(t *core.Terminal) {
	ctx, cancel := context.WithTimeout(context.Background(), stretch.Limit(interruptGrace))
	defer cancel()
	ctrlC := core.Typing{TerminalID: t.ID(), Line: keys["ctrl-c"]}
	if u.runner.SendText == nil || u.runner.SendText(ctx, ctrlC) == nil {
		u.until(ctx, t, ended)
	}
}

func (u *run) endsWithin(t *core.Terminal, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	return u.until(ctx, t, ended)
}
