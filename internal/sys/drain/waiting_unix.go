//go:build unix

package drain

import (
	"os"
	"syscall"
)

// readAvailable reads what is there already, ignoring the deadline. A file that takes deadlines is in
// non-blocking mode, so this cannot wait.
func readAvailable(file *os.File, chunk []byte) (n int) {
	if raw, err := file.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { n, _ = syscall.Read(int(fd), chunk) }) // A failure reads nothing.
	}
	return max(n, 0)
}
