package terminal

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// foregroundEnviron returns the variables of the job that has the terminal.
func (p *process) foregroundEnviron() (entries []string) {
	const mostProcesses = 16 // A launcher, its shell and the server are among the first.
	group := 0
	if conn, err := p.pty.SyscallConn(); err == nil {
		// It fails once the PTY has closed.
		_ = conn.Control(func(fd uintptr) { group, _ = unix.IoctlGetInt(int(fd), unix.TIOCGPGRP) })
	}
	pids := []string{fmt.Sprint(int32(group))}
	for i := 0; i < min(len(pids), mostProcesses); i++ {
		// A process may have ended, or be another user's.
		environ, _ := os.ReadFile("/proc/" + pids[i] + "/environ")
		children, _ := os.ReadFile("/proc/" + pids[i] + "/task/" + pids[i] + "/children")
		entries = append(entries, strings.Split(string(environ), "\x00")...)
		pids = append(pids, strings.Fields(string(children))...)
	}
	return entries
}
