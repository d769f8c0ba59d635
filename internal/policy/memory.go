package policy

import (
	"maps"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Memory is what one agent's lines have made, which its later lines may remove or end unasked. The zero value is
// ready, and it is safe for concurrent use.
type Memory struct {
	mu sync.Mutex
	// made has the temporary files by their paths. One is nil while the line that may make it still runs.
	made map[string]os.FileInfo
	// values has ownJob or ownTemp for a variable that has never been given anything else, and otherwise unknown. So
	// it holds in whichever terminal a line runs, and however far an earlier line has got.
	values map[string]string
	moves  []string
}

// recollection is a [Memory] at one moment.
type recollection struct {
	made   map[string]bool
	values map[string]string
	moves  []string
}

// maxRemembered bounds the files of a memory. Further ones need a yes.
const maxRemembered = 4096

// recall returns what still holds, and forgets the files that are gone or have been replaced.
func (m *Memory) recall() (r recollection) {
	if m == nil {
		return r
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	r.made = map[string]bool{}
	for name, made := range m.made {
		if now, err := os.Lstat(name); made == nil || err == nil && isSameFile(made, now) {
			r.made[name] = true
		} else {
			delete(m.made, name)
		}
	}
	r.values = maps.Clone(m.values)
	r.moves = slices.Clone(m.moves)
	return r
}

// isSameFile reports whether a file is the one that was seen earlier. A new one may get the number of one that is gone.
func isSameFile(earlier, now os.FileInfo) bool {
	return os.SameFile(earlier, now) && earlier.Mode().Type() == now.Mode().Type()
}

// Begin notes that a line is about to run. The caller must call end with the line's output, once it is over.
func (m *Memory) Begin(verdict Verdict) (end func(output string)) {
	j := verdict.judge
	var listed map[string]bool
	if j.traces.mktemp {
		listed = temporaryEntries()
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.made == nil {
		m.made = map[string]os.FileInfo{}
		m.values = map[string]string{}
	}
	m.noteValues(j)
	claimed := m.claim(j)
	m.moves = append(m.moves, j.traces.moves...)
	return func(output string) {
		if listed != nil {
			for name := range temporaryEntries() {
				if !listed[name] && strings.Contains(output, "/"+path.Base(name)) {
					claimed = append(claimed, name)
				}
			}
		}
		m.settle(claimed, j.traces.moves)
	}
}

// noteValues notes the variables that a line sets. The caller holds mu.
func (m *Memory) noteValues(j *judge) {
	for name, value := range j.traces.values {
		mergeValue(m.values, name, value)
	}
	setsUnseen := false
	for f := range j.findings {
		setsUnseen = setsUnseen || f.rule == opaque || f.rule == redefines
	}
	// What has been moved into a directory of mktemp's cannot be followed, as its name is not known.
	fillsTemp := slices.ContainsFunc(j.traces.moves, func(target string) bool {
		return target == unknown || j.isTemporary(target)
	})
	for name, value := range m.values {
		if setsUnseen || value == ownTemp && fillsTemp || os.Getenv(name) != "" {
			m.values[name] = unknown
		}
	}
}

// claim lists the temporary paths that a line may make, or may replace if they are the agent's already. The caller
// holds mu.
func (m *Memory) claim(j *judge) (claimed []string) {
	for name := range j.traces.written {
		if m.made[name] != nil {
			claimed = append(claimed, name)
		}
	}
	for name := range j.traces.made {
		_, err := os.Lstat(name) // A question may have taken minutes since the line was judged.
		if os.IsNotExist(err) && j.isTemporary(name) && !j.isOwnFile(path.Dir(name)) && len(m.made) < maxRemembered {
			claimed = append(claimed, name)
		}
	}
	for _, name := range claimed {
		m.made[name] = nil
	}
	return claimed
}

// settle keeps those of a line's claims that it has made, and the moves whose targets exist.
func (m *Memory) settle(claimed, moves []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, name := range claimed {
		delete(m.made, name)
		if info, err := os.Lstat(name); err == nil && len(m.made) < maxRemembered {
			m.made[name] = info
		}
	}
	isUnnamed := func(target string) bool { return target == unknown || strings.Contains(target, path.Base(ownTemp)) }
	if slices.ContainsFunc(moves, isUnnamed) {
		clear(m.made) // Something may have gone into any of them.
	}
	m.moves = slices.DeleteFunc(union(m.moves, moves, math.MaxInt), func(target string) bool {
		_, err := os.Lstat(target)
		return err != nil
	})
}

// temporaryEntries lists what lies directly in the temporary directories.
func temporaryEntries() map[string]bool {
	names := map[string]bool{}
	for _, dir := range temporaryDirs() {
		dir, err := filepath.EvalSymlinks(dir)
		if err != nil {
			continue
		}
		entries, _ := os.ReadDir(dir) // What cannot be listed is nobody's.
		for _, entry := range entries {
			names[path.Join(filepath.ToSlash(dir), entry.Name())] = true
		}
	}
	return names
}
