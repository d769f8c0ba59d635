package wrapper

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"time"

	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// session is 0: Windows has no sessions of this kind, so a host knows a wrapper by its mark alone.
func session() int { return 0 }

func catchSignals() chan os.Signal {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt)
	return signals
}

// followSignals polls the console's size, since no signal tells of a change.
func (w *wrapper) followSignals() (exitCode int) {
	const pollInterval = 200 * time.Millisecond
	ticks := time.NewTicker(pollInterval)
	defer ticks.Stop()
	cols, rows := w.outer.size()
	for {
		select {
		case <-w.terminal.Done():
			return 1
		case <-ticks.C:
			if newCols, newRows := w.outer.size(); newCols != cols || newRows != rows {
				cols, rows = newCols, newRows
				_ = w.terminal.Resize(cols, rows) // It fails only as the terminal closes.
			}
		}
	}
}

func reclaimForeground() {}

func (*outer) suspend() {}

func onAnotherTerminal() bool { return false }

// Tried reports whether `termlsp shell` has had this terminal.
func Tried() bool { return os.Getenv(shellint.PIDVariable) != "" }

// ReplacedShell is false, since Windows has no exec.
func ReplacedShell() bool { return false }

// RunPlain runs a shell that will not start the wrapper again, and exits with its code.
func RunPlain(shell string, args []string) error {
	program, err := terminal.FindShell(shell)
	if err != nil {
		return err
	}
	catchSignals()
	cmd := exec.Command(program, args...)
	cmd.Env = append(os.Environ(), shellint.PIDVariable+"="+strconv.Itoa(os.Getpid()), shellint.SocketVariable+"=")
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	err = cmd.Run()
	if _, ran := errors.AsType[*exec.ExitError](err); ran || err == nil {
		os.Exit(cmd.ProcessState.ExitCode())
	}
	return err
}

// silenceStandardFiles is only for the pipe of a tmux, which Windows does not have.
func silenceStandardFiles() error { return errors.ErrUnsupported }

func makeAnswerPipe(string) {}

func continueOwner() {}
