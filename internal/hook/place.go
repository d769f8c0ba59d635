package hook

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
)

// Claude Code tells only where its shell is after a command. After `cd web && npm test` that is web if the cd was
// carried over. It is where the line began if not, as in a subagent. So both readings are tried against the disk.

// route is where a line's programs run if it begins in some directory.
type route struct {
	start, end string
	dirs       []string
}

// unnamed stands for a directory whose name cannot be known, such as the one that `cd ..` has left.
const unnamed = "\x00"

// place sets the directories of a command whose Cwd is where Claude Code's shell is now. If the readings disagree,
// it takes the first, and the command is Unsure.
func place(command *record.Command, wasReset bool) {
	now := command.Cwd
	stayed := routeFrom(now, *command)
	var possible []route
	if stayed.exists() && (isDir(stayed.end) || !command.Succeeded()) { // A failure may have come before its cd.
		possible = append(possible, stayed)
	}
	for _, start := range otherStarts(now) {
		if r := routeFrom(start, *command); wasReset || r.end == now && r.exists() {
			possible = append(possible, r)
		}
	}
	if len(possible) == 0 {
		command.Unsure = true
		return
	}
	best := possible[0]
	differs := func(other route) bool { return !slices.Equal(other.dirs, best.dirs) }
	command.Unsure = command.Unsure || slices.ContainsFunc(possible, differs)
	switch {
	case !strings.Contains(best.start, unnamed):
		command.Cwd = best.start
	case !slices.Equal(best.dirs, stayed.dirs):
		command.Unsure = true
	}
	if isDir(best.end) {
		command.EndCwd = best.end
	}
}

// otherStarts lists the places from which a cd may have led to a directory: above it, and below it.
func otherStarts(dir string) (starts []string) {
	const maxDepth = 4
	for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		starts = append(starts, filepath.Dir(above))
	}
	for range maxDepth {
		dir = filepath.Join(dir, unnamed)
		starts = append(starts, dir)
	}
	return starts
}

func routeFrom(start string, command record.Command) route {
	command.Cwd = start
	command.Line += "\n:" // This step runs where the line has left the shell.
	r := route{start: start, end: start}
	for _, step := range cmdline.Steps(command) {
		r.end = step.Dir
		if step.Program() != ":" {
			r.dirs = append(r.dirs, step.Dir)
		}
	}
	return r
}

// exists reports whether the line's programs can have run there.
func (r route) exists() bool {
	isMissing := func(dir string) bool { return !isDir(dir) && !strings.HasSuffix(dir, unnamed) }
	return !slices.ContainsFunc(r.dirs, isMissing)
}
