//go:build unix

package rundir

import (
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

func useNewDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "tl") // t.TempDir is too long for a socket's path.
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(dir) })
	t.Setenv(Variable, dir)
	return dir
}

func put(t *testing.T, path string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
}

func mustHold(t *testing.T, dir string, want ...string) {
	t.Helper()
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, want) {
		t.Errorf("the directory holds %q, want %q", names, want)
	}
}

func TestASweepSparesTheLiving(t *testing.T) {
	dir := useNewDir(t)
	live := Owned{Name: "live"}
	if _, err := live.Path(); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"live.sock", "own-dead/history", "dead.sock", "scripts-1/start.bash"} {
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
	put(t, filepath.Join(dir, "agent123", "history"))
	put(t, filepath.Join(dir, "pages456", "output-1.txt"))
	Sweep()
	mustHold(t, dir, "agent-old.sock", "agent123", "pages456")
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

func TestWhatIsInUseLooksNew(t *testing.T) {
	file := filepath.Join(useNewDir(t), "scripts-1", "start.bash")
	put(t, file)
	old := time.Unix(1e9, 0)
	if err := os.Chtimes(file, old, old); err != nil {
		t.Fatal(err)
	}
	markUsed()
	var stat unix.Stat_t
	if err := unix.Stat(file, &stat); err != nil || stat.Atim.Sec == old.Unix() || stat.Mtim.Sec != old.Unix() {
		t.Errorf("accessed at %v, and modified at %v: %v", stat.Atim, stat.Mtim, err)
	}
}
