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
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/jobs"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

const (
	// markerVariable is in the environment of all that an agent's terminal starts.
	markerVariable = "TERMLSP_AGENT"
	// startUpTimeout is how long a shell has to read its start-up files.
	startUpTimeout = 15 * time.Second
	// An agent's terminal is wide, so that programs seldom wrap or cut their lines.
	cols, rows = 200, 50
)

// unattendedEnv turns off what would wait for a person.
var unattendedEnv = map[string]string{
	"PAGER": "cat", "GIT_PAGER": "cat", "MANPAGER": "cat", "GH_PAGER": "cat", "PSQL_PAGER": "cat",
	"SYSTEMD_PAGER": "cat", "BAT_PAGER": "cat", "AWS_PAGER": "",
	"EDITOR": "false", "VISUAL": "false", "GIT_EDITOR": "true", "GIT_SEQUENCE_EDITOR": "true",
	"GIT_MERGE_AUTOEDIT": "no", "DEBIAN_FRONTEND": "noninteractive",
}

var errStartUpStuck = errors.New("a start-up file waits for input, or has started another program in the shell's place")

// Open starts a terminal of the agent's, which only the runs that name it use. It starts with the exports of the runs
// that name none, and without a directory also in theirs.
func (r *Runner) Open(ctx context.Context, name, shell, dir string) (*core.Terminal, error) {
	r.mu.Lock()
	dir = r.options.Workspace.Absolute(cmp.Or(dir, r.dir))
	r.mu.Unlock()
	if !r.isEnabledIn(dir) {
		return nil, record.Refuse(record.Disabled, "%s", r.explainDenial(disabledMessage))
	}
	if verdict := r.assessDir(dir); verdict.Risk == record.Blocked {
		return nil, record.Refuse(record.Disabled, "%s", r.explainDenial(strings.Join(verdict.Reasons, "; ")))
	}
	s := &slot{name: cmp.Or(name, defaultName), shell: cmp.Or(shell, DefaultShell()), busy: true, exports: r.exports.clone()}
	if err := r.addSlot(s); err != nil {
		return nil, err
	}
	defer r.working.Done()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	unregister := context.AfterFunc(r.ctx, cancel)
	defer unregister()
	err := r.ensureTerminal(ctx, s, dir)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.free(s)
	return s.terminal.Load(), err
}

// addSlot lists a slot for Open. If it succeeds, Close waits until the caller has called working.Done.
func (r *Runner) addSlot(s *slot) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.ctx.Err() != nil {
		return record.Refuse(record.Limit, "termlsp is shutting down, and opens no more terminals")
	}
	if len(r.slots) >= maxSlots {
		return record.Refuse(record.Limit, "%d terminals are open, which is the limit; close one first", maxSlots)
	}
	r.slots = append(r.slots, s)
	r.working.Add(1)
	return nil
}

// ensureTerminal gives a slot a shell at its prompt, or failing that a terminal for plain processes.
func (r *Runner) ensureTerminal(ctx context.Context, s *slot, dir string) error {
	if s.borrowed {
		return nil
	}
	if t := s.terminal.Load(); t != nil && t.Info().State != record.Exited {
		if !s.unprepared {
			return nil
		}
		if err := r.prepareShell(ctx, s, dir); err == nil {
			return nil
		}
	}
	s.closeTerminal()
	if !isDir(dir) {
		return record.Refuse(record.SpawnFailed, "there is no directory %s", dir)
	}
	if _, err := terminal.FindShell(s.shell); err != nil || !isSystemShell(s.shell) {
		return record.Refuse(record.SpawnFailed,
			"%q is not a shell that is installed on PATH or listed in /etc/shells", s.shell)
	}
	if shellint.ForProgram(s.shell).Integration == nil {
		return r.fallBack(s, dir, record.ObstacleNoIntegration)
	}
	err := r.startShell(ctx, s, dir)
	if err == nil {
		return nil
	}
	s.closeTerminal()
	switch {
	case ctx.Err() != nil:
		return err
	case isRefusal(err, record.SpawnFailed):
		return r.fallBack(s, dir, record.ObstacleNoPTY)
	}
	return r.fallBack(s, dir, record.ObstacleNoIntegration)
}

// fallBack gives a slot a terminal that has no shell, and shows the output of plain processes.
func (r *Runner) fallBack(s *slot, dir string, why record.Obstacle) error {
	t, err := r.openForProcesses(s.name, dir)
	if err != nil {
		return err
	}
	s.fallback = why
	s.terminal.Store(t)
	return nil
}

func (r *Runner) openForProcesses(name, dir string) (*core.Terminal, error) {
	t, _, err := r.options.Core.Observe(terminal.Options{Name: name, Agent: true, Cwd: dir, Cols: cols, Rows: rows})
	return t, err
}

