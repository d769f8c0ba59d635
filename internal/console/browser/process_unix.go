//go:build unix

package browser

import (
	"os"
	"os/exec"
	"syscall"
)

// isolateProcess gives the browser a process group, so that Ctrl-C at the console does not reach it.
// The browser still ends with termlsp, because its pipe closes.
func isolateProcess(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	cmd.Cancel = func() error {
		killGroup(cmd.Process)
		return nil
	}
}

// killGroup kills the browser and its helpers. That fails only if they have all ended.
func killGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) }
