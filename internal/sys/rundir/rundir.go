// Package rundir gives each user a runtime directory, for sockets and scripts, that nobody else can read or replace.
//
// Start at [Ensure]. A process keeps its own files in an [Owned] directory. [Keep] protects the files of running
// processes from cleaners, which are programs such as systemd-tmpfiles that delete old files from /tmp.
// [Sweep] removes the files of processes that were killed.
package rundir

import (
	"fmt"
	"os"
	"path/filepath"
)

// Variable names the environment variable that moves the directory.
const Variable = "TERMLSP_RUNTIME_DIR"

// Ensure creates the directory if need be, checks it, and returns its path.
func Ensure() (string, error) {
	dir := os.Getenv(Variable)
	if dir == "" {
		dir = defaultDir()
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
