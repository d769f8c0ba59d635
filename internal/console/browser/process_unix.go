//go:build unix

package browser

import (
	"os"
	"os/exec"
	"syscall"
)

// tether gives the browser a process group, which Ctrl-C at the console does not reach. It ends when its pipe closes.
func tether(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	dieWithParent(cmd.SysProcAttr)
	cmd.Cancel = func() error {
		endGroup(cmd.Process)
		return nil
	}
}

func endGroup(leader *os.Process) { _ = syscall.Kill(-leader.Pid, syscall.SIGKILL) } // it may be empty
