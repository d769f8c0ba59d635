package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/shellint"
)

// baseName returns what follows the last slash or backslash.
func baseName(word string) string { return word[strings.LastIndexAny(word, `/\`)+1:] }

// programName is the name by which the tables know a program. Case is folded, as some file systems do.
func programName(word string) string {
	name := strings.TrimSuffix(strings.ToLower(baseName(word)), ".exe")
	if stem := strings.TrimRight(name, "0123456789."); oneOf(stem, "python pypy pip perl ruby php lua") {
		return stem
	}
	if strings.HasPrefix(name, "mkfs.") {
		return "mkfs"
	}
	return name
}

// isInstalled reports whether a word names the machine's own program, not some file of the same name.
func isInstalled(word string) bool {
	dir, _ := path.Split(word)
	return dir == "" || oneOf(dir, "/bin/ /usr/bin/ /usr/local/bin/ /sbin/ /usr/sbin/ /opt/homebrew/bin/")
}

// run judges one command, given its expanded words.
func (j *judge) run(words []string) { j.runUnder(words, 0) }

// runUnder judges a command inside a wrapper. An allow rule for the wrapper reaches over the first
// span of its words: with the rule `sudo apt-get`, span is 1 for `apt-get remove x`.
func (j *judge) runUnder(words []string, span int) {
	j.steps += len(words)
	if len(words) == 0 || !j.enter() {
		return
	}
	defer j.leave()
	j.applyDenyAndAsk(words)
	span = max(span, j.allowedSpan(words))
	outer := j.cover
	j.cover = coverable
	if span > 0 {
		j.cover = covered
	}
	defer func() { j.cover = outer }()

	name := programName(words[0])
	args := words[1:]
	if alias := tables().aliases[name]; alias != "" {
		name = alias
		j.applyDenyAndAsk(append([]string{name}, args...))
	}
	switch {
	case strings.Contains(words[0], download):
		j.note(runsFetched, "as a command")
	case !known(words[0]), isPattern(words[0]) && name != "[":
		j.note(opaque, "the program's name is computed")
	case strings.HasSuffix(name, ".sh"):
		j.runsScript(words[0], "bash")
	case !isInstalled(words[0]):
		j.runsFile(words[0])
	}
	if wrapper, ok := cmdline.FindWrapper(name, args); ok {
		j.wrap(name, wrapper, args, span-(len(words)-len(wrapper.Command)))
	} else if !j.specialProgram(name, args) {
		j.ordinaryProgram(name, args)
	}
}

// specialProgram judges a program whose arguments need reading, and reports whether this is one.
func (j *judge) specialProgram(name string, args []string) bool {
	handled := j.builtin(name, args) ||
		j.fileTool(name, args) ||
		j.textTool(name, args) ||
		j.networkTool(name, args) ||
		j.interpreter(name, args)
	if handled {
		j.note(reads, "")
		return true
	}
	switch name {
	case "git":
		j.git(args)
	case "termlsp":
		j.termlsp(args)
	case "kill":
		j.kill(args)
	case "mktemp":
		j.traces.mktemp = true
		j.ordinaryProgram(name, args)
	default:
		return false
	}
	return true
}

// ordinaryProgram judges a program by the table alone.
func (j *judge) ordinaryProgram(name string, args []string) {
	t := tables()
	matched := j.noteEntries(name, args)
	if !matched && t.inert[name] {
		j.note(reads, "")
		return
	}
	if !matched && (t.viewers[name] || t.onlyReads(name, args)) {
		j.view(name, args)
		return
	}
	j.mayChange(name)
	j.pathArguments(args)
	j.traces.movedHead = j.traces.movedHead || oneOf(name, "gh glab gt jj")
	if name == "docker" {
		for _, volume := range valuesOf(args, "-v --volume") {
			if source, _, _ := strings.Cut(volume, ":"); j.kindOf(source)&(system|topLevel|holdsProtected) != 0 {
				j.note(escalates, "a container that mounts "+source)
			}
		}
	}
	if !matched && !t.routine[name] {
		j.noteEntriesOf("*", name, args)
		j.unlistedWrapper(args)
	}
	if shellint.IsShell(name) { // It has no dialect, so its script cannot be found among its arguments.
		j.note(opaque, "the shell "+name)
	}
}

// noteEntries notes every entry of the program's that the arguments match, and reports whether there is one.
func (j *judge) noteEntries(name string, args []string) bool {
	return j.noteEntriesOf(name, name, args)
}

// noteEntriesOf is like noteEntries, but takes the entries under another key, such as "*".
func (j *judge) noteEntriesOf(key, name string, args []string) (matched bool) {
	for _, e := range tables().entries[key] {
		if e.matches(args) {
			matched = true
			j.installs = j.installs || e.rule == installs
			j.note(e.rule, summary(name, args))
		}
	}
	return matched
}

// summary names a command by its first words. An option's value is left out: it may be a secret.
func summary(name string, args []string) string {
	for _, arg := range args[:min(2, len(args))] {
		if isOption(arg) || strings.ContainsAny(arg, "=:@ ") {
			break
		}
		name += " " + arg
	}
	return name
}

// mayChange notes a command whose effects are not known, and which may have them where it runs.
func (j *judge) mayChange(name string) {
	j.note(changes, name)
	for _, dir := range j.dirs {
		if j.isSystemDir(dir) {
			j.note(systemCwd, dir)
		} else {
			j.noteProtected(j.classify(dir)&(termlspFile|secretFile|startupFile), dir)
		}
	}
}

// view judges a program that prints the files which it is given.
func (j *judge) view(name string, args []string) {
	j.note(reads, "")
	for _, arg := range args {
		if _, value, joined := strings.Cut(arg, "="); isOption(arg) && joined {
			j.read(value)
		} else if !isOption(arg) {
			j.read(arg)
		}
	}
	if name == "less" && anyHasPrefix(args, "+") {
		j.note(opaque, "less with commands")
	}
	if name == "diff" {
		for _, arg := range operands(args, "") {
			j.readTree(arg)
		}
	}
}

// pathArguments judges the paths given to a program that may do anything with them.
func (j *judge) pathArguments(args []string) {
	const outputOptions = "-o -out --out --output --output-file --outfile --outdir --out-dir --outDir " +
		"--target-dir --target --prefix"
	for i, arg := range args {
		option := ""
		if name, value, joined := strings.Cut(arg, "="); joined {
			option = name
			arg = value
		} else if i > 0 {
			option = args[i-1]
		}
		arg = j.expandTilde(strings.TrimPrefix(arg, "@"))
		switch {
		case isOption(arg), isProse(arg), oneOf(option, "--env-file --exclude --ignore"):
		case !known(arg) && !strings.Contains(arg, "/"):
		case known(arg) && oneOf(option, outputOptions):
			j.write(arg)
		case !strings.Contains(arg, "://"):
			j.traceWrite(arg, true)
			// A colon may join paths, as in host:path or a container's volume.
			for part := range strings.SplitSeq(arg, ":") {
				j.noteProtected(j.kindOf(part)&^(system|topLevel|anyPath), part)
			}
		}
	}
}

// isProse tells a text, such as a message, from a path. A path may have a space too, as many on macOS do.
func isProse(arg string) bool {
	startsAsPath := isAbs(arg) || strings.HasPrefix(arg, "./") || strings.HasPrefix(arg, "../") ||
		strings.HasPrefix(arg, "Library/")
	return strings.Contains(arg, "\n") || strings.Contains(arg, " ") && !startsAsPath
}

// unlistedWrapper allows for a wrapper that the table lacks, as in `some-tool rm -rf x`. It looks only
// for the few dangerous commands whose names are unlikely to be ordinary arguments.
func (j *judge) unlistedWrapper(args []string) {
	at := slices.IndexFunc(args, func(arg string) bool {
		return isInstalled(arg) && oneOf(baseName(arg), "rm sudo doas shred dd sh bash zsh git")
	})
	if at >= 0 && at+1 < len(args) && (baseName(args[at]) != "git" || oneOf(args[at+1], "push reset clean")) {
		j.elsewhere(func() {
			j.inSubshell(func() { j.run(args[at:]) })
		})
	}
}

// termlsp judges our own command line, through which an agent could otherwise reach round the policy.
func (j *judge) termlsp(args []string) {
	words := cmdline.SplitLeading(args, "--shell --clientProcessId").Operands
	switch verb := first(words); {
	case verb == "run":
		p := cmdline.SplitLeading(words[1:], "--shell")
		j.note(changes, "termlsp run")
		j.inSubshell(func() {
			if len(p.Operands) != 1 {
				j.run(p.Operands)
			}
			for _, shell := range append(valuesOf(args[:len(args)-len(p.Operands)], "--shell"), j.shell.name) {
				if !isInstalled(shell) {
					j.runsFile(shell)
				}
				if len(p.Operands) == 1 {
					j.code(p.Operands[0], shell)
				}
			}
		})
	case verb == "policy" && (len(words) == 1 || oneOf(words[1], "check -h --help")):
		j.note(reads, "")
	case oneOf(verb, "help version integration") || verb == "" && !hasOption(args, "--stdio"):
		j.note(reads, "")
	case oneOf(verb, "doctor explain ask") || verb == "fix" && len(operands(words, "")) == 1:
		j.note(changes, "termlsp "+verb)
	default:
		j.note(self, "termlsp "+verb)
	}
}

// noteUnknownArgs notes an argument that could turn out to be an option which writes or runs something.
func (j *judge) noteUnknownArgs(name string, args []string) {
	if !allKnown(args) {
		j.note(unresolved, name)
	}
}
