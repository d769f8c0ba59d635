package assist

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// leadsToModel matches the variables that say where a question goes, by which way, and under which account. The scripts
// of the shells report them.
var leadsToModel = lazy.Regexp(`^(?:CLAUDE|ANTHROPIC|OPENAI|AWS|CLOUD_ML)_|` +
	`^(?:OLLAMA_HOST|GOOGLE_APPLICATION_CREDENTIALS)$|` +
	`^(?i:(?:https?|no|all)_proxy)$|^(?:SSL_CERT_(?:FILE|DIR)|NODE_EXTRA_CA_CERTS)$`)

// AdoptStartUp gives this process what it needs to reach a model, of the variables (NAME=value) that its shell's
// start-up files have set. The line of autostart has started it from above most of those.
func AdoptStartUp(variables []string) {
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if name == "PATH" { // It leads to claude. Whatever has been found so far stays first.
			value = strings.Join(extended(filepath.SplitList(os.Getenv(name)), value), string(os.PathListSeparator))
		} else if value == "" || !leadsToModel().MatchString(name) {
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
