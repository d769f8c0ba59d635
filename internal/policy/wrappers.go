package policy

import (
	"slices"
	"strings"
)

// wrapper is a program that runs the command in its arguments.
type wrapper struct {
	verbs  []string // that come first, as in `uv run`
	rule   rule     // for the wrapper itself
	skip   int      // operands before the command
	joins  bool     // it gives its words to a shell
	valued string
}

// after returns the arguments that follow the wrapper's verbs.
func (w wrapper) after(name string, args []string) ([]string, bool) {
	for _, verb := range w.verbs {
		args = split(args, tables().globals[name], true).operands
		if first(args) != verb {
			return nil, false
		}
		args = args[1:]
	}
	return args, true
}

// located is a wrapper as one command uses it.
type located struct {
	wrapper
	args []string // after its verbs
}

func (w located) command() []string {
	words := split(w.args, w.valued, true).operands
	for range w.skip {
		words = split(rest(words), w.valued, true).operands
	}
	return words
}

// wrap judges a wrapper, and the command inside it, of which an allow rule spans some words.
func (j *judge) wrap(name string, w located, args, inner []string, span int) {
	own := w.args[:len(w.args)-len(inner)]
	options := split(own, w.valued, false)
	j.note(w.rule, strings.Join(append([]string{name}, w.verbs...), " "))
	if w.rule == installs {
		j.installs = true
	}
	j.lookUp(name, args[:len(args)-len(inner)])
	switch name {
	case "command", "builtin", "noglob", "nocorrect":
		if name != "command" || !has(own, "-v -V") {
			j.runUnder(inner, span) // in this very shell
		}
		return
	case "exec":
		if len(inner) == 0 || has(own, "-a") {
			j.note(session, name)
		}
	case "time", "strace", "ltrace":
		j.writeAll(options.values("-o --output"))
	case "flock":
		j.writeAll(options.operands)
	case "sudo":
		if has(own, "-e --edit") {
			j.writeAll(inner)
			return
		}
	}
	j.apart(func() {
		if oneOf(name, "env sudo") {
			for _, dir := range options.values("-C --chdir -D") {
				j.moveTo(dir)
			}
		}
		if first(inner) == "-" {
			inner, span = inner[1:], span-1
		}
		for strings.Contains(first(inner), "=") && !w.joins {
			variable, value, _ := strings.Cut(inner[0], "=")
			j.uncovered(func() { j.assignment(variable, []string{value}, true) })
			j.set(variable, []string{value})
			inner, span = inner[1:], span-1
		}
		j.wrapped(name, w, options, inner, span)
	})
}

func (j *judge) wrapped(name string, w located, options parsed, inner []string, span int) {
	scripts := options.values("--command --call --run")
	if oneOf(name, "su runuser sg flock script npx npm") {
		scripts = append(scripts, valuesOf(w.args, "-c")...)
	}
	for _, script := range scripts {
		j.code(script, "sh")
	}
	for _, text := range options.values("-S --split-string") {
		if name == "env" {
			j.note(opaque, "env -S")
			j.code("env "+text+" "+strings.Join(inner, " "), "sh")
		}
	}
	switch {
	case oneOf(name, "xargs parallel"):
		j.xargs(name, options, inner, span)
	case len(inner) == 0 && name == "env":
		j.note(environment, name)
	case len(inner) == 0 && len(scripts) == 0 && (j.stdin.given || name == "script") && oneOf(name, "sudo doas su ssh script chroot"):
		j.shellReads(name, "sh")
	case w.joins && len(inner) > 0:
		j.code(strings.Join(inner, " "), "sh")
	default:
		j.runUnder(inner, span)
	}
}

func (j *judge) uncovered(judge func()) {
	allowed := j.allowed
	j.allowed = false
	judge()
	j.allowed = allowed
}

func (j *judge) xargs(name string, options parsed, inner []string, span int) {
	for _, file := range options.values("-a --arg-file") {
		j.read(file)
	}
	items := []string{unknown}
	if j.stdin.fetched {
		items = []string{download}
	}
	items = append(items, strings.Fields(j.stdin.text)...)
	j.stdin = input{}
	if name == "parallel" {
		j.code(strings.Join(inner, " "), "sh")
	}
	if len(inner) == 0 {
		if name == "parallel" {
			j.note(opaque, "parallel runs its input")
		}
		return
	}
	mark := first(append(options.values("-I -J"), "{}"))
	if mark != "" && slices.ContainsFunc(inner, func(word string) bool { return strings.Contains(word, mark) }) {
		j.runUnder(replaced(inner, mark, items[0]), span)
	} else {
		j.runUnder(slices.Concat(inner, items), span)
	}
}

func replaced(words []string, mark, value string) []string {
	out := make([]string, len(words))
	for i, word := range words {
		out[i] = strings.ReplaceAll(word, mark, value)
	}
	return out
}

func (j *judge) find(args []string) {
	for oneOf(first(args), "-H -L -P -E -x") {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(arg string) bool { return isOption(arg) || oneOf(arg, "( !") })
	if end < 0 {
		end = len(args)
	}
	roots, name, narrowed := args[:end], "*", false
	if len(roots) == 0 {
		roots = []string{"."}
	}
	j.unsure("find", args)
	for args = args[end:]; len(args) > 0; args = rest(args) {
		switch args[0] {
		case "-name", "-iname", "-path", "-ipath", "-regex":
			args = args[1:]
			if name, narrowed = baseName(first(args)), narrowed || first(args) != "*"; name == "" {
				name = "*"
			}
		case "-mtime", "-mmin", "-newer", "-size", "-empty", "-user":
			narrowed = true
		case "-fprint", "-fprint0", "-fprintf", "-fls":
			j.write(first(args[1:]))
		case "-delete":
			j.note(deletes, "find -delete")
			for _, root := range roots {
				j.remove(found(root, name, narrowed), true)
			}
		case "-exec", "-execdir", "-ok", "-okdir":
			end := slices.IndexFunc(args, func(arg string) bool { return arg == ";" || arg == "+" })
			if end < 0 {
				end = len(args)
			}
			for _, root := range roots {
				j.foundCommand(args[1:end], found(root, name, narrowed))
			}
			args = args[end:]
		}
	}
}

// found is a pattern for what a search below root yields.
func found(root, name string, narrowed bool) string {
	if narrowed {
		return root + "/…/" + name
	}
	return root + "/*"
}

// foundCommand judges a command in which {} stands for each file that a search finds.
func (j *judge) foundCommand(words []string, file string) {
	if slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "{}") && strings.Contains(word, " ") }) {
		file = unknown // a file's name becomes part of a script
	}
	j.apart(func() { j.run(replaced(words, "{}", file)) })
}

func (j *judge) fd(args []string) {
	j.unsure("fd", args)
	at := slices.IndexFunc(args, func(arg string) bool { return has([]string{arg}, "-x -X --exec --exec-batch") })
	if at < 0 {
		return
	}
	if !oneOf(args[at], "-x -X --exec --exec-batch") {
		j.note(opaque, "fd "+args[at])
	}
	j.foundCommand(append(slices.Clone(args[at+1:]), "{}"), "./"+unknown)
}

// unsure notes an argument that could turn out to be an option which writes or runs something.
func (j *judge) unsure(name string, args []string) {
	if slices.ContainsFunc(args, func(arg string) bool { return !known(arg) }) {
		j.note(unresolved, name)
	}
}
