// Package link joins wrapped terminals to editors' sidecars, with no daemon: each listens on a Unix
// socket in the user's runtime directory, and a wrapper calls every sidecar that it finds there.
package link

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/internal/sys/rundir"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// The beginnings of sockets' names.
const (
	editorSockets = "editor-"
	agentSockets  = "agent-"
	shellSockets  = "shell-"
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
	rundir.Sweep()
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
// lists. A peer that calls before it listens removes it as stale, and then it is restored.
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
		case err != nil: // as when descriptors have run out
			slog.Warn("cannot accept a link", "error", err)
			time.Sleep(time.Second)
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

// Dial connects to a socket of this user's. One that nobody listens on is removed.
func Dial(path string) (net.Conn, error) {
	conn, err := net.DialTimeout("unix", path, timeouts.Limit(time.Second))
	if err != nil {
		if info, statErr := os.Lstat(path); errors.Is(err, syscall.ECONNREFUSED) && statErr == nil && info.Mode()&os.ModeSocket != 0 {
			os.Remove(path)
		}
		return nil, err
	}
	if !sameUser(conn.(*net.UnixConn)) {
		conn.Close()
		return nil, errors.New(path + " belongs to another user")
	}
	return conn, nil
}

func sockets(kind string) []string {
	dir, err := rundir.Ensure()
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(dir) // what was read is still of use
	var paths []string
	for _, entry := range entries {
		if matched, _ := filepath.Match(kind+"*"+rundir.SocketSuffix, entry.Name()); matched {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func nameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), rundir.SocketSuffix) }

// lastWords is how long a peer gets to read the last messages.
const lastWords = 200 * time.Millisecond

// converse handles a peer's messages until either side has had enough.
func converse(socket net.Conn, conn *rpc.Conn, methods rpc.Methods) {
	conn.Serve(methods.Handle)
	conn.Close(timeouts.Limit(lastWords))
	socket.Close()
}

func newConn(socket net.Conn) *rpc.Conn { return rpc.New(context.Background(), socket, socket) }
