//go:build unix

package jobs

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"github.com/termlsp/termlsp/internal/sys/tty"
)

// signal reports false if the process has just ended, or is another user's.
func signal(pid int, number syscall.Signal) bool { return syscall.Kill(pid, number) == nil }

// isOtherUsers reports whether a process is another user's, as one under sudo is.
func isOtherUsers(p process) bool { return errors.Is(syscall.Kill(p.pid, 0), syscall.EPERM) }

func suspend(pid int) bool { return signal(pid, syscall.SIGSTOP) }

// resume lets a process that has been suspended act on its signals.
func resume(pid int) { signal(pid, syscall.SIGCONT) }

// AbandonSignal names, as `trap` takes it, the signal that AbandonLine sends. A shell with no trap ignores it.
const AbandonSignal = "URG"

func sendAbandon(pid int) { signal(pid, syscall.SIGURG) }

// Isolate gives a command a session of its own, so that it can be a Job's shell.
func Isolate(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// ExitCode returns a process's exit code as a shell would: 128 plus the signal for one that was killed.
func ExitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}

func modes(terminal string) (raw, secret bool) { return tty.Input(terminal) }

func isOutputRaw(terminal string) bool { return tty.IsOutputRaw(terminal) }
