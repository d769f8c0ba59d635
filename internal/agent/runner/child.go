package runner

import (
	"bytes"
	"context"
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
func (e *execution) startChild(ctx context.Context, p place, t *core.Terminal) (jobs.Job, error) {
	if p.state.reports() { // The process gets the shell's environment, as its hooks make that for the directory.
		ctx, cancel := context.WithTimeoutCause(ctx, shellTimeout, errNoPrompt)
		defer cancel()
		if err := e.makeReady(ctx, p, p.terminal.Load()); err != nil {
			return jobs.Job{}, err
		}
	}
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
	var exact *pipedOutput
	if p.piped {
		exact = newPipedOutput(e.runner.settingsFor(p.dir).MaxOutputBytes)
		e.mu.Lock()
		e.printout = exact
		e.mu.Unlock()
	}
	go panics.Recover(func() { relayChild(cmd, reader, t, exact) })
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

// envForChild returns the environment of the slot's shell, or failing that ours, with the agent's exports.
func (e *execution) envForChild(p place) map[string]string {
	env := map[string]string{}
	since := 0
	if p.state.reports() {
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

// relayChild passes a process's output to a terminal, and then its exit code. exact, unless nil, gets the output too.
func relayChild(cmd *exec.Cmd, output *os.File, t *core.Terminal, exact *pipedOutput) {
	defer drain.Discard(output) // A job that the command has left would otherwise die as it prints.
	exited := make(chan struct{})
	go panics.Recover(func() {
		defer close(exited)
		_ = cmd.Wait() // The exit code is in ProcessState.
	})
	// The command must end even if the terminal panics over its output.
	panics.Recover(func() {
		drain.UntilEnd(output, exited, func(data []byte) {
			if exact != nil {
				exact.write(data)
			}
			t.Local.Feed(bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n"))) // A PTY would do the same.
		})
	})
	<-exited
	if exact != nil {
		exact.close()
	}
	t.Local.End(new(jobs.ExitCode(cmd.ProcessState)))
}
