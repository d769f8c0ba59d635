//go:build !linux

package ports

import (
	"context"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// output returns what one of the system's own programs prints, or "" if there is no such program.
// Callers give a whole path, since a project could have put another program on PATH.
func output(program string, args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	answer, _ := exec.CommandContext(ctx, program, args...).Output()
	return strings.TrimSpace(string(answer))
}

// IsFree reports whether it is known that no process of any user listens on a port. Here it never is, since lsof does
// not see those of other users.
func IsFree(int) bool { return false }

func listener(port int) int {
	first, _, _ := strings.Cut(output("/usr/sbin/lsof", "-nPt", "-iTCP:"+strconv.Itoa(port), "-sTCP:LISTEN"), "\n")
	pid, _ := strconv.Atoi(first)
	return pid
}

func describe(pid int) (name string, parent int) {
	number, command, _ := strings.Cut(output("/bin/ps", "-o", "ppid=,comm=", "-p", strconv.Itoa(pid)), " ")
	parent, _ = strconv.Atoi(number)
	return filepath.Base(strings.TrimSpace(command)), parent
}
