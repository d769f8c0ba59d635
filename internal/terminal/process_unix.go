//go:build unix

package terminal

import (
	"cmp"
	"errors"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"

	"github.com/termlsp/termlsp/internal/sys/drain"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/sys/tty"
	"github.com/termlsp/termlsp/shellint"
)

// process is a shell on a PTY.
type process struct {
	id     int
	spawn  Spawn
	status unix.WaitStatus // set when it has ended
	pty    *os.File
	keys   keyQueue
	hungUp atomic.Bool
	over   chan struct{} // closed when it has ended, or is no longer waited for
	letGo  func()        // closes over, once
}

func startProcess(launch Launch, options Options, env map[string]string, spawn Spawn) (*process, error) {
	master, slave, err := openPTY()
	if err != nil {
		return nil, err
	}
	defer slave.Close()
	input := cmp.Or(spawn.Stdin, slave)
	if spawn.Outer != nil {
		env[shellint.TTYVariable] = slave.Name()
		tty.CopyModes(slave, spawn.Outer)
	}
	attributes := &syscall.ProcAttr{
		Dir:   options.Cwd,
		Files: []uintptr{input.Fd(), slave.Fd(), slave.Fd()},
		// The controlling terminal is taken from standard output, since standard input may not be the PTY.
		Sys: &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 1},
	}
	for name, value := range env {
		attributes.Env = append(attributes.Env, name+"="+value)
	}
	p := &process{spawn: spawn, pty: master, keys: keyQueue{pty: master}, over: make(chan struct{})}
	p.letGo = sync.OnceFunc(func() { close(p.over) })
	p.keys.try = p.tryWrite
	err = p.resize(options.Cols, options.Rows)
	if err == nil {
		// os/exec would first start a process to try the kernel, and its Wait does not tell of a stop. The shell puts the
		// first argument in its messages.
		p.id, err = syscall.ForkExec(launch.Program, append([]string{options.Shell}, launch.Args...), attributes)
	}
	if err != nil {
		master.Close()
		return nil, err
	}
	return p, nil
}

func (p *process) wait() {
	for {
		_, err := unix.Wait4(p.id, &p.status, unix.WUNTRACED, nil)
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil || !p.status.Stopped():
			return
		case p.spawn.Suspended != nil:
			p.spawn.Suspended()
			_ = unix.Kill(-p.id, unix.SIGCONT) // It may have been killed meanwhile.
		}
	}
}

// openPTY returns a master that the runtime polls. Reading the one from creack/pty blocks a thread, and
// closing it does not wake that.
func openPTY() (master, slave *os.File, err error) {
	blocking, slave, err := pty.Open()
	if err != nil {
		return nil, nil, err
	}
	defer blocking.Close()
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = unix.SetNonblock(fd, true)
	}
	if err != nil {
		slave.Close()
		return nil, nil, err
	}
	return os.NewFile(uintptr(fd), blocking.Name()), slave, nil
}

func (p *process) tryWrite(data []byte) (written int) {
	if raw, err := p.pty.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { written, _ = unix.Write(int(fd), data) }) // The caller queues the rest.
	}
	return max(written, 0)
}

func (p *process) pid() int { return p.id }

func (p *process) resize(cols, rows int) error {
	raw, err := p.pty.SyscallConn()
	if err != nil {
		return err
	}
	size := &unix.Winsize{Col: uint16(cols), Row: uint16(rows)}
	if p.spawn.Outer != nil { // Its size has pixels too, by which programs draw images.
		if outer, err := unix.IoctlGetWinsize(int(p.spawn.Outer.Fd()), unix.TIOCGWINSZ); err == nil {
			size = outer
		}
	}
	var failure error
	err = raw.Control(func(fd uintptr) {
		failure = unix.IoctlSetWinsize(int(fd), unix.TIOCSWINSZ, size)
	})
	return errors.Join(err, failure)
}

// follow passes on all the output, and returns the exit code, or nil if we hung up.
func (p *process) follow(consume func([]byte)) *int {
	go func() {
		p.wait()
		p.letGo()
	}()
	drain.All(p.pty, p.over, consume)
	switch {
	case p.hungUp.Load():
		return nil
	case p.status.Signaled():
		return new(128 + int(p.status.Signal()))
	}
	return new(p.status.ExitStatus())
}

// hangUp closes the PTY, as closing a window would, and the kernel sends the shell SIGHUP. A shell that
// has more to do, such as an exit trap, is left to finish by itself.
func (p *process) hangUp() {
	if p.hungUp.Swap(true) {
		return
	}
	p.pty.Close()
	time.AfterFunc(timeouts.Limit(hangUpTimeout), p.letGo)
}
