package policy

import (
	"maps"
	"slices"
)

// scope is the shell's state as far as the line shows it. Where the line may have taken either of
// two ways, it holds the outcomes of both. Its slices and its map are replaced, never changed.
type scope struct {
	dirs []string            // where the shell may be
	vars map[string][]string // the values that each variable may have
}

// Past these bounds a value counts as unknown.
const (
	maxValues       = 64
	maxCombinations = 4 * maxValues // of the parts of one word
	maxVariables    = 64
	maxDirs         = 8
)

// set gives a variable its possible values.
func (s *scope) set(name string, values []string) {
	if _, tracked := s.vars[name]; !tracked && len(s.vars) >= maxVariables {
		return
	}
	vars := make(map[string][]string, len(s.vars)+1)
	maps.Copy(vars, s.vars)
	vars[name] = union(nil, values, maxValues)
	s.vars = vars
}

func (s *scope) equal(other scope) bool {
	return slices.Equal(s.dirs, other.dirs) && maps.EqualFunc(s.vars, other.vars, slices.Equal)
}

// merge adds the outcomes of another way through the line.
func (s *scope) merge(other scope) {
	if s.equal(other) {
		return
	}
	s.dirs = union(s.dirs, other.dirs, maxDirs)
	vars := map[string][]string{}
	for _, side := range []scope{*s, other} {
		for name := range side.vars {
			vars[name] = union(s.values(name), other.values(name), maxValues)
		}
	}
	s.vars = vars
}

func (s *scope) values(name string) []string {
	if values, ok := s.vars[name]; ok {
		return values
	}
	return []string{unknown}
}

// union returns a with the values of b that it lacks. Past the limit, unknown stands for the others.
func union(a, b []string, limit int) []string {
	all := slices.Clip(a)
	for _, value := range b {
		switch {
		case slices.Contains(all, value):
		case len(all) < limit:
			all = append(all, value)
		case !slices.Contains(all, unknown):
			return append(all, unknown)
		}
	}
	return all
}

// optionally judges what may or may not run.
func (j *judge) optionally(walk func()) {
	before := j.scope
	walk()
	j.merge(before)
}

// inSubshell judges what runs in a process of its own.
func (j *judge) inSubshell(walk func()) {
	before := j.scope
	stayed := j.dirsIfCdFails
	walk()
	j.scope = before
	j.dirsIfCdFails = stayed
}

// repeatedly judges a loop's body, again if the first round changed what the second starts from.
func (j *judge) repeatedly(walk func()) {
	before := j.scope
	hazards := j.traces.hazards
	j.optionally(walk)
	if !j.equal(before) || j.traces.hazards != hazards {
		j.optionally(walk)
	}
}
