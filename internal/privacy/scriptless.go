package privacy

import (
	"os"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// A shell without our script, as in an editor's own terminal, reports neither its variables nor the lines
// that it keeps out of its history. What can be known of them is read here from the start-up files.

// isScriptless reports whether a person ran a command on this machine, in a shell without our script.
func isScriptless(command record.Command) bool {
	isTyped := command.ID != "" && !command.ByAgent && !command.IsPage()
	return isTyped && !command.Trusted && command.Host == ""
}

// startUpSources lists the start-up files of every shell.
func startUpSources() (sources []source) {
	for _, shell := range shellint.All() {
		for _, file := range shell.StartUpFiles {
			sources = append(sources, source{path: file})
		}
	}
	return sources
}

// startUpPatterns returns the patterns of the lines that any shell is set to keep out of its history,
// as one list for [shellint.Ignores].
func startUpPatterns() string {
	entries := os.Environ()
	for _, file := range startUpSources() {
		entries = append(entries, readEnvFile(resolve("", file.path), inForce)...)
	}
	var patterns []string
	for _, shell := range shellint.All() {
		history := shell.History
		for _, entry := range entries {
			value, found := strings.CutPrefix(entry, history.IgnoreVariable+"=")
			if !found || history.IgnoreVariable == "" {
				continue
			}
			if history.ToHistIgnore != nil {
				value = history.ToHistIgnore(value)
			}
			patterns = append(patterns, value)
		}
	}
	return strings.Join(patterns, ":")
}

func (g *Guard) isIgnored(command record.Command) bool {
	return command.Ignored || isScriptless(command) && shellint.Ignores(g.startUpPatterns(), command.Line)
}
