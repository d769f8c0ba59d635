package wrapper

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/termlsp/termlsp/internal/link"
	"github.com/termlsp/termlsp/internal/sys/proc"
	"github.com/termlsp/termlsp/internal/sys/rundir"
	"github.com/termlsp/termlsp/internal/sys/tmux"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// follower is an owner that reads a pane of tmux through its pipe. The shell does not depend on it.
type follower struct {
	owner
	helpTurn sync.Mutex // makes a prompt's help wait for the one before, which may not have noticed its end yet

	// These are guarded by the owner's lock.
	lastSync terminal.Marked
	synced   chan struct{} // is closed and replaced at each mark of the kind Sync
	helping  *helping      // is nil until the next prompt's help has begun
}

// Follow owns the pane whose pipe is standard input, until the shell ends or the pipe closes. It learns of the pane
// from Attach, which listens at a path, and has adopt make the shell's environment this process's.
func Follow(handoverPath string, adopt func(env []string)) error {
	caller, err := link.Dial(handoverPath)
	if err != nil {
		return err
	}
	defer caller.Close()
	var pane handover
	if err := json.UnmarshalDecode(jsontext.NewDecoder(caller), &pane); err != nil {
		return err
	}
	var env []string
	for _, entry := range pane.Env {
		env = append(env, string(entry))
	}
	adopt(env)

	f := &follower{synced: make(chan struct{})}
	dir := cmp.Or(string(pane.Dir), "/")
	_ = os.Chdir(dir) // It may have been deleted.
	f.init(f, dir, 0)
	f.source.TextWanted = f.watch
	listener, err := f.source.Listen(f.methods)
	if err == nil {
		defer listener.Close()
		err = f.open(pane)
	}
	if err != nil {
		return json.MarshalWrite(caller, attachment{Error: err.Error()})
	}
	if json.MarshalWrite(caller, attachment{Variables: f.scriptVariables(listener.Path, pane.TTY)}) != nil {
		f.terminal.Close() // The shell has not waited, and has gone on without us.
	}
	caller.Close()
	rundir.Sweep()
	<-f.terminal.Done()
	f.close()
	leavePane()
	return nil
}

// open starts reading the pane.
func (f *follower) open(pane handover) error {
	pipe, err := takePipe()
	if err != nil {
		return fmt.Errorf("standard input is not a pipe of tmux's: %w", err)
	}
	f.terminal, err = f.Core.FollowPane(
		terminal.Options{ID: f.id, Shell: pane.Shell, PID: pane.SessionID, Cwd: f.directory()},
		terminal.Pane{Output: pipe, Keys: pipe, TTY: pane.TTY, Ended: proc.Ended(pane.ShellPID)},
	)
	if err != nil {
		return err
	}
	f.startSigns()
	makeAnswerPipe(f.signs.dir)
	f.watch(false)
	f.source.Start(f.terminal.Local)
	f.terminal.Local.Start()
	return nil
}

// takePipe moves the socket that tmux has made both standard input and output to a connection of its own. Closing
// that then tells tmux, and nothing that is printed by mistake is typed into the pane.
func takePipe() (net.Conn, error) {
	pipe, err := net.FileConn(os.Stdin)
	if err != nil {
		return nil, err
	}
	return pipe, silenceStandardFiles()
}

// scriptVariables sets even the variables that have no value, since the shell may have inherited another owner's.
func (f *follower) scriptVariables(socket, tty string) map[string]string {
	variables := map[string]string{shellint.TTYVariable: tty, shellint.KeyVariable: "", shellint.AskVariable: ""}
	maps.Copy(variables, f.environment(socket))
	maps.Copy(variables, f.terminal.Local.ScriptVariables())
	return variables
}

func (f *follower) watch(asText bool) {
	watcher := f.watcher(asText)
	watcher.Mark = f.onMark
	f.terminal.Watch(watcher)
}

// onMark is called with the terminal locked.
func (f *follower) onMark(mark terminal.Marked) {
	f.noteMark(mark)
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case mark.Kind == shellint.Sync:
		f.lastSync = mark
		close(f.synced)
		f.synced = make(chan struct{})
	case !mark.Signed:
	case mark.Kind == shellint.HelpWanted:
		f.beginHelp(shellint.ColumnsOf(mark.Text), mark.AtLineStart)
		go answerShell(filepath.Join(f.signs.dir, shellint.AnswerFile), mark.Text, f.helping)
	case mark.Kind == shellint.PromptStart: // Now it is too late for help.
		f.prompt.failure = nil
		f.endHelp()
	case mark.Kind == shellint.KeyPressed: // The shell is about to draw its prompt again.
		f.prompt.accepted = f.prompt.keyAction
	}
}

func leavePane() {
	const timeout = time.Second
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	if pane, ok := tmux.Own(); ok {
		pane.Leave(ctx)
	}
}
