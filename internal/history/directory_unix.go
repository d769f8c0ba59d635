//go:build unix

package history

import "golang.org/x/sys/unix"

// mayCreateIn asks whether a file could be made in a directory, and makes none.
func mayCreateIn(dir string) error { return unix.Access(dir, unix.W_OK|unix.X_OK) }
