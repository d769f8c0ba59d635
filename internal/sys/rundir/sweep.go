package rundir

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// SocketSuffix ends the name of a socket. Its process has an Owned directory whose Name is the rest.
const SocketSuffix = ".sock"

// Sweep removes what killed processes have left: their Owned directories, and the sockets that go with those.
// The user may have chosen a directory that holds other things too, so a name alone is never enough.
func Sweep() {
	dir, err := Ensure()
	if err != nil {
		return
	}
	entries, _ := os.ReadDir(dir) // What was read is still of use.
	var unlocked []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if isOwned(path) {
			ifAbandoned(path, func() {
				os.Remove(socketOf(path))
				removeOwned(path)
			})
		} else if isUnlockedScratch(path) {
			unlocked = append(unlocked, path)
		}
	}
	if len(unlocked) > 0 && !slices.ContainsFunc(entries, func(e os.DirEntry) bool { return mayOwnUnlocked(dir, e) }) {
		for _, path := range unlocked {
			os.RemoveAll(path)
		}
	}
}

func socketOf(owned string) string {
	return filepath.Join(filepath.Dir(owned), strings.TrimPrefix(filepath.Base(owned), ownedPrefix)+SocketSuffix)
}

// These are all the names that the first release gave to its directories, and to the files in them.
var (
	unlockedDir  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:agent|pages)\d{6,10}$`) })
	unlockedFile = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:history|[a-z2-7]{10}(?:\.names|\.ps1)?|output-\d+\.log|explanation-\d+\.md)$`)
	})
)

// isUnlockedScratch recognises the directories of the first release, which have neither a marker nor a lock.
func isUnlockedScratch(path string) bool {
	name := filepath.Base(path)
	if !strings.HasPrefix(name, "agent") && !strings.HasPrefix(name, "pages") { // No pattern is compiled then.
		return false
	}
	if info, err := os.Lstat(path); err != nil || !info.IsDir() || !unlockedDir().MatchString(name) {
		return false
	}
	files, err := os.ReadDir(path)
	return err == nil && !slices.ContainsFunc(files, func(file os.DirEntry) bool {
		return !file.Type().IsRegular() || !unlockedFile().MatchString(file.Name())
	})
}

// mayOwnUnlocked reports whether an entry is the socket of a sidecar that takes no locks, and is still running.
func mayOwnUnlocked(dir string, entry os.DirEntry) bool {
	name, isSocket := strings.CutSuffix(entry.Name(), SocketSuffix)
	if !isSocket || !strings.HasPrefix(name, "editor-") && !strings.HasPrefix(name, "agent-") {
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
