// Package xdg names the directories in which termlsp keeps its files.
package xdg

import (
	"os"
	"path/filepath"
)

// ConfigFile is the user's settings file. It is empty when there is no home directory.
func ConfigFile() string {
	return under("XDG_CONFIG_HOME", ".config", "config.toml")
}

// StateDir holds logs and history. It is empty when there is no home directory.
func StateDir() string {
	return under("XDG_STATE_HOME", filepath.Join(".local", "state"), "")
}

func under(variable, fallback, name string) string {
	base := os.Getenv(variable)
	if !filepath.IsAbs(base) { // the specification says to ignore a relative value
		home, err := os.UserHomeDir()
		if err != nil {
			return ""
		}
		base = filepath.Join(home, fallback)
	}
	return filepath.Join(base, "termlsp", name)
}
