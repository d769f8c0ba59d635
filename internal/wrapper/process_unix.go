//go:build unix

package wrapper

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
	"golang.org/x/term"

	"github.com/termlsp/termlsp/internal/sys/proc"
	"github.com/termlsp/termlsp/internal/sys/tty"
	"github.com/termlsp/termlsp/shellint"
)

// session returns the id of the process that leads this one's session.
func session() int {
	leader, _ := unix.Getsid(0) // A process always has a session.
	return leader
}

// followSignals passes signals on until the shell has ended. It returns the exit code of one that ended it.
func (w *wrapper) followSignals() (exitCode int) {
	exitCode = signalExitBase + int(unix.SIGHUP)
	for {
		select {
		case <-w.terminal.Done():
			return exitCode
		case received := <-w.signals:
			number := received.(syscall.Signal)
			if key, isKeys := tty.KeyOfSignal[number]; isKeys && w.outer.showsSecret() {
				w.outer.showSecret(false)
				w.terminal.Write([]byte{key})
				continue
			}
			switch number {
			case unix.SIGCONT: // Whoever had the terminal meanwhile has changed its modes.
				w.outer.makeRaw()
				fallthrough
			case unix.SIGWINCH:
				_ = w.terminal.Resize(w.outer.size()) // It fails only as the terminal closes.
			case unix.SIGHUP, unix.SIGTERM:
				exitCode = signalExitBase + int(number)
				w.terminal.Close()
			case unix.SIGPIPE:
			default:
				_ = unix.Kill(w.terminal.Info().PID, number) // The shell may have just ended.
			}
		}
	}
}

// catchSignals also gives the shell their default handling, even if we were started with them ignored.
func catchSignals() chan os.Signal {
	const backlog = 16 // A signal that finds the channel full is lost.
	signals := make(chan os.Signal, backlog)
	signal.Notify(signals, unix.SIGWINCH, unix.SIGCONT, unix.SIGHUP, unix.SIGTERM, unix.SIGPIPE,
		unix.SIGINT, unix.SIGQUIT, unix.SIGTSTP, unix.SIGUSR1, unix.SIGUSR2)
	return signals
}

// reclaimForeground takes the terminal back from the last job of the shell that this process has replaced. Nushell does
// that in a thread, which its exec may cut short. The first read of a key would then fail, and close the window.
func reclaimForeground() {
	own, _ := unix.Getpgid(0) // A process always has a group.
	foreground, err := unix.IoctlGetInt(unix.Stdin, unix.TIOCGPGRP)
	if err != nil || foreground == own {
		return
	}
	if errors.Is(unix.Kill(-foreground, 0), unix.ESRCH) || proc.OriginOf(foreground).Parent == os.Getpid() {
		_ = unix.IoctlSetPointerInt(unix.Stdin, unix.TIOCSPGRP, own) // Nushell has left SIGTTOU ignored.
	}
}

// suspend stops the wrapper when its shell has stopped itself, unless there is no shell above to resume it.
func (o *outer) suspend() {
	if session() == os.Getpid() {
		return
	}
	continued := make(chan os.Signal, 1)
	signal.Notify(continued, unix.SIGCONT)
	defer signal.Stop(continued)
	o.restore()
	if unix.Kill(os.Getpid(), unix.SIGSTOP) == nil {
		<-continued
	}
	o.makeRaw()
}

// ownTerminal returns one of our standard files that is a terminal, or nil.
func ownTerminal() *os.File {
	for _, file := range []*os.File{os.Stdin, os.Stderr, os.Stdout} {
		if term.IsTerminal(int(file.Fd())) {
			return file
		}
	}
	return nil
}

// onAnotherTerminal reports whether this process's terminal is not the one that a wrapper has noted in the
// environment.
func onAnotherTerminal() bool {
	pid, _ := strconv.Atoi(os.Getenv(shellint.PIDVariable))
	return pid == 0 || !mayBeDevice(ownTerminal(), os.Getenv(shellint.TTYVariable))
}

// mayBeDevice reports whether a terminal can be the device with a name. /dev/tty, or no file at all, can be any.
func mayBeDevice(file *os.File, name string) bool {
	var have, want, alias unix.Stat_t
	if file == nil || unix.Fstat(int(file.Fd()), &have) != nil {
		return true
	}
	if unix.Stat("/dev/tty", &alias) == nil && have.Rdev == alias.Rdev {
		return true
	}
	return unix.Stat(name, &want) == nil && have.Rdev == want.Rdev
}

// Tried reports whether `termlsp shell` has had this terminal: it wraps it, or gave up and left a plain shell.
func Tried() bool {
	pid, _ := strconv.Atoi(os.Getenv(shellint.PIDVariable))
	return !onAnotherTerminal() && unix.Kill(pid, 0) == nil
}

// ReplacedShell reports whether this process has taken the place of the shell that was tried, by exec.
func ReplacedShell() bool {
	return session() == os.Getpid() || os.Getenv(shellint.PIDVariable) == strconv.Itoa(os.Getpid())
}

// RunPlain replaces this process with a shell that will not start the wrapper again.
func RunPlain(shell string, args []string) error {
	program, err := exec.LookPath(shell)
	if err != nil {
		return err
	}
	if !Tried() {
		os.Unsetenv(shellint.SocketVariable)
		os.Setenv(shellint.PIDVariable, strconv.Itoa(os.Getpid()))
		os.Setenv(shellint.TTYVariable, terminalName())
	}
	return unix.Exec(program, append([]string{shell}, args...), os.Environ())
}

// terminalName returns the path of this process's terminal, or "".
func terminalName() string {
	own := ownTerminal()
	for _, pattern := range []string{"/dev/pts/[0-9]*", "/dev/tty?*", "/dev/console"} {
		names, _ := filepath.Glob(pattern) // The patterns are valid.
		for _, name := range names {
			if own != nil && mayBeDevice(own, name) {
				return name
			}
		}
	}
	return ""
}

// silenceStandardFiles connects standard input and output to /dev/null.
func silenceStandardFiles() error {
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer null.Close()
	return errors.Join(unix.Dup2(int(null.Fd()), unix.Stdin), unix.Dup2(int(null.Fd()), unix.Stdout))
}

// makeAnswerPipe makes shellint.AnswerFile in an inbox, if there is one.
func makeAnswerPipe(inbox string) {
	if inbox != "" {
		_ = unix.Mkfifo(filepath.Join(inbox, shellint.AnswerFile), 0o600) // Without it, the shell starts a process.
	}
}

// continueOwner wakes this terminal's owner, in case it was stopped together with its guard.
func continueOwner() {
	if pid, _ := strconv.Atoi(os.Getenv(shellint.PIDVariable)); pid > 0 {
		_ = unix.Kill(pid, unix.SIGCONT) // If it has gone, the call to it fails too.
	}
}
