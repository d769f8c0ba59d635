package policy

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
)

// wrap judges a wrapper and the command inside it. An allow rule reaches over the first span words
// of that command.
//
// Which programs wrap, where their command starts and which files they touch all come from cmdline's
// table. The cases by name in this file stay out of that table, because only the policy needs them:
// they are the other ways in which a wrapper runs code, such as a script in an option or on its input.
func (j *judge) wrap(name string, w cmdline.Wrapped, args []string, span int) {
	inner := w.Command
	ownArgs := w.Args[:len(w.Args)-len(inner)]
	options := cmdline.SplitArgs(ownArgs, w.Valued)
	j.note(ruleNamed(w.Effect), strings.Join(append([]string{name}, w.Verbs...), " "))
	if w.Effect == installs.name {
		j.installs = true
	}
	beforeInner := args[:len(args)-len(inner)] // Unlike ownArgs, these include the verbs and global options.
	j.noteEntries(name, beforeInner)
	j.writeAll(options.Values(w.Outputs))
	for _, file := range options.Values(w.Inputs) {
		j.read(file)
	}
	if w.Reach == cmdline.SameShell {
		if name != "command" || !hasOption(ownArgs, "-v -V") {
			j.runUnder(inner, span)
		}
		return
	}
	switch name {
	case "exec":
		j.note(session, name)
	case "ssh":
		// ProxyCommand and LocalCommand run on this machine.
		if strings.Contains(strings.ToLower(strings.Join(options.Values("-o"), " ")), "command") {
			j.note(opaque, "ssh -o with a command")
		}
	case "pnpm":
		if hasOption(beforeInner, "-c --shell-mode") {
			j.elsewhere(func() {
				j.inSubshell(func() { j.code(strings.Join(inner, " "), "sh") })
			})
		}
	case "flock":
		j.writeAll(options.Operands)
	case "sudo":
		if hasOption(ownArgs, "-e --edit") {
			j.writeAll(inner)
			return
		}
	}
	// A package's runner may work in another directory, as pnpm does with --recursive.
	isPlainRunner := oneOf(name, "npx pnpx bunx") && every(beforeInner, func(arg string) bool { return oneOf(arg, "-y --yes") })
	staysHere := w.Reach == cmdline.SameMachine || isPlainRunner
	j.inSubshell(func() {
		for _, option := range options.Options {
			if oneOf(option.Name, w.Dirs) {
				j.moveTo(option.Value)
			} else if name == "sudo" && option.Name == "-C" {
				// This takes a file descriptor, but the line's author may have meant env's -C.
				j.optionally(func() { j.moveTo(option.Value) })
			}
		}
		if first(inner) == "-" {
			inner = inner[1:]
			span--
		}
		for strings.Contains(first(inner), "=") && !w.Joins {
			variable, value, _ := strings.Cut(inner[0], "=")
			j.withoutAllow(func() { j.assignment(variable, []string{value}, true) })
			j.set(variable, []string{value})
			inner = inner[1:]
			span--
		}
		if staysHere {
			j.wrapped(name, w, options, inner, span)
		} else {
			j.elsewhere(func() { j.wrapped(name, w, options, inner, span) })
		}
	})
}

// wrapped judges what a wrapper runs: a script in an option, its command, or a shell on its input.
func (j *judge) wrapped(name string, w cmdline.Wrapped, options cmdline.Args, inner []string, span int) {
	scripts := options.Values("--command --call --run")
	if oneOf(name, "su runuser sg flock script npx pnpx bunx npm") {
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
	startsShell := len(inner) == 0 && len(scripts) == 0 && oneOf(name, "sudo doas su ssh script chroot")
	switch {
	case oneOf(name, "xargs parallel"):
		hasOwnInput := len(options.Values("-a --arg-file -d --delimiter")) > 0 || name == "parallel"
		switch walk := func() { j.xargs(name, options, inner, span) }; {
		case hasOwnInput:
			j.elsewhere(walk)
		case slices.Equal(j.stdin.names, []string{ownJob}):
			walk()
		default:
			j.withSearch(j.stdin.search, walk)
		}
	case len(inner) == 0 && name == "env":
		j.note(environment, name)
	case startsShell && (j.stdin.given || name == "script"):
		j.shellReads(name, "sh")
	case w.Joins && len(inner) > 0:
		j.code(strings.Join(inner, " "), "sh")
	default:
		j.runUnder(inner, span)
	}
}

// xargs judges the command of xargs or parallel, with each item that its input may hold.
func (j *judge) xargs(name string, options cmdline.Args, inner []string, span int) {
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
			j.runUnder(slices.Concat(inner, []string{item, item}), span) // It may be a source or a target.
		}
		return
	}
	if embedsInScript(inner, mark) && items[0] != download {
		items = []string{unknown}
	}
	for _, item := range union(nil, items, maxValues) {
		j.runUnder(replaced(inner, mark, item), span)
	}
}

// embedsInScript reports whether a file's name would become part of a script, as in `sh -c 'cat {}'`.
func embedsInScript(words []string, mark string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return strings.Contains(word, mark) && strings.Contains(word, " ")
	})
}

func replaced(words []string, mark, value string) []string {
	out := make([]string, len(words))
	for i, word := range words {
		out[i] = strings.ReplaceAll(word, mark, value)
	}
	return out
}
