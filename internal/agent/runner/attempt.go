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
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// takePatience is how long a shell may be about showing its prompt, or starting a typed line.
const takePatience = 10 * time.Second

var (
	// errNoPrompt says that nothing was typed. It is the one failure after which a command is tried again.
	errNoPrompt = errors.New("the shell showed no prompt")
	// errNoStartMark says that the command was typed, and nothing is known of it since.
	errNoStartMark = errors.New("the shell gave no sign of starting it")
)

// attempt runs the command once, and returns why it was stopped or never started.
func (u *run) attempt(ctx context.Context, p place, settings config.Run) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if info, err := os.Stat(p.dir); (err != nil || !info.IsDir()) && !p.isAt(p.dir) {
		u.runner.leave(p.dir)
		return fmt.Errorf("there is no directory %s", p.dir)
	}
	if err := u.runner.open(ctx, p.slot, p.dir); err != nil {
		return err
	}
	t := p.terminal.Load()
	u.trail.TerminalKind, u.trail.Health = kindOf(p, t), "ok"
	u.runner.guard.Secrets.AddVariables(environ(u.request.Env))
	start := u.submit
	if p.plain != "" {
		start = u.startChild
	}
	job, cleanUp, err := start(ctx, p, t)
	defer cleanUp()
	defer job.Release()
	typed := err == nil
	if typed {
		u.mu.Lock()
		u.terminal, u.job, u.state.TerminalID, u.state.Fallback = t, job, t.ID(), p.plain
		u.mu.Unlock()
		err = u.supervise(ctx, p, t, settings)
	}
	if t.Local != nil {
		t.Local.Withdraw(u.token)
	}
	command, started := t.Requested(u.token)
	switch {
	case started:
		u.update(func(state *record.Run) { state.Command = &command })
		p.unprepared = command.ExitCode == nil && p.plain == "" // it was `exec`
	case typed:
		u.update(func(state *record.Run) { state.MayHaveRun = true })
		p.discard() // A shell whose marks are lost is of no more use, and must not start the line later.
	case errors.Is(err, errNoPrompt):
		p.discard()
	}
	if t.Info().State == record.Exited {
		u.trail.Health = "exited"
		p.discard()
	}
	u.lostShell = typed && p.plain == "" && p.terminal.Load() == nil
	return err
}

// leave goes back to the workspace's root from a directory in which nothing can run.
func (r *Runner) leave(dir string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.dir == dir {
		r.dir = ""
	}
}

func kindOf(p place, t *core.Terminal) string {
	switch {
	case p.plain != "":
		return "process"
	case p.borrowed:
		return string(t.Info().Kind)
	}
	return "agent"
}

// submit types the command, or the line that loads it, at the terminal's prompt.
func (u *run) submit(ctx context.Context, p place, t *core.Terminal) (job jobs.Job, cleanUp func(), err error) {
	cleanUp = func() {}
	limited, cancel := context.WithTimeoutCause(ctx, takePatience, errNoPrompt)
	defer cancel()
	if !p.borrowed && len(t.Running()) > 0 { // a person who watches has started something
		return job, cleanUp, record.Refuse(record.Busy, "the terminal is running another command")
	} else if !p.borrowed {
		if err := untilIdle(limited, t); errors.Is(err, terminal.ErrEnded) {
			return job, cleanUp, errNoPrompt
		} else if err != nil {
			return job, cleanUp, err
		}
	}
	info, line, moveTo := t.Info(), u.request.Line, p.dir
	_, shell := p.resolve()
	if moveTo == info.Cwd {
		moveTo = ""
	}
	suggestion := terminal.Suggestion{
		Line: line, Dir: info.Cwd, Execute: true, Clear: !p.borrowed,
		For: &terminal.Request{ID: u.token, Line: strings.TrimLeft(line, " "), Dir: p.dir},
	}
	var intruders []string
	if !p.borrowed && !replacesShell(line) { // That line must be typed as it is, and the new shell is prepared afresh.
		intruders = p.ledger.intruders(t, u.runner.settings.For(p.dir).Run.PassEnv)
	}
	if moveTo != "" || len(u.request.Env)+len(intruders) > 0 || u.request.Isolated || !typesAsIs(shell, line) {
		var file string
		dialect := shellint.Find(shell).Dialect()
		script := dialect.Script(line, moveTo, u.request.Env)
		if u.request.Isolated {
			script = dialect.Isolate(script)
		}
		script = dialect.Unset(intruders) + script
		if suggestion.Line, file, err = u.runner.loader(shell, script); err != nil {
			return job, cleanUp, err
		}
		cleanUp = func() { os.Remove(file) }
	}
	p.jobList.read()
	job = jobs.Begin(info.PID)
	err = t.Type(suggestion).Err(limited)
	_, refused := errors.AsType[*record.Refusal](err)
	if errors.Is(err, record.ErrUnanswered) || !refused && limited.Err() != nil {
		return job, cleanUp, nil // The line is on its way, so only the shell's marks can say what became of it.
	}
	return job, cleanUp, err
}

// typesAsIs reports whether a line can just be typed, so that whoever watches sees it.
func typesAsIs(shell, line string) bool {
	const longest = 500
	plain := shellint.Find(shell).Dialect().TypesAsIs(line)
	return plain && len(line) <= longest && policy.Typeable(line) && !strings.ContainsAny(line, "!^#\\") && !strings.Contains(line, "<<")
}

// supervise waits for the command's end, and brings that about if it must.
func (u *run) supervise(ctx context.Context, p place, t *core.Terminal, settings config.Run) error {
	started := u.startsWithin(context.Background(), t, takePatience)
	if limit := u.timeout(settings); limit > 0 {
		defer time.AfterFunc(limit, func() { u.stop(errTimeout) }).Stop()
	}
	for !started && ctx.Err() == nil {
		running := u.job.Running() // Then only its start mark is lost, and its end may still be marked.
		started = u.startsWithin(ctx, t, promptGrace)
		if !started && ctx.Err() == nil && (!running || t.Info().State == record.Exited) {
			return errNoStartMark
		}
	}
	if !settings.AllowInteractive {
		go u.wait(ctx, Wait{}) // in case nobody else looks
	}
	if u.until(ctx, t, ended) {
		return nil
	}
	return u.terminate(p, t, context.Cause(ctx))
}

func (u *run) startsWithin(ctx context.Context, t *core.Terminal, timeout time.Duration) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return u.until(ctx, t, func(record.Command) bool { return true })
}

func ended(command record.Command) bool { return !command.EndedAt.IsZero() }

// until waits for the command to have started and to meet a condition.
func (u *run) until(ctx context.Context, t *core.Terminal, met func(record.Command) bool) bool {
	err := t.WaitUntil(ctx, func() bool {
		command, started := t.Requested(u.token)
		return started && met(command)
	})
	return err == nil
}
