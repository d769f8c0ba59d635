package policy

import (
	"path"
	"slices"
	"strings"
)

// foundBelow is the made-up directory in the pattern of a narrowed search.
const foundBelow = "/…/"

// search is a find that yields only files with certain names.
type search struct {
	patterns []string // as findResults gives them
	names    []string
}

func (s *search) matches(name string) bool {
	return slices.ContainsFunc(s.names, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}

// searchByName reads a find that surely acts on no file without one of some names. For any other it returns nil.
func searchByName(args []string) *search {
	s := &search{patterns: findResults(args)}
	args = args[max(0, slices.IndexFunc(args, func(arg string) bool { return isOption(arg) || oneOf(arg, "( !") })):]
	for len(args) > 0 {
		length := 1
		switch {
		case oneOf(args[0], "! -not") && len(args) > 2 && oneOf(args[1], "-path -name"):
			length = 3
		case oneOf(args[0], "-type -maxdepth -mindepth -path"):
			length = 2
		case oneOf(args[0], "-prune -depth -xdev"):
		case s.names == nil && oneOf(args[0], "-name ("):
			s.names, length = alternativeNames(args)
			if s.names == nil {
				return nil
			}
		case oneOf(args[0], "-delete -print -print0 -exec"):
			if s.names == nil { // A name that comes later does not narrow this action.
				s.names = []string{"*"}
			}
			if args[0] == "-exec" {
				length = execEnd(args) + 1
			}
		default:
			return nil
		}
		args = args[min(length, len(args)):]
	}
	if s.names == nil || !allKnown(s.names) || strings.ContainsAny(strings.Join(s.names, ""), `[\/`) {
		return nil
	}
	return s
}

// alternativeNames reads `-name A`, or `( -name A -o -name B )`, and says how many words that takes.
func alternativeNames(args []string) (names []string, length int) {
	if args[0] == "-name" {
		return []string{first(args[1:])}, 2
	}
	for at := 1; at+2 < len(args) && args[at] == "-name"; at += 3 {
		names = append(names, args[at+1])
		if args[at+2] == ")" {
			return names, at + 3
		}
		if !oneOf(args[at+2], "-o -or") {
			break
		}
	}
	return nil, 0
}

// execEnd returns where the command of an action such as -exec ends.
func execEnd(args []string) int {
	end := 1
	for end < len(args) && args[end] != ";" && (args[end] != "+" || args[end-1] != "{}") {
		end++
	}
	return end
}

// withSearch judges commands whose files come from a search, which may be nil.
func (j *judge) withSearch(s *search, walk func()) {
	if s == nil { // Its patterns only hint at the files.
		j.elsewhere(walk)
		return
	}
	outer := j.finder
	j.finder = s
	walk()
	j.finder = outer
}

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
	j.withSearch(searchByName(args), func() { j.findActions(args) })
}

func (j *judge) findActions(args []string) {
	files := findResults(args)
	for ; len(args) > 0; args = rest(args) {
		switch args[0] {
		case "-fprint", "-fprint0", "-fprintf", "-fls":
			j.write(first(args[1:]))
		case "-delete":
			j.deletion(deletes, "find -delete", files)
			for _, file := range files {
				j.remove(file, true)
			}
		case "-exec", "-execdir", "-ok", "-okdir":
			end := execEnd(args)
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
		return root + foundBelow + name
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
