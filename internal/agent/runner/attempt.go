package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/jobs"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

const (
	// shellTimeout is how long a shell may take to show its prompt, or to start a line that has been typed.
	shellTimeout = 10 * time.Second
	// retryDelay is the pause before the one retry.
	retryDelay = 200 * time.Millisecond
)

var (
	// errNoPrompt says that nothing was typed. It is the one failure after which a command is tried again.
	errNoPrompt = errors.New("the shell showed no prompt")
	// errNoStartMark says that the command was typed, and nothing is known of it since.
	errNoStartMark = errors.New("the shell gave no sign of starting it")
)

// execute runs a command that has been allowed, and sets the run's outcome.
func (e *execution) execute(ctx context.Context, p place, settings config.Run) {
	e.stopsAtInput.Store(!settings.AllowInteractive)
	timeout := e.request.timeout(settings)
	err := e.attempt(ctx, p, timeout)
	if errors.Is(err, errNoPrompt) && !p.borrowed && ctx.Err() == nil {
		e.auditLine.Retried = true
		select {
		case <-time.After(retryDelay):
			err = e.attempt(ctx, p, timeout)
		case <-ctx.Done():
		}
	}
	stopped := errors.Is(err, errCancelled) || errors.Is(err, errInterrupted)
	switch {
	case err == nil, stopped && e.snapshot().Command != nil:
		e.setOutcome(record.Finished, "", "")
	case errors.Is(err, errStillRuns) && errors.Is(context.Cause(ctx), errTimeout):
		e.setOutcome(record.Failed, record.ObstacleTimeout, "it timed out, but %v", err)
	case errors.Is(err, errStillRuns):
		e.setOutcome(record.Failed, "", "%v", err)
	case errors.Is(err, errTimeout):
		e.setOutcome(record.TimedOut, record.ObstacleTimeout,
			"it was ended after %v; give a longer timeoutMs, or only yieldMs to leave it running", timeout)
	case e.snapshot().MayHaveRun:
		e.setOutcome(record.Failed, "",
			"it was typed and may have run, but %v; check its effects before you repeat it", errNoStartMark)
	case errors.Is(err, errInteractive):
		e.setOutcome(record.Failed, record.ObstacleInteractive, "%v", err)
	case isRefusal(err, record.Busy):
		e.setOutcome(record.Failed, record.ObstacleBusy, "%v", err)
	default:
		e.setOutcome(record.Failed, "", "it did not start: %v", err)
	}
	switch {
	case e.lostShell && p.pooled:
		e.addToMessage("the shell has ended, with its jobs; the next command gets a new shell, " + carriedOver)
	case e.lostShell:
		e.addToMessage("the shell has ended, with its jobs, and so its terminal has closed")
	case e.isNewShell:
		e.addToMessage("the shell had ended, with its jobs; this command got a new shell, " + carriedOver)
	}
}

const carriedOver = "with the same directory and exports"

func isRefusal(err error, reason record.Reason) bool {
	refusal, refused := errors.AsType[*record.Refusal](err)
	return refused && refusal.Reason == reason
}

// attempt runs the command once, and returns why it was stopped or never started.
func (e *execution) attempt(ctx context.Context, p place, timeout time.Duration) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if !isDir(p.dir) && !p.isAt(p.dir) {
		e.runner.forgetDir(p.dir)
		return fmt.Errorf("there is no directory %s", p.dir)
	}
	if old := p.terminal.Load(); old != nil && !p.borrowed && old.Info().State == record.Exited {
		e.isNewShell = true
	}
	if err := e.runner.ensureTerminal(ctx, p.slot, p.dir); err != nil {
		return err
	}
	t, err := e.runner.terminalFor(p)
	if err != nil {
		return err
	}
	e.auditLine.TerminalKind = p.auditKind()
	e.auditLine.Health = "ok"
	e.runner.options.Guard.Secrets.AddVariables(environ(e.request.Env))

	defer func() { removeAll(e.temporary) }()
	var job jobs.Job
	if p.hasShell() {
		job, err = e.typeLine(ctx, p, t)
	} else {
		job, err = e.startChild(ctx, p, t)
	}
	defer job.Release()
	sent := err == nil
	if sent {
		e.mu.Lock()
		e.terminal = t
		e.job = job
		if p.state.reports() {
			e.unreadFile = p.state.files.Unread
		}
		e.state.TerminalID = t.ID()
		e.state.Obstacle = p.fallback
		e.mu.Unlock()
		err = e.supervise(ctx, p, t, timeout)
	}
	e.collect(p, t, sent, err)
	return err
}

