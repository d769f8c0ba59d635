package config

import (
	"path/filepath"
	"reflect"
	"slices"
	"sync"
)

const (
	clientSource = "client settings"
	// maxProjects is how many project files are cached. Few users reach it, so a full cache is simply emptied.
	maxProjects = 256
)

// Store merges the layers of settings, and follows their files as they change.
// It is safe for concurrent use.
type Store struct {
	report func(Problem)

	mu       sync.Mutex
	user     *file   // nil when there is none
	hidden   []*file // explained in hidden.go
	client   layer
	projects map[string]*file
}

// NewStore returns a store over the user's file, which may be "" or missing, and
// is first read by [Store.For]. report, if not nil, gets each problem once for each
// version of its source, on the goroutine that found it and with no lock held.
func NewStore(userFile string, report func(Problem)) *Store {
	s := &Store{report: report, projects: map[string]*file{}}
	if userFile != "" {
		s.user = &file{path: userFile}
	}
	return s
}

// SetClient replaces the client's layer with decoded JSON. Keys may be nested
// or dotted; null and "" mean unset.
func (s *Store) SetClient(settings map[string]any) {
	next := settingsKeys().decode(document{source: clientSource, tree: settings})
	s.mu.Lock()
	previous := s.client
	s.client = next
	s.mu.Unlock()
	// Editors send all their settings again whenever any of them changes.
	if !slices.Equal(previous.problems, next.problems) {
		s.reportAll(next.problems)
	}
}

// For returns the settings in force in dir: the defaults, then the user's file,
// then the client's, then every .termlsp.toml at or above dir, outermost first.
// With "" there is no project.
//
// Every call goes to the disk, so do not make one where a slow file system must not hold things up. It makes about
// two lstat calls for each element of dir, and a stat for each settings file. It reads a file only if that may
// have changed.
func (s *Store) For(dir string) Settings {
	settings, problems := s.merge(findProjectFiles(dir))
	s.reportAll(problems)
	return settings
}

func (s *Store) merge(projectPaths []string) (settings Settings, problems []Problem) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.user != nil {
		problems = s.user.refresh()
	}
	user := s.user.current()

	root := reflect.ValueOf(&settings).Elem()
	settingsKeys().defaults(root)
	user.apply(root)
	layers := []layer{user}
	for _, f := range s.hidden {
		problems = append(problems, f.refresh()...)
		hidden := f.current()
		hidden.restrict(&settings)
		layers = append(layers, hidden)
	}

	var client Settings
	s.client.apply(reflect.ValueOf(&client).Elem())
	settings.AI.prepareForClient(client.AI)
	s.client.apply(root)
	layers = append(layers, s.client)

	for _, path := range projectPaths {
		f := s.projectAt(path)
		problems = append(problems, f.refresh()...)
		project := f.current()
		refused := project.tighten(root)
		problems = append(problems, f.unreported(refused...)...)
		layers = append(layers, project)
	}

	var all faults
	for _, l := range layers {
		all.add(l.faults)
		if l.source != clientSource && l.forbidsRunning() {
			settings.Run.Forbidden = true
		}
	}
	all.failClosed(&settings)
	return settings, problems
}

func (s *Store) projectAt(path string) *file {
	if s.projects[path] == nil {
		if len(s.projects) >= maxProjects {
			clear(s.projects)
		}
		s.projects[path] = &file{path: path, projectDir: filepath.Dir(path)}
	}
	return s.projects[path]
}

func (s *Store) reportAll(problems []Problem) {
	if s.report == nil {
		return
	}
	for _, problem := range problems {
		s.report(problem)
	}
}
