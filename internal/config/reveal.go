package config

import (
	"path/filepath"
	"slices"

	"github.com/termlsp/termlsp/internal/sys/xdg"
)

// Reveal takes the XDG_CONFIG_HOME that a shell's start-up files have set after they started termlsp.
// The settings there restrict from now on, like any that the environment has hidden.
func (s *Store) Reveal(configHome string) {
	if !filepath.IsAbs(configHome) {
		return
	}
	path := xdg.ConfigFileIn(configHome)
	s.mu.Lock()
	isKnown := s.user != nil && s.user.path == path || slices.ContainsFunc(s.hidden, func(f *file) bool { return f.path == path })
	if !isKnown {
		s.hidden = append(s.hidden, &file{path: path})
	}
	s.mu.Unlock()
	if !isKnown {
		xdg.NoteConfigFile(path)
	}
}
