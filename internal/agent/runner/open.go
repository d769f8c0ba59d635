package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/jobs"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

const (
	// markerVariable is in the environment of all that an agent's terminal starts.
	markerVariable = "TERMLSP_AGENT"
	// startPatience is how long a shell has to read its start-up files.
	startPatience = 15 * time.Second
	cols, rows    = 200, 50
)

// unattended turns off what would wait for a person.
var unattended = map[string]string{
	"PAGER": "cat", "GIT_PAGER": "cat", "MANPAGER": "cat", "GH_PAGER": "cat", "PSQL_PAGER": "cat", "SYSTEMD_PAGER": "cat", "BAT_PAGER": "cat",
	"AWS_PAGER": "", "EDITOR": "false", "VISUAL": "false", "GIT_EDITOR": "true", "GIT_SEQUENCE_EDITOR": "true", "GIT_MERGE_AUTOEDIT": "no",
	"DEBIAN_FRONTEND": "noninteractive",
}

// Open starts a terminal of the agent's, which only the runs that name it use.
func (r *Runner) Open(ctx context.Context, name, shell, dir string) (*core.Terminal, error) {
	s := &slot{name: cmp.Or(name, "agent"), shell: cmp.Or(shell, DefaultShell()), busy: true}
	dir = r.workspace.Absolute(dir)
	if !r.enabled(r.settings.For(dir).Run) {
		return nil, record.Refuse(record.Disabled, "%s", r.refusal("running commands is off; see run.enabled"))
	}
	verdict := r.analyzer.Assess(policy.Request{Line: "true", Shell: agentShell, Cwd: dir})
	if verdict.Risk == record.Blocked {
		return nil, record.Refuse(record.Disabled, "%s", r.refusal(strings.Join(verdict.Reasons, "; ")))
	}
	r.mu.Lock()
	full := len(r.slots) >= maxSlots || r.life.Err() != nil
	if !full {
		r.slots = append(r.slots, s)
		r.working.Add(1)
	}
	r.mu.Unlock()
	if full {
		return nil, record.Refuse(record.Limit, "%d terminals are open, which is the limit; close one first", maxSlots)
	}
	defer r.working.Done()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(r.life, cancel)()
	err := r.open(ctx, s, dir)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.release(s)
	return s.terminal.Load(), err
}

// open gives a slot a shell at its prompt, or failing that a terminal for plain child processes.
func (r *Runner) open(ctx context.Context, s *slot, dir string) error {
	if t := s.terminal.Load(); s.borrowed || t != nil && t.Info().State != record.Exited && (!s.unprepared || r.prepare(ctx, s, dir) == nil) {
		return nil
	}
	s.discard()
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return record.Refuse(record.SpawnFailed, "there is no directory %s", dir)
	}
	if _, err := exec.LookPath(s.shell); err != nil || !isShell(s.shell) {
		return record.Refuse(record.SpawnFailed, "%q is not a shell that is installed on PATH or listed in /etc/shells", s.shell)
	}
	cause := record.FellBackNoIntegration
	if shellint.ForProgram(s.shell).Integration != nil {
		err := r.spawn(ctx, s, dir)
		if err == nil {
			return nil
		}
		if s.discard(); ctx.Err() != nil {
			return err
		} else if refusal, ok := errors.AsType[*record.Refusal](err); ok && refusal.Reason == record.SpawnFailed {
			cause = record.FellBackNoPTY
		}
	}
	t, _, err := r.core.Observe(terminal.Options{Name: s.name, Agent: true, Cwd: dir, Cols: cols, Rows: rows})
	if err == nil {
		s.plain = cause
		s.terminal.Store(t)
	}
	return err
}

// isShell keeps `shell` from naming just any program, which the policy would never see.
func isShell(program string) bool {
	known := shellint.IsShell(program)
	if !known || program == filepath.Base(program) || program == shellint.DefaultProgram() {
		return known
	}
	listed, _ := os.ReadFile("/etc/shells") // Windows has none
	onPath, _ := exec.LookPath(filepath.Base(program))
	return program == onPath || slices.Contains(strings.Fields(string(listed)), program)
}

