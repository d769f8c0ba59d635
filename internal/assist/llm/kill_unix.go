//go:build unix

package llm

import (
	"os/exec"
	"syscall"
)

// killTreeOnCancel makes cancellation end the command's children too.
func killTreeOnCancel(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error {
		return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	}
}
