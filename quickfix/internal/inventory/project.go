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
	Dir             string         `json:"-"` // empty when there is none
	Scripts         map[string]any `json:"scripts"`
	Dependencies    map[string]any `json:"dependencies"`
	DevDependencies map[string]any `json:"devDependencies"`
	PackageManager  string         `json:"packageManager"`
}

// FindPackage reads the package.json that governs dir.
func FindPackage(dir string) (p Package) {
	if p.Dir = Above(dir, "package.json"); p.Dir != "" {
		_ = json.Unmarshal([]byte(files.Text(filepath.Join(p.Dir, "package.json"))), &p) // a broken one declares nothing
	}
	return p
}

// ScriptNames lists the package's scripts.
func (p Package) ScriptNames() []string { return slices.Sorted(maps.Keys(p.Scripts)) }

// DependencyNames lists the packages that it depends on.
func (p Package) DependencyNames() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(p.Dependencies)), maps.Keys(p.DevDependencies))
}

// Declares reports whether the package depends on another.
func (p Package) Declares(name string) bool {
	return p.Dependencies[name] != nil || p.DevDependencies[name] != nil
}

// Manager is the program that installs the package's dependencies.
func (p Package) Manager() string {
	for _, manager := range [][]string{{"npm", "package-lock.json"}, {"pnpm", "pnpm-lock.yaml"}, {"yarn", "yarn.lock"}, {"bun", "bun.lock", "bun.lockb"}} {
		if strings.HasPrefix(p.PackageManager, manager[0]+"@") || p.PackageManager == "" && Above(p.Dir, manager[1:]...) != "" {
			return manager[0]
		}
	}
	return "npm"
}

const maxIncludes = 16

// Targets lists the targets of dir's makefile, or of the one named, and of those that it includes.
func Targets(dir, makefile string) (targets []string) {
	makefiles := []string{makefile}
	if makefile == "" {
		makefiles = []string{"GNUmakefile", "makefile", "Makefile"}
	}
	for i := 0; i < min(len(makefiles), maxIncludes); i++ {
		file := makefiles[i]
		if !filepath.IsAbs(file) {
			file = filepath.Join(dir, file)
		}
		for line := range strings.Lines(files.Text(file)) {
			if included, found := strings.CutPrefix(strings.TrimPrefix(line, "-"), "include "); found {
				makefiles = append(makefiles, strings.Fields(included)...)
			}
			names, rest, found := strings.Cut(line, ":")
			if !found || strings.HasPrefix(line, "\t") || strings.ContainsAny(names, "=#") || strings.HasPrefix(strings.TrimLeft(rest, ":"), "=") {
				continue
			}
			if names == ".PHONY" {
				names = rest
			}
			for name := range strings.FieldsSeq(names) {
				if !strings.HasPrefix(name, ".") && !strings.ContainsAny(name, `%$()\`) {
					targets = append(targets, name)
				}
			}
		}
	}
	return targets
}

// Environments lists the Python environments of dir and its parents, nearest first.
func Environments(dir string) (found []string) {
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
		if name, isSource := strings.CutSuffix(entry.Name(), ".py"); isSource || entry.IsDir() && !strings.ContainsAny(name, ".-") {
			modules = append(modules, name)
		}
	}
	return modules
}
