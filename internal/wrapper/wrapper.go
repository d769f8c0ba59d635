// Package wrapper is `termlsp shell`: it stands between a terminal and the user's shell, unseen
// but for its help at the prompt, and links the two to editors.
//
// Start at Run. Keys go to the shell through keys.go, and its output comes back through output.go, which can hold
// a prompt back while help.go writes above it. Commands such as `termlsp fix` run in the wrapped shell, and
// reach their wrapper through client.go and service.go.
package wrapper

import (
	"context"
	"fmt"
	"os"
	"strconv"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/link"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/footprint"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// Options say which shell to wrap.
type Options struct {
	Shell  string
	Args   []string
	Resume bool
}

// drainTimeout is how long the last command has to be analysed once the shell has ended.
const drainTimeout = 500 * time.Millisecond

// wrapper is the core's listener for the one terminal that it has.
type wrapper struct {
	core.NopListener
	*app.App
	source                   *link.Source
	terminal                 *core.Terminal
	outer                    *outer
	out                      *output
	signals                  chan os.Signal
	shell                    config.Shell // the settings as they were when the shell started
	fixWaiter, problemWaiter waiter
	noteActivity             func() // puts off the shrinking of an idle process

	mu     sync.Mutex
	marks  marks
	prompt promptState
	dir    string
}

// Run wraps a shell until it ends, and returns its exit code. An error means that none was started.
func Run(options Options) (exitCode int, err error) {
	dir, err := os.Getwd()
	if err != nil {
		return 0, fmt.Errorf("cannot tell the working directory: %w", err)
	}
	id := terminal.NewID()
	w := newWrapper(id, dir)
	listener, err := w.source.Listen(w.methods)
	if err != nil {
		return 0, err
	}
	defer listener.Close()
	w.outer, err = newOuter()
	if err != nil {
		return 0, err
	}
	defer w.outer.restore()
	w.signals = catchSignals()
	w.shell = w.Settings.For(dir).Shell
	cols, rows := w.outer.size()
	w.terminal, err = w.Core.Create(
		terminal.Options{ID: id, Shell: options.Shell, Args: options.Args, Cwd: dir, Cols: cols, Rows: rows},
		terminal.Spawn{Displayed: true, Outer: os.Stdin, Suspended: w.outer.suspend, Env: w.environment(listener.Path)},
	)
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

// newWrapper builds a wrapper for the terminal that will have an id.
func newWrapper(id, dir string) *wrapper {
	w := &wrapper{out: newOutput(os.Stdout), marks: newMarks(id), dir: dir}
	w.prompt.warned = map[string]bool{}
	settings := config.NewUserStore(func(problem config.Problem) { w.warn(problem.String()) })
	w.App = app.New(app.Options{Role: app.Owner, Settings: settings, Warn: w.warn, Listener: w, Explains: true})
	w.source = link.NewSource(w.Guard, id, session())
	w.Core.Follow(func(*terminal.Local) analysis.Follower { return w.source })
	w.source.TextWanted = w.watch
	w.noteActivity = footprint.ShrinkWhenIdle()
	return w
}

// environment returns the variables that tell the shell's script about its wrapper.
func (w *wrapper) environment(socket string) map[string]string {
	env := map[string]string{shellint.SocketVariable: socket, shellint.PIDVariable: strconv.Itoa(os.Getpid())}
	if w.shell.FixKeyBytes() != "" {
		env[shellint.KeyVariable] = w.shell.FixKey
	}
	switch { // This says which lines the script should have checked for being questions.
	case w.shell.NaturalLanguage == "off":
	case len(w.shell.Classifiers) > 0:
		env[shellint.AskVariable] = "all"
	default:
		env[shellint.AskVariable] = "unknown"
	}
	return env
}

// watch has the terminal's output passed on, as text too if an editor wants that.
func (w *wrapper) watch(asText bool) {
	watcher := terminal.Watcher{Mark: w.onMark, Pace: w.out.flush}
	watcher.Raw = func(data []byte) {
		w.out.add(data)
		w.source.Data(w.directory(), data, nil)
	}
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

// wait waits for the shell to end, and then gives the terminal back and closes the links.
func (w *wrapper) wait() (exitCode int) {
	exitCode = w.followSignals()
	w.out.finish()
	info := w.terminal.Info()
	if info.ExitCode != nil {
		exitCode = *info.ExitCode
	}
	if exitCode > signalExitBase { // A shell that was killed could not undo the modes that it had set.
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
		until := commands[len(commands)-1].EndedAt.Local().Format("2 Jan 15:04")
		screen.Note(fmt.Sprintf("resumed %d commands, up to %s", len(commands), until))
		for _, command := range commands[max(0, len(commands)-shown):] {
			screen.Command(command)
		}
	}
}

// Changed follows the shell into its directory, since tmux and others look at that of this process.
func (w *wrapper) Changed(info record.Terminal) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if info.Cwd != w.dir {
		w.dir = info.Cwd
		_ = os.Chdir(info.Cwd) // The directory may have been deleted.
	}
}

// Started withdraws the help for the command before.
func (w *wrapper) Started(command record.Command) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.prompt.keyAction = nil
	w.prompt.accepted = nil
	w.prompt.failure = nil
	w.out.add(w.marks.started(command))
	w.out.release()
}

// Executed notes a failure for the next prompt.
func (w *wrapper) Executed(command record.Command) {
	w.noteActivity()
	w.mu.Lock()
	defer w.mu.Unlock()
	if command.Failed() || cmdline.MayHideFailure(command) {
		w.prompt.failure = &command
	}
	w.out.add(w.marks.executed(command))
}
