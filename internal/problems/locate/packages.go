package locate

import (
	"path/filepath"
	"strings"
)

var (
	goModuleLine   = &expression{source: `(?m)^module[ \t]+"?([^\s"]+)`}
	jvmPackageLine = &expression{source: `(?m)^[ \t]*package[ \t]+([\w.]+)`}

	jvmSourceRoots = []string{"src/main/java", "src/test/java", "src/main/kotlin", "src/test/kotlin", "src", "."}
	jvmLibraries   = []string{
		"java.", "javax.", "jdk.", "sun.", "kotlin.", "scala.", "org.junit.", "org.apache.maven.", "org.gradle.",
	}
)

// goBases corrects bases by the package that the go command named. Tests print bare file names, and the
// compiler prints paths from wherever the command ran.
func (r *resolver) goBases(f *finding, path string, bases []string) []string {
	if f.goPackage == "command-line-arguments" { // The command was given files, and no package.
		if f.tool != "go test" {
			return bases
		}
		return append(under(bases, r.invocation.directoryOfArgument(path)), bases...)
	}
	directory := r.goDirectory(f.goPackage, bases)
	if directory == "" {
		return bases
	}
	if f.tool == "go test" {
		return []string{directory}
	}
	whole := filepath.Join(directory, filepath.Base(path))
	if ran, ok := strings.CutSuffix(whole, string(filepath.Separator)+filepath.Clean(path)); ok {
		return append([]string{ran}, bases...)
	}
	return bases
}

// goDirectory finds a package by its import path, or by the path within its module that gotestsum prints.
func (r *resolver) goDirectory(name string, bases []string) string {
	key := name + "\x00" + strings.Join(bases, "\x00")
	if _, known := r.packageDirectories[key]; !known {
		r.packageDirectories[key] = r.searchGoDirectory(name, bases)
	}
	return r.packageDirectories[key]
}

func (r *resolver) searchGoDirectory(name string, bases []string) string {
	if directory, ok := r.goPath(name, bases, true); ok {
		return directory
	}
	for _, base := range bases {
		for _, module := range r.ancestors(base) {
			directory := filepath.Join(module, name)
			if r.file(filepath.Join(module, "go.mod")) != nil && len(readDir(directory, 1)) > 0 {
				return directory
			}
		}
	}
	return ""
}

// goPath turns an import path, or a file under one, into a path in the module that it belongs to.
// With mayLook, modules elsewhere in the workspace count too.
func (r *resolver) goPath(importPath string, bases []string, mayLook bool) (string, bool) {
	var directories []string
	for _, base := range bases {
		directories = append(directories, r.ancestors(base)...)
	}
	path, ok := r.inGoModules(importPath, directories)
	if !mayLook || ok && len(readDir(path, 1)) > 0 {
		return path, ok
	}
	others := r.names()["go.mod"]
	return r.inGoModules(importPath, others[:min(len(others), maxMatches)])
}

// inGoModules is goPath for the modules at the given directories. The longest module path that fits wins.
func (r *resolver) inGoModules(importPath string, directories []string) (path string, ok bool) {
	longest := 0
	for _, directory := range directories {
		m := goModuleLine.groups(r.text(r.file(filepath.Join(directory, "go.mod"))))
		if m == nil || len(m[1]) <= longest {
			continue
		}
		if rest, found := strings.CutPrefix(importPath+"/", m[1]+"/"); found {
			path = filepath.Join(directory, rest)
			longest = len(m[1])
		}
	}
	return path, longest > 0
}

// cargoRoots lists the directories that cargo may have run the compiler in: workspaces, then packages.
func (r *resolver) cargoRoots(bases []string) []string {
	var workspaces, packages []string
	for _, base := range bases {
		for _, directory := range r.ancestors(base) {
			manifest := r.text(r.file(filepath.Join(directory, "Cargo.toml")))
			if strings.Contains(manifest, "[workspace") {
				workspaces = append(workspaces, directory)
			} else if manifest != "" {
				packages = append(packages, directory)
			}
		}
	}
	return append(workspaces, packages...)
}

// findInPackage finds the file of a JVM frame, which gives only a package and a file's name.
func (r *resolver) findInPackage(s site, bases []string) *file {
	for _, prefix := range jvmLibraries {
		if strings.HasPrefix(s.jvmPackage+".", prefix) {
			return nil
		}
	}
	first := func(paths []string) *file {
		for _, path := range paths {
			if f := r.file(path); r.fits(f, s) && r.declaredPackage(f) == s.jvmPackage {
				return f
			}
		}
		return nil
	}
	relative := filepath.Join(strings.ReplaceAll(s.jvmPackage, ".", "/"), s.path)
	var usual []string
	for _, base := range bases {
		for _, sources := range jvmSourceRoots {
			usual = append(usual, filepath.Join(base, sources, relative))
		}
	}
	if f := first(usual); f != nil {
		return f
	}
	// Neither javac nor Kotlin insists that directories match packages.
	return first(append(r.names().endingIn(relative), r.names().endingIn(s.path)...))
}

func (r *resolver) declaredPackage(f *file) string {
	const maxHeaderBytes = 16 << 10 // Only comments, such as a licence, come before the declaration.
	if m := jvmPackageLine.groups(clip(r.text(f), maxHeaderBytes)); m != nil {
		return m[1]
	}
	return ""
}
