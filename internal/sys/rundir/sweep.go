package rundir

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// Sweep removes what killed processes have left: their Owned directories, and the sockets that go with those.
// The user may have chosen a directory that holds other things too, so a name alone is never enough.
func Sweep() {
	dir, err := Ensure()
	if err != nil {
		return
	}
	entries, _ := os.ReadDir(dir) // What was read is still of use.
	var legacy []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if isOwned(path) {
			sweepOwned(path)
		} else if isLegacyDir(path) {
			legacy = append(legacy, path)
		}
	}
	mayOwnLegacy := func(entry os.DirEntry) bool { return isLiveLegacySocket(dir, entry) }
	if len(legacy) > 0 && !slices.ContainsFunc(entries, mayOwnLegacy) {
		for _, path := range legacy {
			os.RemoveAll(path)
		}
	}
}

// sweepOwned removes an Owned directory and its socket, if their process has gone.
func sweepOwned(path string) {
	ifAbandoned(path, func() {
		os.Remove(socketOf(path))
		removeOwned(path)
	})
}

// A legacy directory is one that the first release makes, with neither a marker nor a lock. These patterns match
// every name that it gives to such a directory, and to the files in one.
var (
	legacyDirName  = lazy.Regexp(`^(?:agent|pages)\d{6,10}$`)
	legacyFileName = lazy.Regexp(`^(?:history|[a-z2-7]{10}(?:\.names|\.ps1)?|output-\d+\.log|explanation-\d+\.md)$`)
)

// isLegacyDir reports whether a directory and all the files in it have the names of a legacy directory's.
func isLegacyDir(path string) bool {
	name := filepath.Base(path)
	if !strings.HasPrefix(name, "agent") && !strings.HasPrefix(name, "pages") { // This saves compiling a pattern.
		return false
	}
	if info, err := os.Lstat(path); err != nil || !info.IsDir() || !legacyDirName().MatchString(name) {
		return false
	}
	files, err := os.ReadDir(path)
	return err == nil && !slices.ContainsFunc(files, func(file os.DirEntry) bool {
		return !file.Type().IsRegular() || !legacyFileName().MatchString(file.Name())
	})
}

// isLiveLegacySocket reports whether an entry is the socket of a process that takes no locks and may still be
// running. Any of the legacy directories could belong to that process.
func isLiveLegacySocket(dir string, entry os.DirEntry) bool {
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
	return !errors.Is(err, errRefused)
}
