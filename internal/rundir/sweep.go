package rundir

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// SocketSuffix ends the name of a socket. Its process has an Owned directory whose Name is the rest.
const SocketSuffix = ".sock"

// Sweep removes what killed processes have left: their Owned directories, and the sockets that go with those.
func Sweep() {
	dir, err := Ensure()
	if err != nil {
		return
	}
	entries, _ := os.ReadDir(dir) // What was read is still of use.
	var unlocked []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if name, owned := strings.CutPrefix(entry.Name(), ownedPrefix); owned {
			ifAbandoned(path, func() {
				os.Remove(filepath.Join(dir, name+SocketSuffix))
				os.RemoveAll(path)
			})
		} else if isUnlockedScratch(entry.Name()) {
			unlocked = append(unlocked, path)
		}
	}
	if len(unlocked) > 0 && !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return mayOwnUnlocked(dir, e) }) {
		for _, path := range unlocked {
			os.RemoveAll(path)
		}
	}
}

// isUnlockedScratch recognises the directories of the first release, which have no lock to show their owner.
func isUnlockedScratch(name string) bool {
	kind := strings.TrimRight(name, "0123456789")
	return kind != name && (kind == "agent" || kind == "pages")
}

// mayOwnUnlocked reports whether an entry is the socket of a sidecar that takes no locks, and is still running.
func mayOwnUnlocked(dir string, entry os.DirEntry) bool {
	name, isSocket := strings.CutSuffix(entry.Name(), SocketSuffix)
	if !isSocket || strings.HasPrefix(name, "shell-") {
		return false
	}
	if _, err := os.Lstat(filepath.Join(dir, ownedPrefix+name)); err == nil {
		return false
	}
	conn, err := net.DialTimeout("unix", filepath.Join(dir, entry.Name()), time.Second)
	if err == nil {
		conn.Close()
	}
	return !errors.Is(err, syscall.ECONNREFUSED)
}
