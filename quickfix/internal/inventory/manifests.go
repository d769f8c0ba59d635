package inventory

import (
	"encoding/json"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/termlsp/termlsp/internal/sys/files"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// maxManifestDirs is how many directories are searched, enough for a package deep in a monorepo.
const maxManifestDirs = 6

// Manifests lists the files that match some patterns in dir and in its parents up to the top of the
// repository, nearest first.
func Manifests(dir string, patterns []string) (found []string) {
	for range maxManifestDirs {
		for _, pattern := range patterns {
			folder, name := path.Split(pattern)
			found = append(found, glob(filepath.Join(dir, folder), name)...)
		}
		if Exists(filepath.Join(dir, ".git")) || dir == filepath.Dir(dir) {
			break
		}
		dir = filepath.Dir(dir)
	}
	return found
}

// glob is filepath.Glob for one directory, with a bound on the work.
func glob(dir, pattern string) (found []string) {
	if !strings.Contains(pattern, "*") {
		if IsFile(filepath.Join(dir, pattern)) {
			return []string{filepath.Join(dir, pattern)}
		}
		return nil
	}
	for _, entry := range list(dir, maxSearched) {
		if matched, _ := path.Match(pattern, entry.Name()); matched { // The patterns are our own, and valid.
			found = append(found, filepath.Join(dir, entry.Name()))
		}
	}
	// The shortest name is the main file, as requirements.txt is beside requirements-dev.txt.
	slices.SortFunc(found, func(a, b string) int { return len(a) - len(b) })
	return found
}

var (
	// requirement matches a name with its version, but not one that is fetched from an address.
	requirement = lazy.Regexp(`(?m)^\s*([A-Za-z\d][\w.-]*)\s*(?:\[[^\]]*\])?\s*(?:[<>=!~;#(\\].*)?$`)
	pythonList  = lazy.Regexp(`(?s)(?:install_requires|tests_require)\s*=\s*(\[.*?\]\s*[,)\n]|(?:\n[ \t]+[^\n]*)+)`)
	gem         = lazy.Regexp(`(?m)^\s*(?:gem|\w+\.add_\w*dependency)[ (]+['"]([\w.-]+)['"]`)
	goModule    = lazy.Regexp(`(?m)^\s*(?:require |replace )?([\w-]+\.[\w./-]+) (?:v\d|=>)`)
)

// Declared lists the packages that a manifest depends on.
func Declared(file string) []string {
	text := files.Text(file)
	var tree map[string]any
	switch name := filepath.Base(file); {
	case path.Ext(name) == ".json":
		_ = json.Unmarshal([]byte(text), &tree) // A broken one declares nothing.
		return dependencies(tree, false)
	case path.Ext(name) == ".toml":
		_ = toml.Unmarshal([]byte(text), &tree) // A broken one declares nothing.
		return dependencies(tree, false)
	case name == "Pipfile":
		_ = toml.Unmarshal([]byte(text), &tree) // A broken one declares nothing.
		return dependencies(map[string]any{"require": tree["packages"], "require-dev": tree["dev-packages"]}, false)
	case path.Ext(name) == ".txt":
		return firstGroups(requirement(), text)
	case strings.HasPrefix(name, "setup."):
		lists := strings.Join(firstGroups(pythonList(), text), "\n")
		return firstGroups(requirement(), strings.NewReplacer(`"`, "\n", "'", "\n").Replace(lists))
	case strings.HasPrefix(name, "go."):
		return firstGroups(goModule(), text)
	}
	return firstGroups(gem(), text)
}

func firstGroups(pattern *regexp.Regexp, text string) (groups []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		groups = append(groups, match[1])
	}
	return groups
}

// dependencies gathers the names in the sections of a manifest that list packages. Such a section
// is a list of requirements, a table of such lists, or a table of names and versions.
func dependencies(tree map[string]any, inSection bool) (names []string) {
	for key, value := range tree {
		opensSection := strings.Contains(strings.ToLower(key), "dependenc") || key == "require" || key == "require-dev"
		switch value := value.(type) {
		case []any:
			for _, item := range value {
				if text, isText := item.(string); isText && (opensSection || inSection) {
					names = append(names, firstGroups(requirement(), text)...)
				}
			}
		case string:
			if inSection {
				names = append(names, key)
			}
		case map[string]any:
			if !inSection {
				names = append(names, dependencies(value, opensSection)...)
			} else if value["version"] != nil && value["source"] == nil && value["registry"] == nil {
				names = append(names, key)
			}
		}
	}
	return names
}
