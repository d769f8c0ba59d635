package policy

import "slices"

// findResults returns patterns for the files that find would yield.
func findResults(args []string) (patterns []string) {
	for oneOf(first(args), "-H -L -P -E -x") {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(arg string) bool { return isOption(arg) || oneOf(arg, "( !") })
	if end < 0 {
		end = len(args)
	}
	roots := args[:end]
	names := []string{"*"}
	narrowed := false
	if len(roots) == 0 {
		roots = []string{"."}
	}
	for i := end; i < len(args)-1; i++ {
		switch {
		case i > 0 && oneOf(args[i-1], "! -not"): // A negated test may leave nearly everything.
		case oneOf(args[i], "-name -iname -path -ipath -regex") && args[i+1] != "*":
			names = union(names, []string{baseName(args[i+1])}, maxDirs)
			narrowed = true
		case oneOf(args[i], "-mtime -mmin -newer -size -empty -user"):
			narrowed = true
		}
	}
	for _, root := range union(nil, roots, maxValues) {
		for _, name := range names {
			patterns = append(patterns, resultPattern(root, name, narrowed))
		}
	}
	return patterns
}

// find judges the actions of find, for each file that it may yield.
func (j *judge) find(args []string) {
	j.noteUnknownArgs("find", args)
	files := findResults(args)
	for ; len(args) > 0; args = rest(args) {
		switch args[0] {
		case "-fprint", "-fprint0", "-fprintf", "-fls":
			j.write(first(args[1:]))
		case "-delete":
			j.note(deletes, "find -delete")
			for _, file := range files {
				j.remove(file, true)
			}
		case "-exec", "-execdir", "-ok", "-okdir":
			end := 1
			for end < len(args) && args[end] != ";" && (args[end] != "+" || args[end-1] != "{}") {
				end++
			}
			for _, file := range files {
				j.foundCommand(args[1:end], file)
			}
			args = args[end:]
		}
	}
}

// resultPattern returns a pattern for what a search below root yields. The pattern of a narrowed search has
// a made-up directory in it, so that it is not taken for all that root holds.
func resultPattern(root, name string, narrowed bool) string {
	if narrowed {
		return root + "/…/" + name
	}
	return root + "/*"
}

// foundCommand judges a command in which {} stands for each file that a search finds.
func (j *judge) foundCommand(words []string, file string) {
	if embedsInScript(words, "{}") {
		file = unknown
	}
	j.inSubshell(func() { j.run(replaced(words, "{}", file)) })
}

// fd judges the command that fd runs, if there is one.
func (j *judge) fd(args []string) {
	j.noteUnknownArgs("fd", args)
	at := slices.IndexFunc(args, func(arg string) bool { return hasOption([]string{arg}, "-x -X --exec --exec-batch") })
	if at < 0 {
		return
	}
	if !oneOf(args[at], "-x -X --exec --exec-batch") {
		j.note(opaque, "fd "+args[at])
	}
	j.foundCommand(append(slices.Clone(args[at+1:]), "{}"), "./"+unknown)
}
