// Package autostart decides what becomes of a shell whose rc file has the line of `termlsp autostart`.
//
// A shell joins termlsp as it is, by loading the script, if it is nested in a terminal that is followed already, or
// is in a pane of tmux whose pipe is free. Any other is started again under `termlsp shell`, as a [Start] describes.
// [Lines] and [Join] make that choice, and the autostart files in shellint's scripts carry it out.
package autostart

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/termlsp/termlsp/internal/sys/proc"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/sys/tmux"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/internal/wrapper"
	"github.com/termlsp/termlsp/shellint"
)

// Variables are for a shell's environment. With none, the shell stays plain.
type Variables = map[string]string

// Lines returns what the rc file of the shell that has started this process is to run. isKept says that the lines go
// to a file, and so must suit any later shell too.
func Lines(shell *shellint.Shell, isKept bool) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	origin := proc.OriginOf(os.Getppid())
	_, isInTmux := tmux.Own()
	_, isLent := lentTerminal(origin)
	mayJoin := isInTmux || isLent || isManaged() || wrapper.Tried()
	if isKept || mayJoin || !isShell(origin, shell) {
		return shell.Autostart(self, nil), nil
	}
	known := Variables{}
	if start, isWanted := howToRestart(origin, shell); isWanted && start != "" {
		known[shellint.StartVariable] = start
	}
	return shell.Autostart(self, known), nil
}

// Join returns the variables for an interactive shell that is reading its rc file.
func Join(shell *shellint.Shell, pid int) Variables {
	origin := proc.OriginOf(pid)
	start, isWanted := howToRestart(origin, shell)
	if !isWanted {
		return nil
	}
	variables, err := joinAsItIs(origin, shell, pid)
	if err != nil && !errors.Is(err, tmux.ErrTaken) {
		slog.Info("a shell cannot be followed as it is", "error", err)
	}
	switch {
	case variables == nil && wrapper.Tried(): // The wrapper has given up here, and has left a plain shell.
		return nil
	case variables == nil:
		variables = Variables{}
	}
	if start != "" {
		variables[shellint.StartVariable] = start
	}
	return variables
}

// Rejoin has the pane of a shell followed again, whose follower has gone. The shell has its script already.
func Rejoin(shell *shellint.Shell, pid int) (Variables, error) {
	pane, ok := tmux.Own()
	if !ok {
		return nil, errors.New("this is not a pane of tmux")
	}
	return wrapper.Attach(pane, shell.Name, pid)
}

// howToRestart returns the value of shellint.StartVariable, or "" if a second start would lose something. isWanted is
// false for a shell that termlsp is to leave alone.
func howToRestart(origin proc.Origin, shell *shellint.Shell) (start string, isWanted bool) {
	isBeingInjected := os.Getenv(shellint.NonceVariable) != ""
	if isBeingInjected || os.Getenv("TERM") == "dumb" {
		return "", false
	}
	if !isShell(origin, shell) {
		return unknownStart, true
	}
	first := startOf(origin, os.Environ())
	lookup := func(name string) (string, bool) { return origin.Getenv(name), origin.Getenv(name) != "" }
	injection := shellint.Injection{Program: shell.Name, Args: first.Args, Lookup: lookup}
	switch {
	case !injection.Launch().Integrated: // It runs a script or a command.
		return "", false
	case !shell.IsRepeatable(first.Args):
		return "", true
	}
	return first.encode(), true
}

func isShell(origin proc.Origin, shell *shellint.Shell) bool {
	return len(origin.Args) > 0 && shellint.ForProgram(origin.Program) == shell
}

// joinAsItIs returns nil unless the shell can be followed without a wrapper of its own.
func joinAsItIs(origin proc.Origin, shell *shellint.Shell, pid int) (Variables, error) {
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	scripts, err := terminal.InstallScripts()
	if err != nil {
		return nil, err
	}
	variables := Variables{shellint.SelfVariable: self, shellint.ScriptsVariable: scripts}
	if lender, isLent := lentTerminal(origin); isLent {
		// The owner is another user's, whose socket and files are not for this shell. It only reads the marks.
		for _, name := range []string{
			shellint.SocketVariable, shellint.InboxVariable, shellint.PaneVariable, shellint.AskVariable,
		} {
			variables[name] = ""
		}
		variables[shellint.KeyVariable] = lender.Getenv(shellint.KeyVariable)
		return variables, nil
	}
	if nonce, err := nest(); err == nil {
		variables[shellint.NonceVariable] = nonce
		return variables, nil
	}
	if pane, isInTmux := tmux.Own(); isInTmux && !wrapper.Tried() {
		var attached Variables
		if attached, err = wrapper.Attach(pane, shell.Name, pid); err == nil {
			maps.Copy(variables, attached)
			variables[shellint.PaneVariable] = scripts
			return variables, nil
		}
	}
	if isManaged() {
		return variables, nil
	}
	return nil, err
}

// nest asks this terminal's owner, if it has one, for a nested shell's nonce.
func nest() (string, error) {
	const timeout = time.Second
	ctx, cancel := context.WithTimeout(context.Background(), timeouts.Limit(timeout))
	defer cancel()
	client, err := wrapper.Connect(nil)
	if err != nil {
		return "", err
	}
	defer client.Stop()
	return client.Nest(ctx)
}

// IsFollowed reports whether a termlsp follows the terminal that this process runs in.
func IsFollowed() bool {
	isStarting := os.Getenv(shellint.NonceVariable) != ""
	hasOwner := wrapper.Tried() && os.Getenv(shellint.SocketVariable) != ""
	return isManaged() || isStarting || hasOwner
}

// isManaged reports whether the terminal is a sidecar's.
func isManaged() bool { return os.Getenv("TERM_PROGRAM") == "termlsp" }

// userSwitches are the programs that run a shell as another user in their own terminal, with a new environment.
var userSwitches = []string{"sudo", "sudo-rs", "doas", "su", "runuser"}

// lentTerminal reports whether a shell was started by `sudo -s` or the like, in a terminal that termlsp may follow. It
// also returns the first of those programs, which has the environment of the shell that ran it, unless that is hidden.
func lentTerminal(shell proc.Origin) (lender proc.Origin, isLent bool) {
	for next := shell.Parent; next > 1; next = lender.Parent {
		origin := proc.OriginOf(next)
		if len(origin.Args) == 0 || !slices.Contains(userSwitches, filepath.Base(origin.Args[0])) {
			break
		}
		lender = origin
	}
	isFollowed := lender.Getenv(shellint.SocketVariable) != "" || lender.Getenv("TERM_PROGRAM") == "termlsp"
	return lender, lender.Args != nil && (lender.Env == nil || isFollowed)
}
