package assist

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/config"
)

// AdoptStartUp gives this process what it needs to reach a model, of the variables (NAME=value) that its shell's
// start-up files have set. The line of autostart has started it from above most of those.
func AdoptStartUp(variables []string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if name == "PATH" { // It leads to claude. Whatever has been found so far stays first.
			value = strings.Join(extended(filepath.SplitList(os.Getenv(name)), value), string(os.PathListSeparator))
		} else if value == "" || !config.IsProviderVariable(name) {
			continue
		}
		_ = os.Setenv(name, value) // It fails only for a NUL, which no variable holds.
	}
}

func extended(dirs []string, path string) []string {
	for _, dir := range filepath.SplitList(path) {
		if filepath.IsAbs(dir) && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
