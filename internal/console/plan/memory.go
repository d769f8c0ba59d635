package plan

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"slices"

	"github.com/gofrs/flock"

	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/sys/files"
)

const (
	// memoryName takes the place of a plan's id in the names of the memory's files.
	memoryName = "memory"
	// maxLessons keeps the file small, since it is read and written whole. The oldest go first.
	maxLessons = 1000
)

// memory is the file in which plans keep what has worked, for later plans to use.
type memory struct {
	Version int      `json:"version"`
	Lessons []lesson `json:"lessons"` // oldest first
}

// lesson is either a selector that matched at an origin, or a repair that worked for a failed action.
type lesson struct {
	Project  string `json:"project"`
	Origin   string `json:"origin,omitzero"`
	Selector string `json:"selector,omitzero"` // with its verb, as in: click "#buy"
	Failed   Action `json:"failed,omitzero"`
	Repair   Action `json:"repair,omitzero"`
}

func (s Store) readMemory() (m memory, err error) {
	data, err := os.ReadFile(s.path(memoryName))
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	}
	if err == nil {
		err = decode(s.path(memoryName), data, &m)
	}
	return m, err
}

// lessons lists a project's lessons, the newest first.
func (s Store) lessons(project string) []lesson {
	m, err := s.readMemory()
	if err != nil {
		slog.Warn("cannot read what plans have learnt", "error", err)
	}
	slices.Reverse(m.Lessons)
	return slices.DeleteFunc(m.Lessons, func(l lesson) bool { return l.Project != project })
}

// updateLessons drops some lessons and adds others. A failure is only logged, since plans work
// without the memory.
func (s Store) updateLessons(drop, add []lesson) {
	if len(drop)+len(add) == 0 {
		return
	}
	if err := s.rewriteMemory(drop, add); err != nil {
		slog.Warn("cannot keep what a plan has learnt", "error", err)
	}
}

// rewriteMemory leaves a file that it cannot read as it is, since a later termlsp may have written it.
func (s Store) rewriteMemory(drop, add []lesson) error {
	lock := flock.New(s.lockPath(memoryName))
	defer lock.Close()
	if err := lock.Lock(); err != nil {
		return err
	}
	m, err := s.readMemory()
	if err != nil {
		return err
	}
	isReplaced := func(l lesson) bool { return slices.Contains(drop, l) || slices.Contains(add, l) }
	lessons := append(slices.DeleteFunc(m.Lessons, isReplaced), add...)
	m = memory{Version: formatVersion, Lessons: lessons[max(0, len(lessons)-maxLessons):]}
	return files.Write(s.path(memoryName), []byte(value.Indented(m)+"\n"), 0o600)
}

// mayRememberAll reports whether some actions may be stored, and names their project. They may not if
// the settings keep one off the disk, or if one holds a secret.
func (r *run) mayRememberAll(state *State, actions ...Action) (project string, ok bool) {
	redact := r.Executor.Redactor()
	for _, action := range actions {
		project, ok = r.Executor.MayRemember(action, state.Dir)
		if !ok || redact(action.Text()) != action.Text() {
			return "", false
		}
	}
	return project, true
}

// rememberRepair stores a repair that has worked, and forgets one that has not.
func (r *run) rememberRepair(state *State, failed, repair Action, worked bool) {
	project, ok := r.mayRememberAll(state, failed, repair)
	if !ok {
		return
	}
	lessons := []lesson{{Project: project, Failed: failed, Repair: repair}}
	if worked {
		r.Store.updateLessons(nil, lessons)
	} else {
		r.Store.updateLessons(lessons, nil)
	}
}

// rememberSelectors stores the selectors that have matched, and forgets those that have not.
func (r *run) rememberSelectors(state *State, action Action, selectors []Selector) {
	var drop, add []lesson
	for _, selector := range selectors {
		project, ok := r.mayRememberAll(state, action, Action{Console: selector.Text})
		if !ok {
			continue
		}
		l := lesson{Project: project, Origin: selector.Origin, Selector: selector.Text}
		if !selector.Matched {
			drop = append(drop, l)
		} else if !slices.Contains(add, l) {
			add = append(add, l)
		}
	}
	r.Store.updateLessons(drop, add)
}
