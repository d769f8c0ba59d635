package verdict

import (
	"go/build"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file tells which other packages of a project a compiler has read, because those that it was given need them.

// maxImported bounds the packages that are followed for one check.
const maxImported = 200

// isImported reports whether a compile error is in a package that one of a check's needs.
func (j *Judge) isImported(check record.Check, subject record.Subject) bool {
	var unit string
	var needs func(dir string) []string
	switch {
	case slices.Contains(subject.Wider, withTests):
		return false
	case check.Checker == "go":
		unit = filepath.Dir(subject.Path)
		needs = goImports
	case check.Checker == "rustc" && isInLibrary(subject.Path):
		unit = crateOf(subject.Path).Path
		needs = cargoDependencies
	default:
		return false
	}
	if j.imports == nil {
		j.imports = map[string][]string{}
	}
	var read []string
	for _, scope := range check.Scopes {
		read = append(read, scope.Path)
	}
	for i := 0; i < len(read) && i < maxImported; i++ {
		key := check.Checker + " " + read[i]
		if _, known := j.imports[key]; !known {
			j.imports[key] = needs(read[i])
		}
		for _, dir := range j.imports[key] {
			if dir == unit {
				return true
			}
			if !slices.Contains(read, dir) {
				read = append(read, dir)
			}
		}
	}
	return false
}

// goImports returns the directories of the packages of its own module that a package imports.
func goImports(dir string) (dirs []string) {
	root := projectOf(dir, "go.mod")
	module := goModule().FindStringSubmatch(readText(filepath.Join(root, "go.mod")))
	found, err := build.ImportDir(dir, 0)
	if module == nil || err != nil {
		return nil
	}
	for _, name := range found.Imports {
		if rest, isOwn := strings.CutPrefix(name+"/", module[1]+"/"); isOwn {
			dirs = append(dirs, filepath.Join(root, rest))
		}
	}
	return dirs
}

// isInLibrary reports whether a file is in the part of its crate that other crates use.
func isInLibrary(path string) bool {
	sources := filepath.Join(crateOf(path).Path, "src")
	rest, isSource := strings.CutPrefix(path, sources+separator)
	module, _, _ := strings.Cut(strings.TrimSuffix(rest, ".rs"), separator)
	return isSource && (module == "lib" || hasWord(readText(filepath.Join(sources, "lib.rs")), "mod "+module))
}

var (
	cargoDependencyTable = lazy.Regexp(`(?m)^\[dependencies\]\n((?:(?:[^\[\n].*)?\n)*)`)
	cargoOwnDependency   = lazy.Regexp(`(?m)^([\w-]+).*\b(?:path|workspace) *=.*`)
)

// cargoDependencies returns the members of its workspace that a crate always needs.
func cargoDependencies(crate string) (dirs []string) {
	table := cargoDependencyTable().FindString(readText(filepath.Join(crate, "Cargo.toml")) + "\n")
	for _, m := range cargoOwnDependency().FindAllStringSubmatch(table, -1) {
		if strings.Contains(m[0], "optional") {
			continue
		}
		for _, member := range cargoMember(cargoWorkspace(crate), m[1]) {
			dirs = append(dirs, member.Path)
		}
	}
	return dirs
}
