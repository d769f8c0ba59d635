// Package xdg names the directories in which termlsp keeps its files.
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
func ConfigFile() string {
	return ConfigFileIn(cmp.Or(directory(os.Getenv, configVariable), inHome(".config")))
}

// ConfigFileIn is the settings file below a directory such as XDG_CONFIG_HOME.
func ConfigFileIn(base string) string { return below(base, "termlsp", "config.toml") }

// StateDir holds logs and history. It is empty when there is no home directory.
func StateDir() string {
	base := directory(os.Getenv, stateVariable)
	if base == "" {
		base = cmp.Or(filteredStateHome(), defaultStateHome())
	}
	return below(base, "termlsp")
}

// LogFile is termlsp's own log. It is empty when there is no home directory.
func LogFile() string { return below(StateDir(), "termlsp.log") }

func defaultStateHome() string { return inHome(".local", "state") }

// directory reads a variable. The specification says to ignore a relative value.
func directory(getenv func(string) string, variable string) string {
	if value := getenv(variable); filepath.IsAbs(value) {
		return value
	}
	return ""
}

func inHome(names ...string) string {
	home, _ := os.UserHomeDir() // Without one, the result is empty.
	return below(home, names...)
}

// below is empty if base is.
func below(base string, names ...string) string {
	if base == "" {
		return ""
	}
	return filepath.Join(base, filepath.Join(names...))
}
