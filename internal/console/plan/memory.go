package plan

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/sys/files"
)

const (
	memoryName = "memory"
	maxLessons = 1000
)

// lesson is a repair or a selector that has worked.
type lesson struct {
	Project  string `json:"project"`
	Origin   string `json:"origin,omitzero"`
	Selector string `json:"selector,omitzero"` // with its verb
	Failed   Action `json:"failed,omitzero"`
	Repair   Action `json:"repair,omitzero"`
}

type memory struct {
	Version int      `json:"version"`
	Lessons []lesson `json:"lessons"` // the newest last
}

func (s Store) readMemory() (m memory, err error) {
	data, err := os.ReadFile(s.path(memoryName))
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	} else if err == nil {
		err = decode(s.path(memoryName), data, &m)
	}
	return m, err
}

// recall lists a project's lessons, the newest first.
func (s Store) recall(project string) []lesson {
	m, err := s.readMemory()
	if err != nil {
		slog.Warn("cannot read what plans have learnt", "error", err)
	}
	slices.Reverse(m.Lessons)
	return slices.DeleteFunc(m.Lessons, func(l lesson) bool { return l.Project != project })
}

// revise drops some lessons and adds others. A file that cannot be read is left as it is.
func (s Store) revise(drop, add []lesson) {
	if len(drop)+len(add) == 0 {
		return
	}
	lock := flock.New(filepath.Join(string(s), memoryName+".lock"))
	defer lock.Close()
	err := lock.Lock()
	var m memory
	if err == nil {
		m, err = s.readMemory()
	}
	if err == nil {
		m.Lessons = slices.DeleteFunc(m.Lessons, func(l lesson) bool { return slices.Contains(drop, l) || slices.Contains(add, l) })
		m.Lessons = append(m.Lessons, add...)
		m = memory{formatVersion, m.Lessons[max(0, len(m.Lessons)-maxLessons):]}
		err = files.Write(s.path(memoryName), []byte(value.Indented(m)+"\n"), 0o600)
	}
	if err != nil {
		slog.Warn("cannot keep what a plan has learnt", "error", err)
	}
}
