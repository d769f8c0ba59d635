package link

import "net"

// sameUser rests on the runtime directory's access list, since Windows does not name a socket's peer.
func sameUser(*net.UnixConn) bool { return true }
