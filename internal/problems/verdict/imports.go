package verdict

import (
	"go/build"
	"path/filepath"
	"runtime"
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
	var given []string
	for _, scope := range check.Scopes {
		given = append(given, scope.Path)
	}
	switch {
	case slices.Contains(subject.Wider, withTests):
		return false
	case check.Checker == "go":
		return slices.Contains(neededBy(given, j.goImports), filepath.Dir(subject.Path))
	case check.Checker == "rustc" && isInLibrary(subject.Path):
		return slices.Contains(neededBy(given, j.cargoDependencies), crateOf(subject.Path).Path)
	}
	return false
}

// neededBy returns the packages that some need, directly or not.
func neededBy(given []string, needs func(dir string) []string) []string {
	all := slices.Clone(given)
	for i := 0; i < len(all) && i < maxImported; i++ {
		for _, dir := range needs(all[i]) {
			if !slices.Contains(all[len(given):], dir) {
				all = append(all, dir)
			}
		}
	}
	return all[len(given):]
}

// changesNothing reports whether an option of go's builds the same code for a problem as its absence does: it names
// this system, or tags that neither the package nor those that it imports have.
func (j *Judge) changesNothing(option string, subject record.Subject) bool {
	if filepath.Ext(subject.Path) != ".go" {
		return false
	}
	var tags []string
	switch name, value, _ := strings.Cut(strings.Replace(option, "=", " ", 1), " "); name {
	case "GOOS", "GOARCH":
		return value == "" || value == runtime.GOOS || value == runtime.GOARCH
	case "CGO_ENABLED":
		tags = []string{"cgo"}
	case "-tags":
		tags = optionWord().FindAllString(value, -1)
	default:
		return false
	}
	dir := filepath.Dir(subject.Path)
	given := append(j.goTestImports(dir), dir)
	isNamed := func(tag string) bool { return slices.Contains(tags, tag) }
	hasTag := func(dir string) bool { return slices.ContainsFunc(j.goPackage(dir).AllTags, isNamed) }
	return !isComputed(option) && !slices.ContainsFunc(append(neededBy(given, j.goImports), given...), hasTag)
}

func (j *Judge) goPackage(dir string) *build.Package {
	return remember(&j.goPackages, dir, func() *build.Package {
		found, _ := build.ImportDir(dir, 0) // After an error it has what could be read.
		return found
	})
}

func (j *Judge) goImports(dir string) []string {
	return remember(&j.imports, "go "+dir, func() []string { return ownPackages(dir, j.goPackage(dir).Imports) })
}

func (j *Judge) goTestImports(dir string) []string {
	return ownPackages(dir, j.goPackage(dir).TestImports, j.goPackage(dir).XTestImports)
}

var goModule = lazy.Regexp(`(?m)^module +"?([^\s"]+)`)

// ownPackages returns the directories of the imported packages that are in the same module as dir.
func ownPackages(dir string, imports ...[]string) (dirs []string) {
	root := projectOf(dir, "go.mod")
	module := goModule().FindStringSubmatch(readText(filepath.Join(root, "go.mod")))
	if module == nil {
		return nil
	}
	for _, name := range slices.Concat(imports...) {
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
func (j *Judge) cargoDependencies(crate string) []string {
	return remember(&j.imports, "cargo "+crate, func() []string { return readCargoDependencies(crate) })
}

func readCargoDependencies(crate string) (dirs []string) {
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
