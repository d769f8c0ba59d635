package locate

import (
	"cmp"
	"encoding/json"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
)

// This file tells for which package of a JavaScript workspace a line was printed. Their files have the same names,
// such as src/index.ts, so nothing else can.

// packageMark starts the name of a package, where it stands in a list for its directory. No path can hold it.
const packageMark = "\x00package "

// pnpmTask is the line with which pnpm starts a script in one of several packages.
var pnpmTask = &expression{source: `^(\S+ \S+)(\$ .+)$`}

// pnpmBoxEnd starts the last line of the box in which pnpm shows, in a terminal, what a script prints.
const pnpmBoxEnd = "└─ "

// labelled is a line, taken apart.
type labelled struct{ label, text string }

// splitLabels takes the label off each line. The lines in a box of pnpm's get the label that they have in a pipe.
func splitLabels(lines []string) []labelled {
	split := make([]labelled, len(lines))
	task := ""
	for i, line := range lines {
		width := decorationWidth([]byte(line))
		split[i] = labelled{label: strings.Trim(line[:width], "[] "), text: line[width:]}
		outcome, endsBox := strings.CutPrefix(line, pnpmBoxEnd)
		switch {
		case task != "" && split[i].label == box:
			split[i].label = task
		case task != "" && endsBox:
			split[i] = labelled{label: task, text: outcome}
			task = ""
		case width == 0 && strings.Contains(line, "$ ") && pnpmTask.matches(line):
			m := pnpmTask.groups(line)
			task = m[1] + ":"
			split[i] = labelled{label: task, text: m[2]}
		default:
			task = ""
		}
	}
	return split
}

var npmScript = &expression{source: `^> (\S+)@\S* \S+$`}

// readPackageName reads the line with which npm starts a script. The package holds for the script's own line, which
// is the next. Nothing shows where a script ends, so it holds after that only if nothing but another script can follow.
func (p *parser) readPackageName() {
	state := &p.directories
	if !strings.HasPrefix(p.line(0), "> ") || p.labels[p.at] != "" {
		return
	}
	isPackage := func(directory string) bool { return strings.HasPrefix(directory, packageMark) }
	outer := slices.DeleteFunc(slices.Clone(state.current), isPackage)
	if m := npmScript.groups(p.line(0)); m != nil {
		state.current = slices.Insert(outer, 0, packageMark+m[1])
		return
	}
	if state.isChained || !p.invocation.runsOnly("npm") && !p.command.IsLog() {
		state.current = outer
	}
	state.isChained = state.isChained || strings.Contains(p.line(0), "npm ") && strings.ContainsAny(p.line(0), "&;")
}

// packageOptions has the words after which a package manager is told the package to work in.
var packageOptions = map[string]string{"pnpm": "--filter -F", "npm": "--workspace -w", "yarn": "workspace"}

// inSelectedPackages moves each step that selects one package into that package's directory.
func (r *resolver) inSelectedPackages(steps invocation) invocation {
	steps = slices.Clone(steps)
	for i, step := range steps {
		var names []string
		for at, word := range step.Words {
			option, name, isJoined := strings.Cut(word, "=")
			if !isJoined && at+1 < len(step.Words) {
				name = step.Words[at+1]
			}
			if cmdline.OneOf(option, packageOptions[filepath.Base(step.Words[0])]) {
				names = append(names, name)
			}
		}
		if len(names) == 1 {
			steps[i].Dir = cmp.Or(r.packageDirectory(names[0], step.Dir), step.Dir)
		}
	}
	return steps
}

// directoryOf returns the directory that a label of pnpm's names, the package that one of Turborepo's does, or "".
func directoryOf(label string) string {
	if !strings.HasSuffix(label, ":") {
		return ""
	}
	if directory, _, found := strings.Cut(label, " "); found {
		return directory
	}
	name, _, _ := strings.Cut(label, ":")
	return packageMark + name
}

// withPackagesFound turns the packages in a list of directories, innermost first, into their paths. It leaves out
// one that the workspace does not have.
func (r *resolver) withPackagesFound(directories []string) (found []string) {
	current := r.invocation.workingDirectory()
	for _, directory := range slices.Backward(directories) {
		if name, isPackage := strings.CutPrefix(directory, packageMark); isPackage {
			directory = r.packageDirectory(name, current)
		}
		if directory != "" {
			current = within(current, directory)
			found = slices.Insert(found, 0, directory)
		}
	}
	return found
}

// packageDirectory finds a package by its name, which may lack its scope, or by its path from near. It is the one round
// near, or else the only one in the workspace.
func (r *resolver) packageDirectory(name, near string) string {
	key := packageMark + name + "\x00" + near
	if directory, known := r.packageDirectories[key]; known || r.remote {
		return directory
	}
	isOther := func(directory string) bool {
		var manifest struct{ Name string }
		err := json.Unmarshal([]byte(r.text(r.file(filepath.Join(directory, "package.json")))), &manifest)
		isNamed := manifest.Name == name || path.Base(manifest.Name) == name || directory == within(near, name)
		return err != nil || !isNamed
	}
	named := slices.DeleteFunc(r.ancestors(near), isOther)
	if len(named) == 0 {
		named = slices.DeleteFunc(slices.Clone(r.names()["package.json"]), isOther)
	}
	r.packageDirectories[key] = ""
	if len(named) == 1 {
		r.packageDirectories[key] = named[0]
	}
	return r.packageDirectories[key]
}

// isFolded reports whether a line stands for others that pnpm has left out of a box.
func isFolded(line string) bool { return strings.HasSuffix(line, " lines collapsed]") }
