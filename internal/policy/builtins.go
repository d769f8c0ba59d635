package policy

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/termlsp/termlsp/internal/cmdline"
)

// builtin judges the commands that change the shell itself, and reports whether this is one.
// An agent's terminal lasts, so these decide what later lines mean.
func (j *judge) builtin(name string, args []string) bool {
	words := operands(args, "")
	switch name {
	case "cd", "pushd", "popd":
		j.cd(name, words)
	case "eval":
		j.note(opaque, name)
		j.code(strings.Join(args, " "), j.shell.name)
	case "source", ".":
		j.sourced(first(words))
	case "alias":
		if len(words) > 1 || strings.ContainsAny(first(words), "="+unknown) {
			j.note(redefines, name)
		}
		for _, word := range words {
			if _, text, defines := strings.Cut(word, "="); defines {
				j.inSubshell(func() { j.code(text, j.shell.name) })
			}
		}
	case "trap":
		setsHandler := len(words) > 1 && words[0] != "" && words[0] != "-"
		if setsHandler || slices.Contains(words, "DEBUG") {
			j.note(redefines, name)
			j.optionally(func() { j.code(words[0], j.shell.name) })
		} else if len(words) > 0 {
			j.note(session, name)
		}
	case "export", "declare", "typeset", "local", "readonly":
		j.declared(name, args)
	case "unset":
		j.note(session, name)
		functions := hasOption(args, "-f")
		for _, variable := range words {
			j.set(variable, []string{unknown})
			if functions || !known(variable) || isSteering(variable) && tables().lists["options "+variable] == nil {
				j.note(redefines, "unset "+variable)
			}
		}
		j.subscripts(words)
	case "read", "mapfile", "readarray", "getopts":
		p := cmdline.SplitArgs(args, "-p -d -n -N -t -u -a -s -C -c")
		if name == "read" {
			p = cmdline.SplitArgs(args, "-p -d -n -N -t -u -a")
		} else if hasOption(args, "-C") {
			j.note(opaque, name+" -C")
		}
		j.readInto(append(p.Operands, p.Values("-a")...))
	case "printf", "print":
		if names := cmdline.SplitLeading(args, "-v").Values("-v"); len(names) > 0 {
			j.readInto(names)
			j.subscripts(args)
		}
		if name == "print" && hasOption(args, "-z -s -P") {
			j.note(opaque, name)
		}
	case "test", "[":
		if slices.Contains(args, "-v") {
			j.subscripts(args)
		}
	case "set", "setopt", "unsetopt", "shopt":
		j.shellOptions(name, args)
	case "printenv":
		if len(words) == 0 || !allKnown(words) {
			j.note(environment, name)
		} else if at := slices.IndexFunc(words, secretName); at >= 0 {
			j.note(secret, "$"+words[at])
		}
	default:
		return false
	}
	return true
}

// cd follows cd, pushd or popd. Where they go back to is not known.
func (j *judge) cd(name string, words []string) {
	if len(words) == 0 && name == "cd" {
		words = []string{j.home}
	}
	if len(words) == 0 || words[0] == "-" || name == "popd" || strings.HasPrefix(words[0], "+") {
		words = []string{unknown}
	}
	from := j.dirs
	var dirs []string
	for _, word := range words {
		j.dirs = from
		j.moveTo(word)
		dirs = union(dirs, j.dirs, maxDirs)
	}
	j.dirs = dirs
	if slices.ContainsFunc(dirs, j.isSystemDir) {
		j.note(session, name+" "+words[0])
	}
}

// sourced judges running a file in the shell itself. Only an activation is routine.
func (j *judge) sourced(file string) {
	j.note(session, "source "+file)
	switch {
	case strings.Contains(file, download), isStdin(file) && j.stdin.fetched:
		j.note(runsFetched, "source")
	case !known(file), j.wasFetched(file):
		j.note(opaque, "source")
	case !j.isActivationScript(file):
		j.read(file)
		j.note(redefines, "source "+file)
	}
}

// shellOptions judges set, shopt and the like. In fish, set assigns a variable.
func (j *judge) shellOptions(name string, args []string) {
	if name == "set" && j.shell.setAssigns {
		words := operands(args, "")
		j.note(session, name)
		if len(words) == 0 {
			j.note(environment, name)
			return
		}
		j.assignment(words[0], append(words[1:], ""), true)
		if hasOption(args, "-U --universal") {
			j.note(startup, "set -U")
		}
		return
	}
	if len(args) == 0 {
		if name == "set" {
			j.note(environment, name)
		}
		return
	}
	j.note(session, name)
	for _, arg := range args {
		if arg == "--" {
			break
		}
		harmlessLetters := len(arg) > 1 && strings.ContainsAny(arg[:1], "-+") &&
			strings.Trim(arg[1:], "euxvoEsqfCp") == ""
		if !harmlessLetters && !tables().lists["harmless-option"].has(arg) {
			j.note(redefines, name+" "+arg)
		}
	}
}

// function judges defining a function, and its body as if it were called.
func (j *judge) function(f *syntax.FuncDecl) {
	outer := j.functions
	for _, name := range append([]*syntax.Lit{f.Name}, f.Names...) {
		if name == nil {
			continue
		}
		j.functions = append(slices.Clip(j.functions), name.Value)
		j.note(session, "function "+name.Value)
		if j.isCommand(name.Value) {
			j.note(redefines, "function "+name.Value)
		}
	}
	j.words(f.Args)
	j.optionally(func() {
		j.vars = nil // It may be called at any time, with any values.
		j.elsewhere(func() { j.statement(f.Body) })
	})
	j.functions = outer
}

// isCommand reports whether a function of this name would stand in for a program or be called by the shell.
func (j *judge) isCommand(name string) bool {
	if tables().knows(programName(name)) || tables().lists["hook"].has(name) || strings.Contains(name, "/") {
		return true
	}
	if slices.ContainsFunc(j.rules.allow, func(prefix []string) bool { return prefix[0] == name }) {
		return true
	}
	holdsIt := func(dir string) bool { return j.lstat(dir + name).exists }
	return slices.ContainsFunc([]string{"/usr/bin/", "/bin/", "/usr/local/bin/"}, holdsIt)
}
