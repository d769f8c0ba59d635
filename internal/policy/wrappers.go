package policy

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
)

// wrap judges a wrapper, and the command inside it, of which an allow rule spans some words.
func (j *judge) wrap(name string, w cmdline.Wrapped, args, inner []string, span int) {
	own := w.Args[:len(w.Args)-len(inner)]
	options := cmdline.SplitArgs(own, w.Valued)
	j.note(ruleNamed(w.Effect), strings.Join(append([]string{name}, w.Verbs...), " "))
	if w.Effect == installs.name {
		j.installs = true
	}
	j.lookUp(name, args[:len(args)-len(inner)])
	j.writeAll(options.Values(w.Outputs))
	switch name {
	case "command", "builtin", "noglob", "nocorrect":
		if name != "command" || !has(own, "-v -V") {
			j.runUnder(inner, span) // in this very shell
		}
		return
	case "exec":
		j.note(session, name)
	case "ssh":
		if slices.ContainsFunc(options.Values("-o"), func(setting string) bool { return strings.Contains(strings.ToLower(setting), "command") }) {
			j.note(opaque, "ssh -o with a command")
		}
	case "flock":
		j.writeAll(options.Operands)
	case "sudo":
		if has(own, "-e --edit") {
			j.writeAll(inner)
			return
		}
	}
	j.apart(func() {
		if oneOf(name, "env sudo") {
			for _, dir := range options.Values("-C --chdir -D") {
				j.moveTo(dir)
			}
		}
		if first(inner) == "-" {
			inner, span = inner[1:], span-1
		}
		for strings.Contains(first(inner), "=") && !w.Joins {
			variable, value, _ := strings.Cut(inner[0], "=")
			j.uncovered(func() { j.assignment(variable, []string{value}, true) })
			j.set(variable, []string{value})
			inner, span = inner[1:], span-1
		}
		j.wrapped(name, w, options, inner, span)
	})
}

func (j *judge) wrapped(name string, w cmdline.Wrapped, options cmdline.Args, inner []string, span int) {
	scripts := options.Values("--command --call --run")
	if oneOf(name, "su runuser sg flock script npx npm") {
		scripts = append(scripts, valuesOf(w.Args, "-c")...)
	}
	for _, script := range scripts {
		j.code(script, "sh")
	}
	for _, text := range options.Values("-S --split-string") {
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
	case w.Joins && len(inner) > 0:
		j.code(strings.Join(inner, " "), "sh")
	default:
		j.runUnder(inner, span)
	}
}

// uncovered judges what no allow rule covers.
func (j *judge) uncovered(walk func()) {
	allowed := j.allowed
	j.allowed = false
	walk()
	j.allowed = allowed
}

func (j *judge) xargs(name string, options cmdline.Args, inner []string, span int) {
	for _, file := range options.Values("-a --arg-file") {
		j.read(file)
	}
	items := []string{unknown}
	if j.stdin.fetched {
		items = []string{download}
	} else if len(j.stdin.names) > 0 {
		items = slices.Clone(j.stdin.names)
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
	mark := first(append(options.Values("-I -J"), "{}"))
	if mark == "" || !slices.ContainsFunc(inner, func(word string) bool { return strings.Contains(word, mark) }) {
		for _, item := range union(nil, items, maxValues) {
			j.runUnder(slices.Concat(inner, []string{item, item}), span) // as a source and as a target
		}
		return
	}
	if embeds(inner, mark) && items[0] != download {
		items = []string{unknown}
	}
	for _, item := range union(nil, items, maxValues) {
		j.runUnder(replaced(inner, mark, item), span)
	}
}

// embeds reports whether a file's name would become part of a script.
func embeds(words []string, mark string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, mark) && strings.Contains(word, " ") })
}

func replaced(words []string, mark, value string) []string {
	out := make([]string, len(words))
	for i, word := range words {
		out[i] = strings.ReplaceAll(word, mark, value)
	}
	return out
}
