package config

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/termlsp/termlsp/internal/sys/xdg"
)

// A hidden file is a settings file that is probably the user's, but to which this process's environment does not
// lead. That happens when an MCP client drops XDG_CONFIG_HOME, for example. The privacy settings in such a file
// must still hold. But anybody may have set the variable, so a hidden file can only make the settings stricter.

// NewUserStore returns a store over the user's own file and any hidden ones. report is as for [NewStore].
func NewUserStore(report func(Problem)) *Store {
	xdg.NoteConfigFile(xdg.ConfigFile())
	s := NewStore(xdg.ConfigFile(), report)
	for _, path := range xdg.HiddenConfigFiles() {
		s.hidden = append(s.hidden, &file{path: path})
	}
	return s
}

// Reveal adds the file below configHome to the hidden ones. It is for an XDG_CONFIG_HOME that a shell's
// start-up files set after they had started termlsp.
func (s *Store) Reveal(configHome string) {
	if !filepath.IsAbs(configHome) {
		return
	}
	path := xdg.ConfigFileIn(configHome)
	hasPath := func(f *file) bool { return f != nil && f.path == path }
	s.mu.Lock()
	isKnown := hasPath(s.user) || slices.ContainsFunc(s.hidden, hasPath)
	if !isKnown {
		s.hidden = append(s.hidden, &file{path: path})
	}
	s.mu.Unlock()
	if !isKnown {
		xdg.NoteConfigFile(path)
	}
}

// HiddenFiles lists the hidden files that exist.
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

// restrict applies the values of a hidden file that are stricter than the settings, and ignores the rest.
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
			a.key.set(root, a.value) // Here the larger value is the safer, since the smaller would delete commands.
		}
	}
}
