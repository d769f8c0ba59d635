package runner

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/jobs"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// lastOutput is how long the output is read after the end, where a job that was left holds it open.
const lastOutput = 100 * time.Millisecond

// startChild runs the command as a plain process, whose output goes through a terminal like any other.
func (u *run) startChild(_ context.Context, p place, t *core.Terminal) (job jobs.Job, cleanUp func(), err error) {
	passed := u.runner.settings.For(p.dir).Run.PassEnv
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return withheld(name, passed)
	})
	flag := "-c"
	if shellint.Name(p.shell) == "cmd" {
		flag = "/c"
	}
	cmd := exec.Command(p.shell, flag, u.request.Line)
	cmd.Env = slices.Concat(env, environ(unattended), []string{p.job.Marker, "PWD=" + p.dir}, environ(u.request.Env))
	begun := make(chan struct{})
	output := &feeder{t, begun}
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = p.dir, output, output, lastOutput
	jobs.Isolate(cmd)
	since := jobs.Now()
	if err := cmd.Start(); err != nil {
		return job, func() {}, err
	}
	job = jobs.Of(cmd.Process.Pid, since, p.job.Marker)
	t.BeginFor(terminal.Request{ID: u.token, Line: strings.TrimLeft(u.request.Line, " "), Dir: p.dir})
	close(begun)
	go func() {
		_ = cmd.Wait() // the status is in ProcessState
		t.End(new(jobs.ExitCode(cmd.ProcessState)))
	}()
	return job, func() {}, nil
}

// feeder does to line ends what a PTY would.
type feeder struct {
	terminal *core.Terminal
	begun    <-chan struct{}
}

func (f *feeder) Write(data []byte) (int, error) {
	<-f.begun
	f.terminal.Feed(bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")))
	return len(data), nil
}