func (r *Runner) spawn(ctx context.Context, s *slot, dir string) error {
	scratch, err := r.scratch.Path()
	if err != nil {
		return err
	}
	id, passed := terminal.NewID(), r.settings.For(dir).Run.PassEnv
	spawn := terminal.Spawn{
		Env:         map[string]string{markerVariable: id},
		Withheld:    func(name string) bool { return Withheld(name, passed) },
		HistoryFile: filepath.Join(scratch, "history"),
	}
	t, err := r.core.Create(terminal.Options{ID: id, Name: s.name, Agent: true, Shell: s.shell, Cwd: dir, Cols: cols, Rows: rows}, spawn)
	if err != nil {
		return err
	}
	s.terminal.Store(t)
	t.Local.Start()
	return r.prepare(ctx, s, dir)
}

// prepare waits out a shell's start-up files, which may have set a pager or a secret again, and undoes that.
func (r *Runner) prepare(ctx context.Context, s *slot, dir string) error {
	scratch, err := r.scratch.Path()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startPatience)
	defer cancel()
	t, passed := s.terminal.Load(), r.settings.For(dir).Run.PassEnv
	if err := untilStarted(ctx, t); err != nil {
		return err
	}
	dialect, names := shellint.Find(t.Status().Shell).Dialect(), filepath.Join(scratch, t.ID()+".names")
	defer os.Remove(names)
	if err := r.quietly(ctx, t, dialect.ListVariables(names)); err != nil {
		return err
	}
	listed, _ := os.ReadFile(names) // without awk, the environment at least was clean
	unwanted := slices.DeleteFunc(strings.Fields(string(listed)), func(name string) bool {
		return !syntax.ValidName(name) || !Withheld(name, passed) || name == shellint.HistoryVariable // which `exec` will need
	})
	s.unprepared = false
	s.jobList = jobList{file: filepath.Join(scratch, t.ID()+".jobs"), shell: jobs.Of(t.Info().PID)}
	script := dialect.Prepare(jobs.AbandonSignal, unattended) + dialect.Unset(unwanted) + dialect.UnsetAfterCd(passed)
	err = r.quietly(ctx, t, script+dialect.ListJobs(s.jobList.file))
	s.ledger = ledger{before: t.Status().Variables.AfterCommand}
	return err
}

var errStuck = errors.New("a start-up file waits for input, or has started another program in the shell's place")

// untilStarted waits for the first prompt, but not for a person.
func untilStarted(ctx context.Context, t *core.Terminal) error {
	const step, mostLooks = 250 * time.Millisecond, 6
	job := jobs.Of(t.Info().PID)
	for looks := 0; looks < mostLooks; {
		limited, cancel := context.WithTimeout(ctx, step)
		err := untilIdle(limited, t)
		if cancel(); !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return err
		}
		looks++
		if keyboard := job.Keyboard(); !keyboard.Asleep || !keyboard.Reading && !keyboard.Watching && !t.Status().FullScreen {
			looks = 0
		}
	}
	return errStuck
}

// quietly runs a script of ours, which leaves no record.
func (r *Runner) quietly(ctx context.Context, t *core.Terminal, script string) error {
	if err := untilIdle(ctx, t); err != nil {
		return err
	}
	info := t.Info()
	line, file, err := r.loader(t.Status().Shell, script)
	if err != nil {
		return err
	}
	defer os.Remove(file)
	suggestion := terminal.Suggestion{Line: line, Dir: info.Cwd, Execute: true, Clear: true, Unrecorded: true}
	if err := t.Type(suggestion).Err(ctx); err != nil {
		return err
	}
	return untilIdle(ctx, t)
}

func untilIdle(ctx context.Context, t *core.Terminal) error {
	return t.WaitUntil(ctx, func() bool { return t.Status().Idle })
}

// loader puts a script in a file, and returns the short line that runs it. No key binding,
// history expansion or limit of the line editor touches the text that way.
func (r *Runner) loader(shell, script string) (line, file string, err error) {
	scratch, err := r.scratch.Path()
	if err != nil {
		return "", "", err
	}
	dialect := shellint.Find(shell).Dialect()
	file = filepath.Join(scratch, terminal.NewID()+dialect.Extension())
	return dialect.Load(file), file, os.WriteFile(file, []byte(script), 0o600)
}
