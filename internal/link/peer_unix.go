//go:build unix

package link

import (
	"net"
	"os"
)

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
