package browser

import (
	"os"
	"os/exec"
	"syscall"
)

// tether gives the browser a process group, which Ctrl-C at the console does not reach. It ends when its pipe closes.
func tether(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil { // else it holds the pipes
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= syscall.CREATE_NEW_PROCESS_GROUP
}

// endGroup ends the browser, whose own job object ends its helpers.
func endGroup(leader *os.Process) { _ = leader.Kill() } // it may have ended
