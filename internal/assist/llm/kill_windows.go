package llm

import (
	"os/exec"
	"strconv"
)

// killTreeOnCancel makes cancellation end the command's children too.
func killTreeOnCancel(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run() != nil {
			return cmd.Process.Kill()
		}
		return nil
	}
}
