package runner

import (
	"bytes"
	"maps"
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
	line, err := e.lineForChild(p)
	if err != nil {
		return jobs.Job{}, err
	}
	marker := markerVariable + "=" + e.token
	reader, writer, err := os.Pipe()
	if err != nil {
		return jobs.Job{}, err
	}
	defer writer.Close()

	cmd := exec.Command(p.shell, shellint.ForProgram(p.shell).CommandFlag, line)
	cmd.Env = slices.Concat(environ(e.envForChild(p)), []string{marker, "PWD=" + p.dir}, environ(e.request.Env))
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

// lineForChild returns the command, after the lines by which its shell reports what it has changed, if that can.
func (e *execution) lineForChild(p place) (string, error) {
	dialect := shellint.ForProgram(p.shell).Dialect()
	reporting, err := e.reporting(dialect)
	if reporting == "" {
		return e.request.Line, err
	}
	// Each has a file of its own, so that the shell's messages give the command's own line numbers.
	first, err := e.load(dialect, reporting)
	if err != nil {
		return "", err
	}
	second, err := e.load(dialect, e.request.Line)
	return first + ";" + second, err
}

// envForChild returns the environment that the slot's shell has once it has caught up, or failing that ours.
func (e *execution) envForChild(p place) map[string]string {
	env := map[string]string{}
	since := 0
	if p.state.reports() {
		e.runner.takeReport(p.slot, p.terminal.Load())
		env = maps.Clone(p.state.Exports)
		since = p.state.exportsSince
	} else {
		for _, entry := range os.Environ() {
			name, value, _ := strings.Cut(entry, "=")
			env[name] = value
		}
		maps.Copy(env, unattendedEnv)
	}
	set, unset, _ := p.exports.lacking(env, since)
	maps.Copy(env, set)
	passed := e.runner.settingsFor(p.dir).PassEnv
	maps.DeleteFunc(env, func(name, value string) bool {
		return slices.Contains(unset, name) || Withheld(name, passed) && !p.exports.has(name, value)
	})
	return env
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
