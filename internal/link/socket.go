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
	"github.com/termlsp/termlsp/internal/rundir"
	"github.com/termlsp/termlsp/internal/stretch"
)

// The beginnings of sockets' names.
const (
	editorSockets = "editor-"
	agentSockets  = "agent-"
	shellSockets  = "shell-"
)

// Listener is a socket in the runtime directory.
type Listener struct {
	Path   string
	socket *net.UnixListener
}

// listen serves each connection of this user in a goroutine of its own.
func listen(name string, serve func(net.Conn)) (*Listener, error) {
	dir, err := rundir.Ensure()
	if err != nil {
		return nil, err
	}
	// Until it listens it has another name, or somebody could take it for stale and remove it.
	path, early := filepath.Join(dir, name+".sock"), filepath.Join(dir, name+".new")
	socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: early, Net: "unix"})
	if err != nil {
		return nil, err
	}
	if err := errors.Join(os.Chmod(early, 0o600), os.Rename(early, path)); err != nil {
		socket.Close()
		return nil, err
	}
	go func() {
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
	}()
	return &Listener{path, socket}, nil
}

// Close stops listening. A nil Listener has nothing to stop.
func (l *Listener) Close() {
	if l != nil {
		os.Remove(l.Path)
		l.socket.Close()
	}
}

// Dial connects to a socket of this user's. One that nobody listens on is removed.
func Dial(path string) (net.Conn, error) {
	conn, err := net.DialTimeout("unix", path, stretch.Limit(time.Second))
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
		if matched, _ := filepath.Match(kind+"*.sock", entry.Name()); matched {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func nameOf(path string) string { return strings.TrimSuffix(filepath.Base(path), ".sock") }

// lastWords is how long a peer gets to read the last messages.
const lastWords = 200 * time.Millisecond

// converse handles a peer's messages until either side has had enough.
func converse(socket net.Conn, conn *rpc.Conn, methods rpc.Methods) {
	conn.Serve(methods.Handle)
	conn.Close(stretch.Limit(lastWords))
	socket.Close()
}

func newConn(socket net.Conn) *rpc.Conn { return rpc.New(context.Background(), socket, socket) }
