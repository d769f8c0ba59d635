//go:build unix

package drain

import (
	"os"
	"syscall"
)

// readWaiting reads what is there already. A file that has deadlines never blocks.
func readWaiting(file *os.File, chunk []byte) (n int) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), chunk) }) // a failure reads nothing
	}
	return max(n, 0)
}
