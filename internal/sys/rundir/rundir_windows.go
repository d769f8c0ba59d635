package rundir

import (
	"os"
	"path/filepath"
)

// standard is below the user's profile, whose access list already keeps others out.
func standard() string { return filepath.Join(os.Getenv("LOCALAPPDATA"), "termlsp", "run") }

func check(dir string) error {
	_, err := os.Stat(dir)
	return err
}

// A directory that is open is held already: it can be neither renamed nor removed.
func tryHold(*os.File) bool { return true }
func hold(*os.File)         {}

// ifAbandoned calls remove if no process has the directory open, which is when it can be renamed.
func ifAbandoned(path string, remove func()) {
	aside := path + "-abandoned"
	if os.Rename(path, aside) == nil {
		remove()
		os.RemoveAll(aside)
	}
}
