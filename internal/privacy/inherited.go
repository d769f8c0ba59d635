package privacy

import (
	"path/filepath"
	"strconv"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/rundir"
)

// A line can start another termlsp, as ` termlsp run LINE` does, which has to keep that line's privacy.
// While such a line runs, its terminal's owner keeps a sign in a directory of its own. The sign is named
// after the terminal's shell, which leads the session that the other process is in.

// Sign returns the name of the sign for a command that runs in a shell, or "" if it needs none.
func Sign(command record.Command, shell int) string {
	switch {
	case command.Private():
		return "private-" + strconv.Itoa(shell)
	case command.Ignored:
		return "ignored-" + strconv.Itoa(shell)
	}
	return ""
}

func isStartedBy(command record.Command) bool {
	dir, err := rundir.Ensure()
	if err != nil {
		return false
	}
	signs, _ := filepath.Glob(filepath.Join(dir, "*", Sign(command, session()))) // A sign's name is a sound pattern.
	return len(signs) > 0
}

// RunsPrivately reports whether this process runs as part of a private line.
func RunsPrivately() bool { return isStartedBy(record.Command{Incognito: true}) }

// runsUnstored reports whether this process runs as part of a line that is kept off the disk.
func runsUnstored() bool { return RunsPrivately() || isStartedBy(record.Command{Ignored: true}) }
