package policy

import (
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// oldPath stands for the value that PATH has before the line.
const oldPath = "/usr/bin"

// secretName reports whether a variable's name suggests a secret. A plain $key is usually a loop's.
func secretName(name string) bool {
	upper := strings.ToUpper(name)
	lists := tables().lists
	return name != "key" && lists["secret"].has(upper) && !lists["not-secret"].has(upper)
}

// isSteering reports whether a variable decides which code other commands run, or where they find their
// settings.
func isSteering(name string) bool {
	lists := tables().lists
	return lists["steering"].has(name) && !lists["harmless"].has(name) && !lists["not-steering"].has(name)
}

// assign judges an assignment in the syntax tree, and remembers its values.
func (j *judge) assign(a *syntax.Assign, exported bool) {
	values := j.expand(a.Value)
	if a.Index != nil {
		j.expression(a.Index)
	}
	if a.Array != nil {
		values = []string{unknown}
		for _, element := range a.Array.Elems {
			values = union(values, j.expand(element.Value), maxValues)
			if element.Index != nil {
				j.expression(element.Index)
			}
		}
	}
	if a.Name == nil {
		j.note(opaque, "an assignment to a computed name")
		return
	}
	if a.Append || a.Index != nil {
		values = append(values, unknown)
	}
	j.assignment(a.Name.Value, values, exported)
	j.set(a.Name.Value, values)
}

// assignment judges giving a variable one of some values.
func (j *judge) assignment(name string, values []string, exported bool) {
	j.subscripts(append([]string{name}, values...))
	name, _, _ = strings.Cut(name, "[")
	j.traceValue(name, values)
	for _, value := range values {
		if !exported && known(value) && !strings.Contains(value, " ") { // A later line could use it unseen.
			j.noteProtected(j.kindOf(value)&(secretFile|termlspFile), value)
		}
	}
	isHarmlessHelper := func(value string) bool { return value == "" || oneOf(value, "cat true : less none") }
	switch {
	case !known(name):
		j.note(opaque, "an assignment to a computed name")
	case strings.HasPrefix(strings.ToUpper(strings.TrimLeft(name, "_")), "TERMLSP"):
		j.note(self, name)
	case name == "IFS" && exported && allKnown(values), tables().lists["harmless"].has(name):
	case tables().lists["helper"].has(name) && every(values, isHarmlessHelper):
	case name == "PATH" && every(values, j.usualPath),
		name == "ENV" && every(values, syntax.ValidName), // It names a stage such as prod, not a start-up file.
		oneOf(name, "TMPDIR XDG_CACHE_HOME") && every(values, func(dir string) bool { return j.kindOf(dir) == 0 }),
		oneOf(name, "LD_LIBRARY_PATH DYLD_LIBRARY_PATH") && every(values, j.usualLibraryPath),
		every(values, func(value string) bool { return j.isUsualValue(name, value) }):
		j.note(session, name)
	case isSteering(name), oneOf(name, j.shell.steering):
		j.note(redefines, name)
	case exported || name != strings.ToLower(name): // By custom, a name with capitals is exported already.
		j.note(session, name)
	}
}

// isUsualValue reports whether a steering variable is given its default directory, or only options that load no code.
func (j *judge) isUsualValue(name, value string) bool {
	if dir := tables().directories[name]; dir != "" {
		return value == j.expandTilde(dir)
	}
	options := tables().lists["options "+name]
	return options != nil && known(value) && !strings.ContainsAny(value, `"'\`) && every(strings.Fields(value), options.has)
}

// usualPath reports whether a PATH has only directories of installed programs before the old ones.
func (j *judge) usualPath(value string) bool {
	for dir := range strings.SplitSeq(value, ":") {
		dir = j.expandTilde(dir)
		if dir == oldPath {
			return true
		}
		isPackages := j.isInProject(dir) && tables().lists["package-directory"].has("/"+path.Clean(dir))
		if !isPackages && !j.isInstalledDir(dir) {
			return false
		}
	}
	return true
}

// usualLibraryPath reports whether a list of directories has only installed libraries, and those that the project
// has built.
func (j *judge) usualLibraryPath(value string) bool {
	return every(strings.Split(value, ":"), func(dir string) bool {
		return j.isInstalledDir(dir) || j.isInProject(dir) && every(j.absolute(dir), func(name string) bool {
			name = j.resolve(name)
			top := j.projectTop(name)
			if top == "" {
				return false
			}
			root, _ := j.productOf(name, top)
			return root != ""
		})
	})
}

// isInstalledDir reports whether a directory is the system's, or one in which a tool installs programs.
func (j *judge) isInstalledDir(dir string) bool {
	return isAbs(dir) && dir == path.Clean(dir) && j.isSystemDir(dir) || j.isListed("tool-directory", dir)
}

// isInProject reports whether a path lies in the workspace of an agent.
func (j *judge) isInProject(word string) bool {
	return j.isByAgent() && word != "" && every(j.absolute(word), func(name string) bool {
		return known(name) && within(j.resolve(name), j.workspace)
	})
}

// readInto judges variables that a builtin sets to what it reads.
func (j *judge) readInto(names []string) {
	j.subscripts([]string{j.stdin.text})
	value := unknown
	if j.stdin.fetched {
		value = download
	}
	for _, name := range names {
		j.assignment(name, []string{value}, false)
		j.set(name, []string{value})
	}
}

// declaration turns export, declare and the like into a command, so that the user's rules apply to it.
func (j *judge) declaration(d *syntax.DeclClause) {
	words := []string{d.Variant.Value}
	for _, a := range d.Args {
		switch {
		case a.Name == nil:
			words = append(words, j.expand(a.Value)...)
		case a.Naked:
			words = append(words, a.Name.Value)
			if a.Index != nil {
				j.expression(a.Index)
			}
		case a.Array != nil || a.Index != nil || a.Append:
			j.assign(a, true)
			words = append(words, a.Name.Value)
		default:
			values := j.expand(a.Value)
			if len(values) > 1 {
				j.assignment(a.Name.Value, values, true)
				values = []string{unknown}
			}
			words = append(words, a.Name.Value+"="+values[0])
		}
	}
	j.commands++
	j.run(words)
}

// declared judges the expanded arguments of such a command.
func (j *judge) declared(builtin string, args []string) {
	words := operands(args, "")
	switch {
	case len(words) == 0 && !hasExactOption(args, "-f -F"):
		j.note(environment, builtin)
	case builtin != "export" && hasOption(args, "-n -i"):
		j.note(opaque, builtin+" with a reference or arithmetic")
	case builtin == "export" && hasOption(args, "-f"):
		j.note(redefines, "export -f")
	}
	prints := hasOption(args, "-p")
	sets := !hasOption(args, "-p -f -F")
	for _, word := range words {
		name, value, assigns := strings.Cut(word, "=")
		switch {
		case assigns:
			name = strings.TrimSuffix(name, "+")
			// IFS is harmless only in front of a command, so here it must not count as exported.
			j.assignment(name, []string{value}, name != "IFS")
			j.set(name, []string{value})
		case prints && secretName(name):
			j.note(secret, "$"+name)
		case sets:
			j.assignment(name, j.variable(name), true)
		}
	}
}
