package runner

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/sys/drain"
	"github.com/termlsp/termlsp/internal/sys/jobs"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/shellint"
)

// startChild runs the command as a plain process, whose output goes through a terminal like any other.
func (e *execution) startChild(p place, t *core.Terminal) (jobs.Job, error) {
	passed := e.runner.settingsFor(p.dir).PassEnv
	inherited := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return Withheld(name, passed)
	})
	marker := markerVariable + "=" + e.token
	reader, writer, err := os.Pipe()
	if err != nil {
		return jobs.Job{}, err
	}
	defer writer.Close()

	cmd := exec.Command(p.shell, shellint.ForProgram(p.shell).CommandFlag, e.request.Line)
	cmd.Env = slices.Concat(inherited, environ(unattendedEnv), []string{marker, "PWD=" + p.dir}, environ(e.request.Env))
	cmd.Dir = p.dir
	cmd.Stdout = writer
	cmd.Stderr = writer
	jobs.Isolate(cmd)
	since := jobs.Now()
	if err := cmd.Start(); err != nil {
		reader.Close()
		return jobs.Job{}, err
	}
	job := jobs.Dedicated(cmd.Process.Pid, since, marker)
	t.Local.BeginFor(e.terminalRequest(p))
	go panics.Recover(func() { relayChild(cmd, reader, t) })
	return job, nil
}

// relayChild passes a process's output to a terminal, and then its exit code.
func relayChild(cmd *exec.Cmd, output *os.File, t *core.Terminal) {
	exited := make(chan struct{})
	go panics.Recover(func() {
		defer close(exited)
		_ = cmd.Wait() // The exit code is in ProcessState.
	})
	// The command must end even if the terminal panics over its output.
	panics.Recover(func() {
		drain.All(output, exited, func(data []byte) {
			t.Local.Feed(bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))) // A PTY would do the same.
		})
	})
	<-exited
	t.Local.End(new(jobs.ExitCode(cmd.ProcessState)))
}
