package privacy

import (
	"path/filepath"
	"strconv"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/rundir"
)

// A line can start another termlsp, as ` termlsp run LINE` does, which has to keep that line's privacy.
// While such a line runs, its terminal's owner keeps an empty marker file in a directory of its own.
// The file's name holds the process id of the terminal's shell, which is also the other process's session id.

// MarkerFile returns the name of the marker file for a command that runs in the shell with a process id, or ""
// if the command needs none.
func MarkerFile(command record.Command, shellPID int) string {
	switch {
	case command.Private():
		return "private-" + strconv.Itoa(shellPID)
	case command.Ignored:
		return "ignored-" + strconv.Itoa(shellPID)
	}
	return ""
}

// isStartedBy reports whether the line that started this process has the same marker file as a command.
func isStartedBy(command record.Command) bool {
	dir, err := rundir.Ensure()
	if err != nil {
		return false
	}
	// Glob fails only for a malformed pattern, and a marker's name has no special character.
	markers, _ := filepath.Glob(filepath.Join(dir, "*", MarkerFile(command, sessionID())))
	return len(markers) > 0
}

// RunsPrivately reports whether this process runs as part of a private line.
func RunsPrivately() bool { return isStartedBy(record.Command{Incognito: true}) }

// runsUnstored reports whether this process runs as part of a line that is kept off the disk.
func runsUnstored() bool { return RunsPrivately() || isStartedBy(record.Command{Ignored: true}) }
