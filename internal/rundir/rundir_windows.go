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
