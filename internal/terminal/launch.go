package terminal

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/rundir"
	"github.com/termlsp/termlsp/shellint"
)

// Launch is how to start a shell with its integration.
type Launch struct {
	Program string
	shellint.Launch
}

// DefaultShell is the user's own shell.
func DefaultShell() string {
	if runtime.GOOS == "windows" {
		if _, err := exec.LookPath("pwsh"); err == nil {
			return "pwsh"
		}
		return os.Getenv("COMSPEC")
	}
	if shell := os.Getenv("SHELL"); shell != "" {
		return shell
	}
	if _, err := exec.LookPath("bash"); err == nil {
		return "bash"
	}
	return "/bin/sh"
}

// Prepare finds a shell and puts its script in place. A line that is not empty is run in place of a prompt.
func Prepare(shell string, args []string, line, cwd, nonce string, lookup func(string) (string, bool)) (Launch, error) {
	if info, err := os.Stat(cwd); err != nil {
		return Launch{}, record.Refuse(record.SpawnFailed, "cannot start in %s: %v", cwd, cause(err))
	} else if !info.IsDir() {
		return Launch{}, record.Refuse(record.SpawnFailed, "cannot start in %s: not a directory", cwd)
	}
	program := shell
	if filepath.Base(shell) != shell && !filepath.IsAbs(shell) {
		program = filepath.Join(cwd, shell)
	}
	program, err := exec.LookPath(program)
	if err != nil {
		return Launch{}, record.Refuse(record.SpawnFailed, "cannot start the shell %q: %v", shell, cause(err))
	}
	scripts, err := rundir.Ensure()
	if err == nil {
		scripts, err = shellint.Install(scripts)
	}
	if err != nil {
		return Launch{}, record.Refuse(record.SpawnFailed, "%v", err)
	}
	self, _ := os.Executable() // without it, `exec bash` merely loses the integration
	injection := shellint.Injection{Program: program, Args: args, Line: line, Lookup: lookup, Nonce: nonce, Scripts: scripts, Self: self}
	return Launch{program, injection.Launch()}, nil
}

// cause drops the wrappers that would repeat a name which the message already holds.
func cause(err error) error {
	if wrapper, ok := errors.AsType[*exec.Error](err); ok {
		err = wrapper.Err
	}
	if wrapper, ok := errors.AsType[*fs.PathError](err); ok {
		err = wrapper.Err
	}
	return err
}
