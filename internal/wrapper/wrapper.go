// Package wrapper is `termlsp shell`: it stands between a terminal and the user's shell, unseen
// but for its help at the prompt, and links the two to editors.
package wrapper

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"sync"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/link"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/footprint"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/quickfix"
	"github.com/termlsp/termlsp/shellint"
)

// Options say which shell to wrap.
type Options struct {
	Shell  string
	Args   []string
	Resume bool
}

type wrapper struct {
	*app.App
	source   *link.Source
	terminal *core.Terminal
	outer    *outer
	out      *output
	signals  chan os.Signal
	key      config.Shell // as the shell was told it at its start
	patience patience
	busy     func() // puts off the shrinking of an idle process

	mu     sync.Mutex
	marks  marks
	prompt prompt
	dir    string
}

// Run wraps a shell until it ends, and returns its exit code. An error means that none was started.
func Run(options Options) (exitCode int, err error) {
	dir, err := os.Getwd()
	if err != nil {
		return 0, fmt.Errorf("cannot tell the working directory: %w", err)
	}
	id := terminal.NewID()
	w := &wrapper{out: newOutput(os.Stdout), marks: newMarks(id), dir: dir}
	settings := config.NewUserStore(func(problem config.Problem) { w.warn(problem.String()) })
	w.App = app.New(app.Options{Role: app.Owner, Settings: settings, Warn: w.warn, Listener: (*events)(w)})
	w.source = link.NewSource(w.Guard, id, session())
	w.Core.Follow(func(*terminal.Local) analysis.Follower { return w.source })
	w.source.TextWanted, w.busy = w.watch, footprint.ShrinkWhenIdle()

	listener, err := w.source.Listen(w.methods)
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	if w.outer, err = takeTerminal(); err != nil {
		return 0, err
	}
	defer w.outer.restore()
	w.signals, w.key = catchSignals(), w.Settings.For(dir).Shell
	cols, rows := w.outer.size()
	spawn := terminal.Spawn{Displayed: true, Outer: os.Stdin, Suspended: w.outer.suspend, Env: w.environment(listener.Path)}
	w.terminal, err = w.Core.Create(terminal.Options{ID: id, Shell: options.Shell, Args: options.Args, Cwd: dir, Cols: cols, Rows: rows}, spawn)
	if err != nil {
		return 0, err
	}
	w.outer.makeRaw()
	if options.Resume {
		w.resume()
	}
	w.watch(false)
	w.source.Start(w.terminal.Local)
	w.terminal.Local.Start()
	go w.passKeys()
	return w.wait(), nil
}

func (w *wrapper) environment(socket string) map[string]string {
	env := map[string]string{shellint.SocketVariable: socket, shellint.PIDVariable: strconv.Itoa(os.Getpid()), shellint.AskVariable: "unknown"}
	if w.key.FixKeyBytes() != "" {
		env[shellint.KeyVariable] = w.key.FixKey
	}
	if len(w.key.Classifiers) > 0 {
		env[shellint.AskVariable] = "all"
	}
	if w.key.NaturalLanguage == "off" {
		delete(env, shellint.AskVariable)
	}
	return env
}

// watch has the terminal's output passed on, as text too if an editor wants that.
func (w *wrapper) watch(asText bool) {
	watcher := terminal.Watcher{Mark: w.mark, Pace: w.out.flush, Raw: func(data []byte) {
		w.out.add(data)
		w.source.Data(w.directory(), data, nil)
	}}
	if asText {
		watcher.Text = func(text []byte) { w.source.Data(w.directory(), nil, text) }
	}
	w.terminal.Watch(watcher)
}

func (w *wrapper) directory() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.dir
}

func (w *wrapper) wait() (exitCode int) {
	exitCode = w.followSignals()
	w.out.finish()
	info := w.terminal.Info()
	if info.ExitCode != nil {
		exitCode = *info.ExitCode
	}
	if exitCode > signalled { // nobody was left to undo its modes
		w.out.write(w.terminal.Local.ResetModes())
	}
	w.outer.restore()
	w.terminal.Analysis.Drain(timeouts.Limit(drainTimeout))
	w.source.Close(info.ExitCode)
	w.Close()
	return exitCode
}

// resume shows the commands that an earlier shell ran here, which questions are then about too.
func (w *wrapper) resume() {
	const shown = 5
	commands, err := w.terminal.Analysis.Resume(context.Background())
	screen := w.screen()
	switch {
	case err != nil:
		screen.Note("cannot resume: " + err.Error())
	case len(commands) == 0:
		screen.Note("nothing to resume: the history has no command in this directory")
	default:
		screen.Note(fmt.Sprintf("resumed %d commands, up to %s", len(commands), commands[len(commands)-1].EndedAt.Local().Format("2 Jan 15:04")))
		for _, command := range commands[max(0, len(commands)-shown):] {
			screen.Command(command)
		}
	}
}

// events is the wrapper, as the core's listener.
type events wrapper

func (*events) Opened(record.Terminal) {}
func (*events) Closed(record.Terminal) {}

func (e *events) Changed(info record.Terminal) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if info.Cwd != e.dir {
		e.dir = info.Cwd
		_ = os.Chdir(info.Cwd) // tmux and others look at ours; the shell's may have been deleted
	}
}

func (e *events) Started(command record.Command) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.prompt.offer, e.prompt.deferred, e.prompt.failure = nil, nil, nil
	e.out.add(e.marks.started(command))
	e.out.release()
}

func (e *events) Executed(command record.Command) {
	e.busy()
	e.mu.Lock()
	defer e.mu.Unlock()
	if command.Failed() || quickfix.MayHideFailure(command) {
		e.prompt.failure = &command
	}
	e.out.add(e.marks.executed(command))
}
