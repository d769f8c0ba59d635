//go:build unix

package rundir

import (
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func TestASweepSparesTheLiving(t *testing.T) {
	dir := useNewDir(t)
	live := Owned{Name: "live"}
	if _, err := live.Path(); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"live.sock", "own-dead/" + marker, "dead.sock", "scripts-1/start.bash"} {
		put(t, filepath.Join(dir, name))
	}
	Sweep()
	mustHold(t, dir, "live.sock", "own-live", "scripts-1")

	os.RemoveAll(dir)
	if _, err := live.Path(); err != nil {
		t.Fatal(err)
	}
	Sweep()
	mustHold(t, dir, "own-live")

	live.Remove()
	if _, err := live.Path(); err == nil {
		t.Error("it is made again after Remove")
	}
	mustHold(t, dir)
}

func TestASweepSparesASidecarThatTakesNoLocks(t *testing.T) {
	dir := useNewDir(t)
	socket, err := net.Listen("unix", filepath.Join(dir, "agent-old.sock"))
	if err != nil {
		t.Fatal(err)
	}
	put(t, filepath.Join(dir, "agent123456", "history"))
	put(t, filepath.Join(dir, "pages456789", "output-1.log"))
	Sweep()
	mustHold(t, dir, "agent-old.sock", "agent123456", "pages456789")
	socket.Close()
	Sweep()
	mustHold(t, dir)
}

func TestAKeptFileComesBack(t *testing.T) {
	dir := useNewDir(t)
	file := filepath.Join(dir, "kept")
	made := make(chan struct{}, 1)
	defer Keep(func() {
		if _, err := os.Stat(file); err != nil && os.WriteFile(file, nil, 0o600) == nil {
			made <- struct{}{}
		}
	})()
	for _, lost := range []string{file, dir, file} {
		<-made
		os.RemoveAll(lost)
	}
	<-made
}

func TestASweepSparesWhatWeNeverMade(t *testing.T) {
	dir := useNewDir(t)
	for _, name := range []string{
		"agent1/history", "agent20240101/history", "agent20240101/notes.txt", "notes.sock", "own-notes/history",
		"pages123456", "pages2/output-1.log",
	} {
		put(t, filepath.Join(dir, name))
	}
	Sweep()
	mustHold(t, dir, "agent1", "agent20240101", "notes.sock", "own-notes", "pages123456", "pages2")
}

func TestOnlyWhatWeUseLooksNew(t *testing.T) {
	dir := useNewDir(t)
	live := Owned{Name: "live"}
	if _, err := live.Path(); err != nil {
		t.Fatal(err)
	}
	defer live.Remove()
	old := time.Unix(1e9, 0)
	for name, ours := range map[string]bool{
		"scripts-0123456789ab/start.bash": true, "own-live/history": true, "live.sock": true,
		"scripts-old/start.bash": false, "own-notes/history": false, "notes.txt": false,
	} {
		file := filepath.Join(dir, name)
		put(t, file)
		if err := os.Chtimes(file, old, old); err != nil {
			t.Fatal(err)
		}
		markUsed()
		var stat unix.Stat_t
		err := unix.Stat(file, &stat)
		if looksNew := stat.Atim.Sec != old.Unix(); err != nil || looksNew != ours || stat.Mtim.Sec != old.Unix() {
			t.Errorf("%s was accessed at %v, and modified at %v: %v", name, stat.Atim, stat.Mtim, err)
		}
	}
}
