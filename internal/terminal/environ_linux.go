package terminal

import (
	"fmt"
	"os"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/proc"
)

// foregroundEnviron returns the variables of the job that has a shell's terminal.
func foregroundEnviron(shellPID int) (entries []string) {
	const mostProcesses = 16 // A launcher, its shell and the server are among the first.
	pids := []string{fmt.Sprint(proc.Foreground(shellPID))}
	for i := 0; i < min(len(pids), mostProcesses); i++ {
		// A process may have ended, or be another user's.
		environ, _ := os.ReadFile("/proc/" + pids[i] + "/environ")
		children, _ := os.ReadFile("/proc/" + pids[i] + "/task/" + pids[i] + "/children")
		entries = append(entries, strings.Split(string(environ), "\x00")...)
		pids = append(pids, strings.Fields(string(children))...)
	}
	return entries
}
