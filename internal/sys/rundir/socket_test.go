package rundir

import (
	"net"
	"os"
	"path/filepath"
	"testing"
)

// A socket that has been closed refuses on every system, as one with a full backlog does on macOS.
func TestARefusingSocketGoesOnlyWithItsProcess(t *testing.T) {
	dir := useNewDir(t)
	live := Owned{Name: "live"}
	if _, err := live.Path(); err != nil {
		t.Fatal(err)
	}
	defer live.Remove()
	put(t, filepath.Join(dir, "own-dead", marker))
	for _, name := range []string{"live.sock", "dead.sock", "lockless.sock"} {
		path := filepath.Join(dir, name)
		socket, err := net.ListenUnix("unix", &net.UnixAddr{Name: path, Net: "unix"})
		if err != nil {
			t.Fatal(err)
		}
		socket.SetUnlinkOnClose(false)
		socket.Close()
		RemoveIfStale(path, os.ErrDeadlineExceeded)
		if _, err := os.Lstat(path); err != nil {
			t.Errorf("%s was removed for being slow", name)
		}
		_, refusal := net.Dial("unix", path)
		RemoveIfStale(path, refusal)
	}
	put(t, filepath.Join(dir, "file.sock"))
	RemoveIfStale(filepath.Join(dir, "file.sock"), errRefused)
	mustHold(t, dir, "file.sock", "live.sock", "own-live")
}
