// Package rundir gives each user a directory that nobody else can read or replace. It keeps the files
// of living processes there from the cleaners of /tmp, and removes those of dead ones.
package rundir

import (
	"fmt"
	"os"
	"path/filepath"
)

// Variable overrides the directory's place.
const Variable = "TERMLSP_RUNTIME_DIR"

// Ensure creates the directory if need be, checks it, and returns its path.
func Ensure() (string, error) {
	dir := os.Getenv(Variable)
	if dir == "" {
		dir = standard()
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err == nil {
		err = check(dir)
	}
	if err != nil {
		return "", fmt.Errorf("cannot use the runtime directory: %w; set %s to a private directory", err, Variable)
	}
	return dir, nil
}
