// Package xdg names the directories in which termlsp keeps its settings, history and logs. Start at [ConfigFile] and
// [StateDir]. hidden.go finds them for a process that was not given the user's XDG variables.
package xdg

import (
	"cmp"
	"os"
	"path/filepath"
)

const (
	configVariable = "XDG_CONFIG_HOME"
	stateVariable  = "XDG_STATE_HOME"
)

// ConfigFile is the user's settings file. It is empty when there is no home directory.
func ConfigFile() string { return ConfigFileIn(ConfigHome()) }

// ConfigHome is the directory of all programs' settings. It is empty when there is no home directory.
func ConfigHome() string { return cmp.Or(dirVariable(os.Getenv, configVariable), inHome(".config")) }

// ConfigFileIn is the settings file below a directory such as XDG_CONFIG_HOME.
func ConfigFileIn(base string) string { return join(base, "termlsp", "config.toml") }

// StateDir holds logs and history. It is empty when there is no home directory.
func StateDir() string {
	base := dirVariable(os.Getenv, stateVariable)
	if base == "" {
		base = cmp.Or(inheritedStateHome(), defaultStateHome())
	}
	return join(base, "termlsp")
}

// LogFile is termlsp's own log. It is empty when there is no home directory.
func LogFile() string { return join(StateDir(), "termlsp.log") }

// GrantsDir holds the answers that last. No variable but HOME moves it, since a project may set the others.
func GrantsDir() string { return join(defaultStateHome(), "termlsp", "grants") }

func defaultStateHome() string { return inHome(".local", "state") }

// dirVariable reads a variable that names a directory. The XDG specification says to ignore a relative value.
func dirVariable(getenv func(string) string, variable string) string {
	if value := getenv(variable); filepath.IsAbs(value) {
		return value
	}
	return ""
}

func inHome(names ...string) string {
	home, _ := os.UserHomeDir() // Without one, the result is empty.
	return join(home, names...)
}

// join is like [filepath.Join], but returns "" for an empty base, and not a relative path.
func join(base string, names ...string) string {
	if base == "" {
		return ""
	}
	return filepath.Join(base, filepath.Join(names...))
}