// terminalFor returns the terminal that shows a run's output.
func (r *Runner) terminalFor(p place) (*core.Terminal, error) {
	if !p.piped || !p.slot.hasShell() {
		return p.terminal.Load(), nil
	}
	if t := p.pipes.Load(); t != nil && t.Info().State != record.Exited {
		return t, nil
	}
	t, err := r.openForProcesses(p.name+" (pipes)", p.dir)
	p.pipes.Store(t)
	return t, err
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// isSystemShell reports whether a program is a shell, and is a bare name, the user's own shell, the one on PATH or
// listed in /etc/shells. The policy never sees a request's shell, so that must not be just any file named bash.
func isSystemShell(program string) bool {
	if !shellint.IsShell(program) {
		return false
	}
	if program == filepath.Base(program) || program == shellint.DefaultProgram() {
		return true
	}
	listed, _ := os.ReadFile("/etc/shells") // Windows has no such file.
	onPath, _ := exec.LookPath(filepath.Base(program))
	return program == onPath || slices.Contains(strings.Fields(string(listed)), program)
}

func (r *Runner) startShell(ctx context.Context, s *slot, dir string) error {
	scratch, err := r.scratch.Path()
	if err != nil {
		return err
	}
	passed := r.settingsFor(dir).PassEnv
	options := terminal.Options{
		ID: terminal.NewID(), Name: s.name, Agent: true, Shell: s.shell, Cwd: dir, Cols: cols, Rows: rows,
	}
	t, err := r.options.Core.Create(options, terminal.Spawn{
		Env:         map[string]string{markerVariable: options.ID},
		Withheld:    func(name string) bool { return Withheld(name, passed) },
		HistoryFile: filepath.Join(scratch, "history"),
	})
	if err != nil {
		return err
	}
	s.terminal.Store(t)
	t.Local.Start()
	return r.prepareShell(ctx, s, dir)
}

// prepareShell waits out a shell's start-up files, which may have set a pager or a secret again, and undoes that.
func (r *Runner) prepareShell(ctx context.Context, s *slot, dir string) error {
	scratch, err := r.scratch.Path()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, startUpTimeout)
	defer cancel()
	t := s.terminal.Load()
	passed := r.settingsFor(dir).PassEnv
	if err := waitForFirstPrompt(ctx, t); err != nil {
		return err
	}
	dialect := shellint.Find(t.Status().Shell).Dialect()
	namesFile := filepath.Join(scratch, t.ID()+".names")
	defer os.Remove(namesFile)
	if err := r.runUnrecorded(ctx, t, dialect, dialect.ListVariables(namesFile)); err != nil {
		return err
	}
	// Every shell but PowerShell writes the list with awk. If there is none on the shell's PATH, the list is empty,
	// and nothing is unset here. What startShell has withheld is absent even then.
	names, _ := os.ReadFile(namesFile)
	unwanted := slices.DeleteFunc(strings.Fields(string(names)), func(name string) bool {
		// The shell that an `exec` starts will need the history variable.
		return !syntax.ValidName(name) || !Withheld(name, passed) || name == shellint.HistoryVariable
	})
	s.unprepared = false
	stem := filepath.Join(scratch, t.ID())
	files := shellint.AgentFiles{Jobs: stem + ".jobs", State: stem + ".state", Unread: stem + ".unread"}
	s.jobList = jobList{file: files.Jobs, shell: jobs.Of(t.Info().PID)}
	script := dialect.Prepare(jobs.AbandonSignal, unattendedEnv) + dialect.Unset(unwanted) +
		dialect.UnsetAfterCd(passed) + dialect.Hooks(files)
	if !dialect.Reports() { // It cannot catch up later.
		set, _, _ := s.exports.lacking(nil, 0)
		script += dialect.Export(set)
	}
	err = r.runUnrecorded(ctx, t, dialect, script)
	s.state = shellState{files: files}
	s.state.skipReport()
	s.state.ownOptions = s.state.Options
	s.secrets = secretTracker{beforeLine: t.Status().Variables.AfterCommand}
	return err
}

// waitForFirstPrompt waits for the start-up files, but gives up if they seem to wait for a person at several
// checks in a row.
func waitForFirstPrompt(ctx context.Context, t *core.Terminal) error {
	// One check is not enough, since a start-up file may wait briefly for the terminal to answer a query. With these
	// values a stuck shell costs 1.5 s, and not the whole startUpTimeout.
	const (
		checkInterval  = 250 * time.Millisecond
		maxStuckChecks = 6
	)
	job := jobs.Of(t.Info().PID)
	for stuckChecks := 0; stuckChecks < maxStuckChecks; {
		limited, cancel := context.WithTimeout(ctx, checkInterval)
		err := waitForPrompt(limited, t)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return err
		}
		keyboard := job.Keyboard()
		if keyboard.Asleep && (keyboard.Reading || keyboard.Watching || t.Status().FullScreen) {
			stuckChecks++
		} else {
			stuckChecks = 0
		}
	}
	return errStartUpStuck
}

func waitForPrompt(ctx context.Context, t *core.Terminal) error {
	return t.WaitUntil(ctx, func() bool { return t.Status().Idle })
}

// runUnrecorded runs a script of ours, and waits for the prompt after it.
func (r *Runner) runUnrecorded(ctx context.Context, t *core.Terminal, dialect shellint.Dialect, script string) error {
	if err := waitForPrompt(ctx, t); err != nil {
		return err
	}
	line, file, err := r.writeScript(dialect, script)
	if err != nil {
		return err
	}
	defer os.Remove(file)
	suggestion := terminal.Suggestion{Line: line, Dir: t.Info().Cwd, Execute: true, Clear: true, Unrecorded: true}
	if err := t.Type(suggestion).Err(ctx); err != nil {
		return err
	}
	return waitForPrompt(ctx, t)
}

// writeScript puts a script in a file, and returns the short line that runs it. No key binding,
// history expansion or limit of the line editor touches the text that way.
func (r *Runner) writeScript(dialect shellint.Dialect, script string) (line, file string, err error) {
	scratch, err := r.scratch.Path()
	if err != nil {
		return "", "", err
	}
	file = filepath.Join(scratch, terminal.NewID()+dialect.Extension())
	return dialect.Load(file), file, os.WriteFile(file, []byte(script), 0o600)
}
