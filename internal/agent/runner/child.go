package runner

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/sys/drain"
	"github.com/termlsp/termlsp/internal/sys/jobs"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// startChild runs the command as a plain process, whose output goes through a terminal like any other.
func (u *run) startChild(_ context.Context, p place, t *core.Terminal) (job jobs.Job, cleanUp func(), err error) {
	passed := u.runner.settings.For(p.dir).Run.PassEnv
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return Withheld(name, passed)
	})
	cmd := exec.Command(p.shell, shellint.ForProgram(p.shell).CommandFlag, u.request.Line)
	marker := markerVariable + "=" + u.token
	cmd.Env = slices.Concat(env, environ(unattended), []string{marker, "PWD=" + p.dir}, environ(u.request.Env))
	output, outputEnd, err := os.Pipe()
	if err != nil {
		return job, func() {}, err
	}
	defer outputEnd.Close()
	cmd.Dir, cmd.Stdout, cmd.Stderr = p.dir, outputEnd, outputEnd
	jobs.Isolate(cmd)
	since := jobs.Now()
	if err := cmd.Start(); err != nil {
		output.Close()
		return job, func() {}, err
	}
	job = jobs.Dedicated(cmd.Process.Pid, since, marker)
	t.Local.BeginFor(terminal.Request{ID: u.token, Line: strings.TrimLeft(u.request.Line, " "), Dir: p.dir})
	ended := make(chan struct{})
	go func() {
		_ = cmd.Wait() // the status is in ProcessState
		close(ended)
	}()
	go func() {
		drain.All(output, ended, func(data []byte) {
			t.Local.Feed(bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))) // as a PTY would
		})
		t.Local.End(new(jobs.ExitCode(cmd.ProcessState)))
	}()
	return job, func() {}, nil
}
