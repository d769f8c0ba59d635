// Package link joins terminals to the sidecars of editors and agents, with no daemon. Each process listens on a
// Unix socket in the user's runtime directory, and the owner of a terminal calls every sidecar that it finds there.
//
// On the owner's side, a [Source] has a subscriber for each sidecar. On the sidecar's side, a [Hub] takes each
// such call (owner.go), and gives the core a mirror of the terminal. messages.go lists what they say.
package link

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/internal/sys/rundir"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// A socket's name starts with one of these, which says what kind of process listens on it.
const (
	editorSockets = "editor-"
	agentSockets  = "agent-"
	shellSockets  = "shell-"
)

const (
	// dialTimeout is how long a peer has to accept a call.
	dialTimeout = time.Second
	// flushTimeout is how long a peer has to read the last messages.
	flushTimeout = 200 * time.Millisecond
	// acceptRetryInterval keeps a lasting error from filling the log.
	acceptRetryInterval = time.Second
)

// Listener is a socket in the runtime directory, which comes back if it is removed.
type Listener struct {
	Path string

	serve    func(net.Conn)
	restored func()
	owner    rundir.Owned // Its lock tells a sweep that the socket's process lives.
	stop     func()
	socket   *net.UnixListener
}

// listen serves each connection of this user in a goroutine of its own. restored is called when the socket
// has been made again, since peers that started meanwhile could not find it.
func listen(name string, serve func(net.Conn), restored func()) (*Listener, error) {
	l := &Listener{serve: serve, restored: restored, owner: rundir.Owned{Name: name}}
	owned, err := l.owner.Path()
	if err == nil {
		l.Path = filepath.Join(filepath.Dir(owned), name+rundir.SocketSuffix)
		err = l.bind()
	}
	if err != nil {
		l.owner.Remove()
		return nil, err
	}
	l.stop = rundir.Keep(l.restore)
	return l, nil
}

// bind gives the socket its real name at once, since systemd-tmpfiles spares only the names that the kernel
// lists.
func (l *Listener) bind() error {
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: l.Path, Net: "unix"})
	if err != nil {
		return err
	}
	socket.SetUnlinkOnClose(false) // By then the name may be its successor's.
	_ = os.Chmod(l.Path, 0o600)    // The directory keeps others out in any case.
	if l.socket != nil {
		l.socket.Close()
	}
	l.socket = socket
	go accept(socket, l.serve)
	return nil
}

// restore makes the socket again if it has been removed.
func (l *Listener) restore() {
	_, err := l.owner.Path()
	if _, missing := os.Lstat(l.Path); err == nil && missing != nil {
		err = l.bind()
		go l.restored()
	}
	if err != nil {
		slog.Warn("cannot make a removed socket again", "error", err)
	}
}

func accept(socket *net.UnixListener, serve func(net.Conn)) {
	for {
		conn, err := socket.AcceptUnix()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // File descriptors may have run out.
			slog.Warn("cannot accept a link", "error", err)
			time.Sleep(acceptRetryInterval)
		case !sameUser(conn):
			conn.Close()
		default:
			go serve(conn)
		}
	}
}

// Close stops listening. A nil Listener has nothing to stop.
func (l *Listener) Close() {
	if l != nil {
		l.stop()
		os.Remove(l.Path)
		l.socket.Close()
		l.owner.Remove()
	}
}

// Dial connects to a socket of this user's. One whose process has gone is removed.
func Dial(path string) (net.Conn, error) {
	conn, err := net.DialTimeout("unix", path, timeouts.Limit(dialTimeout))
	if err != nil {
		rundir.RemoveIfStale(path, err)
		return nil, err
	}
	if !sameUser(conn.(*net.UnixConn)) {
		conn.Close()
		return nil, errors.New(path + " belongs to another user")
	}
	return conn, nil
}

// sockets lists the paths of the sockets whose names start with any of the prefixes, in the order of those.
func sockets(prefixes ...string) (paths []string) {
	dir, err := rundir.Ensure()
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(dir) // What was read before an error is still of use.
	for _, prefix := range prefixes {
		for _, entry := range entries {
			if strings.HasPrefix(entry.Name(), prefix) && strings.HasSuffix(entry.Name(), rundir.SocketSuffix) {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	return paths
}

func nameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), rundir.SocketSuffix) }

// serveConn handles a peer's messages until either side stops, and then closes the socket.
func serveConn(socket net.Conn, conn *rpc.Conn, methods rpc.Methods) {
	conn.Serve(methods.Handle)
	conn.Close(timeouts.Limit(flushTimeout))
	socket.Close()
}

func newConn(socket net.Conn) *rpc.Conn { return rpc.New(context.Background(), socket, socket) }

// notification makes a method of a function that has no result.
func notification[P any](handle func(P)) func([]byte) (any, error) {
	return rpc.Method(func(params P) (any, error) {
		handle(params)
		return nil, nil
	})
}