// collect takes the command's record after an attempt that ended with err, and closes a terminal that is of
// no more use. sent says whether the command was typed or started.
func (e *execution) collect(p place, t *core.Terminal, sent bool, err error) {
	if t.Local != nil {
		t.Local.Withdraw(e.token)
	}
	e.mu.Lock()
	command := e.commandIn(t)
	e.mu.Unlock()
	switch {
	case command != nil:
		p.unprepared = command.ExitCode == nil && p.hasShell() // A line such as `exec bash` has no exit code.
		e.settle(p, t, command)
		e.saveOutput(*command)
		e.update(func(state *record.Run) { state.Command = command })
	case sent:
		e.update(func(state *record.Run) { state.MayHaveRun = true })
		p.closeTerminal() // A shell whose marks are lost must not start the line later.
	case errors.Is(err, errNoPrompt):
		p.closeTerminal()
	}
	if t.Info().State == record.Exited {
		e.auditLine.Health = "exited"
		p.closeTerminal()
	}
	e.lostShell = sent && p.hasShell() && p.terminal.Load() == nil
	e.isNewShell = e.isNewShell || errors.Is(err, errNoPrompt) && p.hasRun
	p.hasRun = p.hasRun || sent
}

// typeLine types the command at the terminal's prompt, or else a line that loads it from a file. The caller
// releases the job.
func (e *execution) typeLine(ctx context.Context, p place, t *core.Terminal) (job jobs.Job, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, shellTimeout, errNoPrompt)
	defer cancel()
	if !p.borrowed {
		if err := e.makeReady(ctx, p, t); err != nil {
			return job, err
		}
	}
	info := t.Info()
	line, err := e.lineToType(p, t, info.Cwd)
	if err != nil {
		return job, err
	}
	p.jobList.read()
	job = jobs.Begin(info.PID)
	suggestion := terminal.Suggestion{
		Line: line, Dir: info.Cwd, Execute: true, Clear: !p.borrowed, For: new(e.terminalRequest(p)),
	}
	err = t.Type(suggestion).Err(ctx)
	_, refused := errors.AsType[*record.Refusal](err)
	if errors.Is(err, record.ErrUnanswered) || !refused && ctx.Err() != nil {
		return job, nil // The line is on its way, so only the shell's marks can say what became of it.
	}
	return job, err
}

// makeReady waits for the prompt of an agent's terminal, unless a person who watches has started something, and has
// the shell catch up.
func (e *execution) makeReady(ctx context.Context, p place, t *core.Terminal) error {
	if len(t.Running()) > 0 {
		return record.Refuse(record.Busy, "the terminal is running another command")
	}
	err := waitForPrompt(ctx, t)
	if err == nil {
		err = e.catchUp(ctx, p, t)
	}
	if errors.Is(err, terminal.ErrEnded) {
		return errNoPrompt
	}
	return err
}

