//go:build unix

package link

import (
	"net"
	"os"
)

// sameUser reports whether the process at the other end runs as this one's user.
func sameUser(conn *net.UnixConn) (same bool) {
	raw, err := conn.SyscallConn()
	if err == nil {
		err = raw.Control(func(fd uintptr) {
			uid, err := peerUser(int(fd))
			same = err == nil && uid == os.Geteuid()
		})
	}
	return err == nil && same
}
