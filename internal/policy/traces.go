package policy

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// traces are what an agent's line does that decides whose a later command's targets are.
type traces struct {
	written map[string]bool   // the files that it may write
	made    map[string]bool   // the files and directories that do not exist, and that it may make
	moves   []string          // where it moves what is not the agent's own, or unknown
	values  map[string]string // for each variable that it sets: ownJob, ownTemp, or else unknown

	mktemp bool // It runs mktemp.
	hazards
}

// hazards make the commands that follow less safe than the disk shows.
type hazards struct {
	moved     int  // the length of moves
	linked    bool // It makes a link, which changes where a path leads.
	movedHead bool // It may change which commit HEAD is, or push that.
}

func newTraces() traces {
	return traces{written: map[string]bool{}, made: map[string]bool{}, values: map[string]string{}}
}

// traceWrite notes that the line may write a path. With onlyTemporary, the path is only an argument of some program.
func (j *judge) traceWrite(word string, onlyTemporary bool) {
	if !j.isByAgent() || word == "" || isPattern(word) {
		return
	}
	for _, name := range j.absolute(word) {
		if !known(name) {
			continue
		}
		name = j.resolve(name)
		if onlyTemporary && !j.isTemporary(name) {
			continue
		}
		j.traces.written[name] = true
		for ; !j.lstat(name).exists && name != path.Dir(name) && j.steps < maxSteps; name = path.Dir(name) {
			j.steps++
			j.traces.made[name] = true
		}
	}
}

// traceMove notes where a source goes, since removing that place would now lose it.
func (j *judge) traceMove(source, target string) {
	if j.agent == nil {
		return
	}
	holdsMoved := func(name string) bool { return j.holdsMoved(name, j.traces.moves) }
	if paths := j.pathsOf(source); paths != nil && !slices.ContainsFunc(paths, holdsMoved) && j.areDisposable(paths) {
		return
	}
	for _, name := range j.absolute(target) {
		places := []string{unknown}
		if known(name) && !isPattern(target) {
			places = j.placesIn(j.resolve(name), source)
		}
		j.traces.moves = union(j.traces.moves, places, maxValues)
	}
	j.traces.moved = len(j.traces.moves)
}

// placesIn lists the paths that a source has once it is moved to a target.
func (j *judge) placesIn(target, source string) (places []string) {
	if !j.lstat(target).isDir || !known(source) || strings.Contains(source, foundBelow) {
		return []string{target}
	}
	for _, name := range j.absolute(source) {
		for _, match := range expandPattern(name, isPattern(source)) {
			if isPattern(path.Base(match)) {
				return []string{target}
			}
			places = append(places, path.Join(target, path.Base(match)))
		}
	}
	j.steps += len(places)
	return places
}

// traceValue notes whether a variable is given what is the agent's own.
func (j *judge) traceValue(name string, values []string) {
	value := unknown
	if len(values) == 1 && oneOf(values[0], ownJob+" "+ownTemp) && j.isByAgent() && j.agent.OwnsTerminal {
		value = values[0]
	}
	mergeValue(j.traces.values, name, value)
}

// mergeValue gives a variable a value, or unknown if it has had another.
func mergeValue(values map[string]string, name, value string) {
	if earlier, wasSet := values[name]; wasSet && earlier != value {
		value = unknown
	}
	values[name] = value
}

// holdsMoved reports whether a path may hold what this line's moves, or an earlier line's, have put there.
func (j *judge) holdsMoved(name string, moves []string) bool {
	return slices.ContainsFunc(slices.Concat(moves, j.memory.moves), func(target string) bool {
		// What mktemp has made goes by two names: its own, and the stand-in.
		bothTemporary := j.isTemporary(name) && j.isTemporary(target)
		mayBeSame := bothTemporary && (name == ownTemp || strings.Contains(target, path.Base(ownTemp)))
		return target == unknown || mayBeSame || within(target, name) || within(name, target)
	})
}

// isOwnFile reports whether a path is scratch that the agent has made: in a temporary directory, or by this very
// line in the project.
func (j *judge) isOwnFile(name string) bool {
	if name == ownTemp {
		return true
	}
	if !j.isTemporary(name) {
		return j.traces.made[name] && j.projectTop(name) != ""
	}
	for ; j.isTemporary(name); name = path.Dir(name) {
		if j.traces.made[name] || j.memory.made[name] {
			return true
		}
	}
	return false
}

// temporaryDirs lists the directories in which programs put their temporary files.
func temporaryDirs() []string { return []string{filepath.ToSlash(os.TempDir()), "/tmp", "/var/tmp"} }

// isTemporary reports whether a resolved path lies in a temporary directory. A project or a home may lie there too,
// and its files are not temporary.
func (j *judge) isTemporary(name string) bool {
	return name == ownTemp || slices.ContainsFunc(temporaryDirs(), func(dir string) bool {
		dir = j.resolve(dir)
		isIn := func(kept string) bool { return kept != "" && within(kept, dir) && within(name, kept) }
		return name != dir && within(name, dir) && !isIn(j.realHome) && !isIn(j.workspace)
	})
}
