package helix

import (
	"os"
	"path/filepath"
	"runtime"
)

// UserFile returns the path at which Helix reads the user's languages.toml.
func UserFile() (string, error) {
	dir, err := configDir()
	return filepath.Join(dir, "helix", "languages.toml"), err
}

// configDir differs from [os.UserConfigDir] because Helix follows the XDG rules on macOS too.
func configDir() (string, error) {
	if runtime.GOOS == "windows" {
		return os.UserConfigDir()
	}
	if dir := os.Getenv("XDG_CONFIG_HOME"); filepath.IsAbs(dir) {
		return dir, nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".config"), err
}
