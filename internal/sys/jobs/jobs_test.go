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
	job := Dedicated(stranger.Process.Pid, Moment{}, "")
	job.shell.started.time-- // as if the shell had ended, and its pid been given out again
	ending := job.Ending()
	ending.Interrupt(true)
	ending.Terminate(0)
	ending.KillShell()
	signal(stranger.Process.Pid, syscall.SIGTERM)
	if _ = stranger.Wait(); ExitCode(stranger.ProcessState) != 128+int(syscall.SIGTERM) {
		t.Errorf("it ended with %v", stranger.ProcessState)
	}
}

func TestAnInterruptIsNeverBroadcast(t *testing.T) {
	for shell, want := range map[process]int{
		{pid: 7, group: 7, foreground: 9}:  -9,
		{pid: 7, group: 7, foreground: -1}: -7,
		{pid: 7, group: 1, foreground: 1}:  7,
		{pid: 7, group: 1, foreground: -1}: 7,
		{pid: 7, group: 0, foreground: 0}:  7,
	} {
		if got := shell.interruptTarget(); got != want {
			t.Errorf("%+v: got %d, want %d", shell, got, want)
		}
	}
}
