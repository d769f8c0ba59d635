package config

import (
	"os"
	"reflect"
	"slices"

	"github.com/termlsp/termlsp/internal/sys/xdg"
)

// NewUserStore returns a store over the user's own file. If the environment does not say where that is,
// the files that it may be hiding restrict the settings too. report is as for [NewStore].
func NewUserStore(report func(Problem)) *Store {
	xdg.NoteConfigFile(xdg.ConfigFile())
	s := NewStore(xdg.ConfigFile(), report)
	for _, path := range xdg.HiddenConfigFiles() {
		s.hidden = append(s.hidden, &file{path: path})
	}
	return s
}

// HiddenFiles lists the files that restrict the settings although the environment does not name them.
func (s *Store) HiddenFiles() (paths []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, f := range s.hidden {
		if _, err := os.Stat(f.path); err == nil {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// restrict stores what is stricter in a file that is probably the user's, and ignores the rest of it.
func (l *layer) restrict(settings *Settings) {
	root := reflect.ValueOf(settings).Elem()
	for _, a := range l.values {
		switch {
		case a.key.project == projectAdds, a.key.project == projectLowers && !a.key.loosens(root, a.value):
			a.key.set(root, a.value)
		case a.key.name == "browser.origins":
			var theirs Settings
			a.key.set(reflect.ValueOf(&theirs).Elem(), a.value)
			settings.Browser.Origins = slices.DeleteFunc(settings.Browser.Origins, func(origin string) bool {
				return !slices.Contains(theirs.Browser.Origins, origin)
			})
		case a.key.name == "ai.provider", a.key.name == "ai.baseUrl":
			settings.AI.chosenIn = l.source
		case a.key.name == "history.maxBytes" && a.key.loosens(root, a.value):
			a.key.set(root, a.value) // Here the larger is the safer, since the smaller would delete commands.
		}
	}
}
