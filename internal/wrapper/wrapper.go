// Package wrapper owns a person's terminal, gives help at its prompt, and links it to editors.
//
// It does so in one of two ways. `termlsp shell` stands between a terminal and the shell: start at [Run]. Keys go to
// the shell through keys.go, and its output comes back through output.go, which can hold a prompt back for help. In
// tmux nothing stands between, and a process follows the pane through its pipe: start at [Attach] and [Follow].
//
// Both are an owner (owner.go), whose help is in help.go. Commands such as `termlsp fix` run in the shell, and reach
// the owner through client.go and service.go.
package wrapper

import (
	"context"
	"fmt"
	"os"
	"sync"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/rundir"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/internal/wrapper/render"
	"github.com/termlsp/termlsp/shellint"
)

// Options say which shell to wrap.
type Options struct {
	Shell  string
	Args   []string
	Resume bool
	// Env, when set, is the environment that the terminal gave its shell, whose start this one repeats.
	Env []string
	// Handed, when set, is a file that the shell inherits, and that the wrapper has no use for.
	Handed *os.File
}

// wrapper is an owner that stands between the terminal and the shell.
type wrapper struct {
	owner
	outer   *outer
	out     *output
	signals chan os.Signal

	// These are guarded by the owner's lock.
	marks     marks
	searching bool // The user is searching the shell's history.
}

// Run wraps a shell until it ends, and returns its exit code. An error means that none was started.
func Run(options Options) (exitCode int, err error) {
	dir, err := os.Getwd()
	if err != nil {
		return 0, fmt.Errorf("cannot tell the working directory: %w", err)
	}
	w := &wrapper{out: newOutput(os.Stdout)}
	// Catching signals waits for another thread once for each, so the rest is prepared meanwhile.
	var catching sync.WaitGroup
	catching.Go(func() { w.signals = catchSignals() })
	defer catching.Wait()
	w.init(w, dir, session())
	w.marks = newMarks(w.id, options.Env != nil)
	w.source.TextWanted = w.watch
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
	catching.Wait()
	cols, rows := w.outer.size()
	w.terminal, err = w.Core.Create(
		terminal.Options{ID: w.id, Shell: options.Shell, Args: options.Args, Cwd: dir, Cols: cols, Rows: rows},
		terminal.Spawn{
			Displayed: true, Outer: os.Stdin, Suspended: w.outer.suspend,
			Inherited: options.Env, Env: w.environment(listener.Path),
		},
	)
	if err != nil {
		return 0, err
	}
	options.Handed.Close()
	w.outer.makeRaw()
	w.startSigns()
	if options.Resume {
		w.resume()
	}
	w.watch(false)
	w.source.Start(w.terminal.Local)
	w.terminal.Local.Start()
	go w.passKeys()
	rundir.Sweep() // The shell is reading its files meanwhile.
	return w.wait(), nil
}

// watch has the terminal's output passed on, as text too if an editor wants that.
func (w *wrapper) watch(asText bool) {
	watcher := w.watcher(asText)
	relay := watcher.Raw
	watcher.Raw = func(data []byte) {
		w.out.add(data)
		relay(data)
	}
	watcher.Mark = w.onMark
	watcher.Secret = w.outer.showSecret
	watcher.Pace = w.out.flush
	w.terminal.Watch(watcher)
}

// onMark holds a prompt back for the help that is due, and passes the mark on. It is called with the terminal locked.
func (w *wrapper) onMark(mark terminal.Marked) {
	w.noteMark(mark)
	w.mu.Lock()
	defer w.mu.Unlock()
	if mark.Signed && mark.Kind == shellint.PromptStart {
		w.searching = false
		if due := w.takeDue(); !due.isEmpty() {
			w.out.hold(due.cursorTimeout(), func(ctx context.Context) {
				screen := w.screen()
				screen.MidLine = !mark.AtLineStart
				w.help(ctx, screen, due)
			})
		}
	}
	w.out.add(w.marks.translate(mark))
}

func (w *wrapper) screen() *render.Screen {
	cols, _ := w.outer.size()
	return render.New(os.Stdout, cols, true)
}

// wait waits for the shell to end, and then gives the terminal back and closes the links.
func (w *wrapper) wait() (exitCode int) {
	exitCode = w.followSignals()
	w.out.finish()
	if reported := w.terminal.Info().ExitCode; reported != nil {
		exitCode = *reported
	}
	if exitCode > signalExitBase { // A shell that was killed could not undo the modes that it had set.
		w.out.write(w.terminal.Local.ResetModes())
	}
	w.outer.restore()
	w.close()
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

// Started ends any help, and marks the command's start for the terminal.
func (w *wrapper) Started(command record.Command) {
	w.owner.Started(command)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.out.add(w.marks.started(command))
	w.out.release()
}

// Executed marks the command's end for the terminal.
func (w *wrapper) Executed(command record.Command) {
	w.owner.Executed(command)
	w.outer.showSecret(false)
	w.mu.Lock()
	defer w.mu.Unlock()
	w.out.add(w.marks.executed(command))
}
