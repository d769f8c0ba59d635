package config

import (
	"path/filepath"
	"reflect"
	"slices"
	"sync"
)

const (
	clientSource = "client settings"
	maxProjects  = 256 // files remembered at once
)

// Store merges the layers of settings, and follows their files as they change.
// It is safe for concurrent use.
type Store struct {
	report func(Problem)

	mu       sync.Mutex
	user     *file   // nil when there is none
	hidden   []*file // see NewUserStore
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
		s.announce(next.problems)
	}
}

// For returns the settings in force in dir: the defaults, then the user's file,
// then the client's, then every .termlsp.toml at or above dir, outermost first.
// With "" there is no project. It reads a file again only if that may have changed.
func (s *Store) For(dir string) Settings {
	settings, problems := s.merge(findProjectFiles(dir))
	s.announce(problems)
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
	var faults layer
	faults.inheritFaults(user)
	settings.Run.Forbidden = user.forbidsRunning()
	for _, f := range s.hidden {
		problems = append(problems, f.refresh()...)
		hidden := f.current()
		hidden.restrict(&settings)
		faults.inheritFaults(hidden)
		settings.Run.Forbidden = settings.Run.Forbidden || hidden.forbidsRunning()
	}
	var client Settings
	s.client.apply(reflect.ValueOf(&client).Elem())
	settings.AI.yieldTo(client.AI)
	s.client.apply(root)
	faults.inheritFaults(s.client)
	for _, path := range projectPaths {
		f := s.projectAt(path)
		problems = append(problems, f.refresh()...)
		project := f.current()
		problems = append(problems, f.unreported(project.tighten(root)...)...)
		faults.inheritFaults(project)
		settings.Run.Forbidden = settings.Run.Forbidden || project.forbidsRunning()
	}
	settings.AI.blocker = faults.blocker
	settings.History.Enabled = settings.History.Enabled && !faults.noHistory
	if faults.noPolicy { // the rule that was lost may have been a deny rule
		settings.Policy.Confirm, settings.Policy.Allow = "low", nil
	}
	if faults.noBrowser {
		settings.Browser.askAlways()
	}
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

func (s *Store) announce(problems []Problem) {
	if s.report == nil {
		return
	}
	for _, problem := range problems {
		s.report(problem)
	}
}
