package helix

import (
	"os"
	"path/filepath"
	"runtime"

	"github.com/termlsp/termlsp/internal/sys/xdg"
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
	_, err := os.UserHomeDir()
	return xdg.ConfigHome(), err
}
