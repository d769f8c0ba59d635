package locate

import (
	"path/filepath"
	"slices"
	"strings"
)

var (
	goModuleLine   = &expression{source: `(?m)^module[ \t]+"?([^\s"]+)`}
	jvmPackageLine = &expression{source: `(?m)^[ \t]*package[ \t]+([\w.]+)`}

	jvmSourceRoots = []string{"src/main/java", "src/test/java", "src/main/kotlin", "src/test/kotlin", "src", "."}
	jvmLibraries   = []string{"java.", "javax.", "jdk.", "sun.", "kotlin.", "scala.", "org.junit.", "org.apache.maven.", "org.gradle."}
)

// goBases uses the package that the go command named. Tests print bare file names, and the compiler
// prints paths from wherever the command ran.
func (r *resolver) goBases(f *finding, path string, bases []string) []string {
	if f.goPackage == "command-line-arguments" {
		if f.tool != "go test" {
			return bases
		}
		return append(under(bases, r.invocation.directoryOfArgument(path)), bases...)
	}
	directory, ok := r.goPath(f.goPackage, bases, true)
	if !ok {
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

// goPath turns an import path, or a file under one, into a path in the module that it belongs to.
// With mayLook, modules elsewhere in the workspace count too.
func (r *resolver) goPath(importPath string, bases []string, mayLook bool) (string, bool) {
	var directories []string
	for _, base := range bases {
		directories = append(directories, r.upward(base)...)
	}
	path, ok := r.inGoModules(importPath, directories)
	if !mayLook || ok && len(list(path, 1)) > 0 {
		return path, ok
	}
	others := r.names()["go.mod"]
	return r.inGoModules(importPath, others[:min(len(others), maxMatches)])
}

func (r *resolver) inGoModules(importPath string, directories []string) (path string, ok bool) {
	longest := 0
	for _, directory := range directories {
		m := goModuleLine.groups(r.text(r.file(filepath.Join(directory, "go.mod"))))
		if m == nil || len(m[1]) <= longest {
			continue
		}
		if rest, found := strings.CutPrefix(importPath+"/", m[1]+"/"); found {
			path, longest = filepath.Join(directory, rest), len(m[1])
		}
	}
	return path, longest > 0
}

// cargoRoots lists the directories that cargo may have run the compiler in: workspaces, then packages.
func (r *resolver) cargoRoots(bases []string) []string {
	var workspaces, packages []string
	for _, base := range bases {
		for _, directory := range r.upward(base) {
			if manifest := r.text(r.file(filepath.Join(directory, "Cargo.toml"))); strings.Contains(manifest, "[workspace") {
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
	if slices.ContainsFunc(jvmLibraries, func(prefix string) bool { return strings.HasPrefix(s.jvmPackage+".", prefix) }) {
		return nil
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
	if m := jvmPackageLine.groups(clip(r.text(f), 16<<10)); m != nil {
		return m[1]
	}
	return ""
}
