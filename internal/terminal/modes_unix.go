//go:build unix

package terminal

import "github.com/termlsp/termlsp/internal/sys/tty"

func (p *process) inputModes() (raw, secret bool) {
	if conn, err := p.pty.SyscallConn(); err == nil {
		_ = conn.Control(func(fd uintptr) { raw, secret = tty.InputOf(int(fd)) }) // It fails once the PTY has closed.
	}
	return raw, secret
}
