//go:build unix

package jobs

import (
	"os"
	"os/exec"
	"syscall"

	"github.com/termlsp/termlsp/internal/tty"
)

func signal(pid int, number syscall.Signal) { _ = syscall.Kill(pid, number) } // it may have just ended

// Isolate gives a command a session of its own, so that it can be a Job's shell.
func Isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// ExitCode is a process's, as a shell would give it.
func ExitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

func modes(terminal string) (raw, secret bool) { return tty.Input(terminal) }
