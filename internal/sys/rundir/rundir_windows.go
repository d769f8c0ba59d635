package rundir

import (
	"os"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// errRefused is the error of a call to a socket that nobody listens on. Windows never gives syscall.ECONNREFUSED.
const errRefused = windows.WSAECONNREFUSED

// defaultDir is below the user's profile, whose access list already keeps others out.
func defaultDir() string { return filepath.Join(os.Getenv("LOCALAPPDATA"), "termlsp", "run") }

func check(dir string) error {
	_, err := os.Stat(dir)
	return err
}

// tryLock and lock have nothing to do, since an open directory can be neither renamed nor removed.
func tryLock(*os.File) bool { return true }
func lock(*os.File)         {}

// ifAbandoned calls remove if no process has the directory open, which is when it can be renamed.
func ifAbandoned(path string, remove func()) {
	aside := path + "-abandoned"
	if os.Rename(path, aside) == nil {
		remove()
		os.RemoveAll(aside)
	}
}
