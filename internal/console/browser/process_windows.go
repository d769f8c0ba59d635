package browser

import (
	"os"
	"os/exec"
	"syscall"
)

// isolateProcess gives the browser a process group, so that Ctrl-C at the console does not reach it.
// The browser still ends with termlsp, because its pipe closes.
func isolateProcess(cmd *exec.Cmd) {
	if cmd.SysProcAttr == nil { // One that is set holds the pipes, and must be kept.
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.CreationFlags |= syscall.CREATE_NEW_PROCESS_GROUP
}

// killGroup ends the browser, whose own job object ends its helpers.
func killGroup(leader *os.Process) { _ = leader.Kill() } // It may have ended already.
