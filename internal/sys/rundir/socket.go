package rundir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// SocketSuffix ends the name of a socket. Its process has an Owned directory whose Name is the rest.
const SocketSuffix = ".sock"

func socketOf(owned string) string {
	return filepath.Join(filepath.Dir(owned), strings.TrimPrefix(filepath.Base(owned), ownedPrefix)+SocketSuffix)
}

func ownerOf(socket string) string {
	return filepath.Join(filepath.Dir(socket), ownedPrefix+strings.TrimSuffix(filepath.Base(socket), SocketSuffix))
}

// RemoveIfStale removes a socket whose process has gone, given the error with which a call to it has failed.
//
// A refusal is no proof of that. macOS also refuses while a backlog is full, as that of a stopped editor may be. So
// the lock on the process's directory decides, and a refusal is enough only for a socket that has no such directory.
func RemoveIfStale(socket string, failure error) {
	info, err := os.Lstat(socket)
	if !errors.Is(failure, errRefused) || err != nil || info.Mode()&fs.ModeSocket == 0 {
		return
	}
	if owner := ownerOf(socket); isOwned(owner) {
		sweepOwned(owner)
	} else {
		os.Remove(socket)
	}
}