// lineToType returns the command itself if it can be typed into a shell that is in cwd. Otherwise it writes a
// script, and returns the line that loads it.
func (e *execution) lineToType(p place, t *core.Terminal, cwd string) (string, error) {
	request := e.request
	_, shell := p.resolve()
	dialect := p.dialect()
	moveTo := p.dir
	if moveTo == cwd {
		moveTo = ""
	}
	// A line that replaces the shell must be typed as it is, and the new shell is prepared afresh.
	var leaked []string
	if !p.borrowed && !replacesShell(request.Line) {
		leaked = p.secrets.findLeaked(t, e.runner.settingsFor(p.dir).PassEnv, p.exports)
	}
	mustSurvive := dialect.Reports() && (p.borrowed || !request.isOfScript)
	isApart := request.Isolated || mustSurvive && mayEndShell(request.Line, shell)
	needsSetUp := moveTo != "" || len(request.Env) > 0 || len(leaked) > 0 || isApart
	if !needsSetUp && dialect.TypesAsIs(request.Line) && isPlainLine(request.Line) {
		return request.Line, nil
	}
	script := dialect.Script(request.Line, moveTo, request.Env)
	if isApart && !p.borrowed {
		reporting, err := e.reporting(dialect)
		if err != nil {
			return "", err
		}
		script = reporting + script
	}
	if isApart {
		script = dialect.Isolate(script)
	}
	return e.load(dialect, dialect.Unset(leaked)+script)
}

// load returns the line that runs a script, from a file that lasts as long as the attempt.
func (e *execution) load(dialect shellint.Dialect, script string) (string, error) {
	line, file, err := e.runner.writeScript(dialect, script)
	e.temporary = append(e.temporary, file)
	return line, err
}

func removeAll(files []string) {
	for _, file := range files {
		os.Remove(file)
	}
}

// isPlainLine reports whether a line is short, and has nothing that a prompt reads otherwise than a script
// does: history expansion, a comment, a backslash or a here-document.
func isPlainLine(line string) bool {
	const maxBytes = 500 // This is well below the 1024 bytes that a terminal on macOS takes as one line.
	isSpecial := strings.ContainsAny(line, `!^#\`) || strings.Contains(line, "<<")
	return len(line) <= maxBytes && policy.Typeable(line) && !isSpecial
}

// terminalRequest tells the terminal what to record, whatever line is typed to run it.
func (e *execution) terminalRequest(p place) terminal.Request {
	return terminal.Request{ID: e.token, Line: strings.TrimLeft(e.request.Line, " "), Dir: p.dir}
}

// supervise waits for the command's end, and brings that about if it must. A timeout of 0 is none.
func (e *execution) supervise(ctx context.Context, p place, t *core.Terminal, timeout time.Duration) error {
	// Even a run that has been stopped waits for the start, since a line on its way cannot be interrupted.
	started := e.startsWithin(context.Background(), t, shellTimeout)
	if timeout > 0 {
		timer := time.AfterFunc(timeout, func() { e.stop(errTimeout) })
		defer timer.Stop()
	}
	for !started && ctx.Err() == nil {
		running := e.job.Running() // If it runs, only its start mark is lost, and its end may still be marked.
		started = e.startsWithin(ctx, t, promptGrace)
		if !started && ctx.Err() == nil && (!running || t.Info().State == record.Exited) {
			return errNoStartMark
		}
	}
	if e.stopsAtInput.Load() {
		// Only a wait notices that a command wants input, and no client may be waiting.
		go panics.Recover(func() { e.wait(ctx, Wait{}) })
	}
	if e.waitForEnd(ctx, t) {
		return nil
	}
	return e.terminate(p, t, context.Cause(ctx))
}

func (e *execution) startsWithin(ctx context.Context, t *core.Terminal, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	err := t.WaitUntil(ctx, func() bool {
		_, started := t.Requested(e.token)
		return started
	})
	return err == nil
}

// waitForEnd reports whether the command has ended before ctx has.
func (e *execution) waitForEnd(ctx context.Context, t *core.Terminal) bool {
	return t.WaitUntil(ctx, func() bool { return e.hasEndedIn(t) }) == nil
}

func (e *execution) hasEndedIn(t *core.Terminal) bool {
	command, started := t.Requested(e.token)
	return started && !isRunning(&command)
}

// isRunning reports whether a command has started and not ended. One that has not started is nil.
func isRunning(command *record.Command) bool { return command != nil && command.EndedAt.IsZero() }
