package terminal

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/rundir"
	"github.com/termlsp/termlsp/shellint"
)

// Launch is how to start a shell with its integration.
type Launch struct {
	Program string
	shellint.Launch
}

// Prepare finds a shell and puts its script in place. A line that is not empty is run in place of a prompt.
// lookup reads the environment that the shell will get.
func Prepare(
	shell string, args []string, line, cwd, nonce string, lookup func(string) (string, bool),
) (Launch, error) {
	info, err := os.Stat(cwd)
	if err != nil {
		return Launch{}, record.Refuse(record.SpawnFailed, "cannot start in %s: %v", cwd, cause(err))
	}
	if !info.IsDir() {
		return Launch{}, record.Refuse(record.SpawnFailed, "cannot start in %s: not a directory", cwd)
	}
	program := shell
	if filepath.Base(shell) != shell && !filepath.IsAbs(shell) {
		program = filepath.Join(cwd, shell)
	}
	program, err = FindShell(program)
	if err != nil {
		return Launch{}, record.Refuse(record.SpawnFailed, "cannot start the shell %q: %v", shell, cause(err))
	}
	if thisMachine.startsWSL(program) {
		// That bash runs on Linux. It could not open our script by its path here, and so would read no rc file at all.
		return Launch{Program: program, Launch: shellint.Injection{Args: args, Line: line}.Launch()}, nil
	}
	scripts, err := InstallScripts()
	if err != nil {
		return Launch{}, record.Refuse(record.SpawnFailed, "%v", err)
	}
	self, _ := os.Executable() // Without it, `exec bash` merely loses the integration.
	injection := shellint.Injection{
		Program: program,
		Args:    args,
		Line:    line,
		Lookup:  lookup,
		Nonce:   nonce,
		Scripts: scripts,
		Self:    self,
	}
	return Launch{Program: program, Launch: injection.Launch()}, nil
}

// InstallScripts returns the directory that holds the shells' scripts.
func InstallScripts() (string, error) {
	private, err := rundir.Ensure()
	if err != nil {
		return "", err
	}
	return shellint.Install(private)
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
