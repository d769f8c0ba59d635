//go:build unix

package privacy

import "golang.org/x/sys/unix"

func sessionID() int {
	leader, _ := unix.Getsid(0) // A process always has one.
	return leader
}
