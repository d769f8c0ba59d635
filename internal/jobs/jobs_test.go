//go:build unix

package jobs

import (
	"os/exec"
	"syscall"
	"testing"
)

func TestAStrangerWithTheShellsPidIsSpared(t *testing.T) {
	stranger := exec.Command("sleep", "600")
	if Isolate(stranger); stranger.Start() != nil {
		t.Skip("cannot start sleep")
	}
	job := Of(stranger.Process.Pid, Moment{}, "")
	job.born.time-- // as if the shell had ended, and its pid been given out again
	job.Interrupt()
	job.KillShell()
	signal(stranger.Process.Pid, syscall.SIGTERM)
	if _ = stranger.Wait(); ExitCode(stranger.ProcessState) != 128+int(syscall.SIGTERM) {
		t.Errorf("it ended with %v", stranger.ProcessState)
	}
}
