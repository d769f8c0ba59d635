package inventory

import (
	"encoding/json"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/files"
)

// Package is a Node project.
type Package struct {
	Dir             string         `json:"-"` // It is empty when there is no project.
	Scripts         map[string]any `json:"scripts"`
	Dependencies    map[string]any `json:"dependencies"`
	DevDependencies map[string]any `json:"devDependencies"`
	PackageManager  string         `json:"packageManager"`
}

// FindPackage reads the package.json that governs dir.
func FindPackage(dir string) (p Package) {
	p.Dir = Above(dir, "package.json")
	if p.Dir != "" {
		text := files.Text(filepath.Join(p.Dir, "package.json"))
		_ = json.Unmarshal([]byte(text), &p) // A broken one declares nothing.
	}
	return p
}

// ScriptNames lists the package's scripts.
func (p Package) ScriptNames() []string { return slices.Sorted(maps.Keys(p.Scripts)) }

// HasDependencies reports whether the package depends on any other.
func (p Package) HasDependencies() bool { return len(p.Dependencies)+len(p.DevDependencies) > 0 }

// Declares reports whether the package depends on another.
func (p Package) Declares(name string) bool {
	return p.Dependencies[name] != nil || p.DevDependencies[name] != nil
}

var nodeManagers = []struct {
	program   string
	lockFiles []string
}{
	{program: "npm", lockFiles: []string{"package-lock.json"}},
	{program: "pnpm", lockFiles: []string{"pnpm-lock.yaml"}},
	{program: "yarn", lockFiles: []string{"yarn.lock"}},
	{program: "bun", lockFiles: []string{"bun.lock", "bun.lockb"}},
}

// Manager is the program that installs the package's dependencies: the one that it names, or else the
// one whose lock file it has.
func (p Package) Manager() string {
	for _, manager := range nodeManagers {
		if strings.HasPrefix(p.PackageManager, manager.program+"@") {
			return manager.program
		}
		if p.PackageManager == "" && Above(p.Dir, manager.lockFiles...) != "" {
			return manager.program
		}
	}
	return "npm"
}

// maxMakefiles bounds the files that are read for targets, and ends a cycle of includes.
const maxMakefiles = 16

// Targets lists the targets of dir's makefile, or of the one named, and of those that it includes.
func Targets(dir, makefile string) (targets []string) {
	makefiles := []string{makefile}
	if makefile == "" {
		makefiles = []string{"GNUmakefile", "makefile", "Makefile"}
	}
	for i := 0; i < min(len(makefiles), maxMakefiles); i++ {
		file := makefiles[i]
		if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		for line := range strings.Lines(files.Text(file)) {
			if included, found := strings.CutPrefix(strings.TrimPrefix(line, "-"), "include "); found {
				makefiles = append(makefiles, strings.Fields(included)...)
			}
			targets = append(targets, ruleTargets(line)...)
		}
	}
	return targets
}

// ruleTargets lists the plain targets that a line of a makefile defines, or declares as phony.
func ruleTargets(line string) []string {
	names, rest, hasColon := strings.Cut(line, ":")
	if !hasColon || strings.HasPrefix(line, "\t") {
		return nil
	}
	isAssignment := strings.Contains(names, "=") || strings.HasPrefix(strings.TrimLeft(rest, ":"), "=")
	if isAssignment || strings.Contains(names, "#") {
		return nil
	}
	if names == ".PHONY" {
		names = rest
	}
	return slices.DeleteFunc(strings.Fields(names), func(name string) bool {
		return strings.HasPrefix(name, ".") || strings.ContainsAny(name, `%$()\`)
	})
}

// VirtualEnvs lists the Python environments of dir and its parents, nearest first.
func VirtualEnvs(dir string) (found []string) {
	for _, name := range []string{".venv", "venv", "env", ".env"} {
		if parent := Above(dir, filepath.Join(name, "bin", "activate")); parent != "" {
			found = append(found, filepath.Join(parent, name))
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return len(filepath.Dir(b)) - len(filepath.Dir(a)) })
	return found
}

// Modules lists the Python modules and packages in a directory.
func Modules(dir string) (modules []string) {
	for _, entry := range list(dir, maxSearched) {
		name, isSource := strings.CutSuffix(entry.Name(), ".py")
		isPackage := entry.IsDir() && !strings.ContainsAny(name, ".-")
		if isSource || isPackage {
			modules = append(modules, name)
		}
	}
	return modules
}
