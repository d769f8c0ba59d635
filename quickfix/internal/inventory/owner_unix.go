//go:build unix

package inventory

import (
	"io/fs"
	"os"
	"syscall"
)

// Owned reports whether a file is the user's own.
func Owned(info fs.FileInfo) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == os.Geteuid()
}
