package policy

import (
	"slices"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
)

// language says how an interpreter is given code, and which of its other options take a value.
type language struct{ inline, valued string }

var languages = map[string]language{
	"python":    {inline: "-c", valued: "-m -W -X"},
	"node":      {inline: "-e --eval -p --print", valued: "-r --require --import --loader"},
	"perl":      {inline: "-e -E", valued: "-I -M"},
	"ruby":      {inline: "-e", valued: "-I -r"},
	"php":       {inline: "-r", valued: "-d -S -t"},
	"lua":       {inline: "-e", valued: "-l"},
	"rscript":   {inline: "-e"},
	"osascript": {inline: "-e", valued: "-l"},
}

// interpreter judges the programs that run code from their arguments or input, and reports whether
// this is one.
func (j *judge) interpreter(name string, args []string) bool {
	if l, ok := languages[name]; ok {
		j.interpret(name, l, args)
		return true
	}
	switch shell, isShell := dialects[name]; {
	case shell.joinsArgs:
		j.windowsShell(name, args)
	case isShell:
		j.inSubshell(func() { j.startShell(name, args) })
	case name == "invoke-expression":
		j.shellReads(name, "pwsh")
	case oneOf(name, "psql mysql sqlite3 mongosh redis-cli"):
		j.mayChange(name)
		j.pathArguments(args)
		if tables().patterns["destructive-query"].MatchString(strings.Join(args, " ") + " " + j.stdin.text) {
			j.note(deletes, name)
		}
	default:
		return false
	}
	return true
}

func isStdin(file string) bool { return oneOf(file, "- /dev/stdin /dev/fd/0 /proc/self/fd/0") }

// startShell judges starting a shell with a script in an argument, in a file or on its input.
func (j *judge) startShell(name string, args []string) {
	args = slices.Clone(args)
	for i, arg := range args {
		if len(arg) > 1 && arg[0] == '+' { // A shell's +o takes a value just as its -o does.
			args[i] = "-" + arg[1:]
		}
	}
	scriptOptions := "--command " + dialects[name].scriptOptions
	p := cmdline.SplitLeading(args, "-o -O --rcfile --init-file -C --init-command "+scriptOptions)
	options := args[:len(args)-len(p.Operands)]
	hasInitCommand := !dialects[name].hasGrammar() && len(p.Values("--rcfile --init-file -C --init-command")) > 0
	if hasInitCommand || hasOption(options, "--rcfile --init-file") {
		j.note(opaque, name+" with other start-up commands")
	}
	scripts := p.Values(scriptOptions)
	if hasOption(options, "-c") {
		scripts = append(scripts, first(p.Operands))
	}
	j.vars = nil
	parameters := rest(p.Operands)
	for i, arg := range parameters[:min(len(parameters), 10)] { // These become $0 to $9.
		j.set(strconv.Itoa(i), []string{arg})
	}
	for _, script := range scripts {
		j.code(script, name)
	}
	switch {
	case len(scripts) > 0:
		j.note(changes, name+" -c")
	case hasExactOption(options, "--version --help"):
	case len(p.Operands) == 0 || hasOption(options, "-s") || isStdin(p.Operands[0]):
		j.shellReads(name, name)
	default:
		j.applyDenyAndAsk(p.Operands)
		j.runsScript(p.Operands[0], name)
		j.pathArguments(p.Operands)
	}
}

// windowsShell judges starting a shell whose script is all the arguments after -c or /c.
func (j *judge) windowsShell(name string, args []string) {
	at := slices.IndexFunc(args, func(arg string) bool { return oneOf(strings.ToLower(arg), "-c -command /c") })
	runsFile := slices.ContainsFunc(args, func(arg string) bool { return strings.HasSuffix(arg, ".ps1") })
	if at >= 0 {
		j.inSubshell(func() { j.code(strings.Join(args[at+1:], " "), name) })
	} else if j.stdin.given || !runsFile {
		j.shellReads(name, name)
	}
	j.mayChange(name)
}

// shellReads judges a shell that takes its commands from standard input.
func (j *judge) shellReads(name, shell string) {
	stdin := j.stdin
	j.stdin = input{}
	switch {
	case stdin.fetched:
		j.note(runsFetched, name)
	case stdin.file:
		j.mayChange(name)
	case stdin.text != "":
		j.code(stdin.text, shell)
		fallthrough
	default:
		j.note(opaque, name+" runs its input")
	}
	j.stdin = stdin
}

// interpret judges an interpreter of another language than the shell's.
func (j *judge) interpret(name string, l language, args []string) {
	if len(args) == 1 && (oneOf(args[0], "--version -V --help -h") || name == "node" && args[0] == "-v") {
		return
	}
	j.mayChange(name)
	j.noteEntries(name, args)
	if command := moduleCommand(l, args); name == "python" && command != nil {
		j.inSubshell(func() { j.run(command) })
		return
	}
	if name == "node" && first(args) == "-pe" {
		args = append([]string{"-e"}, args[1:]...)
	}
	p := cmdline.SplitLeading(args, l.inline+" "+l.valued)
	j.pathArguments(p.Operands)
	if oneOf(name, "perl ruby") && hasOption(args[:len(args)-len(p.Operands)], "-i") {
		j.writeAll(p.Operands)
	}
	code := p.Values(l.inline)
	switch {
	case len(code) > 0:
		j.inlineCode(name, strings.Join(code, "\n"))
	case len(p.Operands) > 0 && !isStdin(p.Operands[0]):
		j.runsFile(p.Operands[0])
	case j.stdin.fetched:
		j.note(runsFetched, name)
	case j.stdin.text != "":
		j.inlineCode(name, j.stdin.text)
	case j.stdin.given && !j.stdin.file:
		j.note(opaque, name+" runs its input")
	}
}

// moduleCommand returns `pip install x` for Python's arguments `-m pip install x`, or nil.
func moduleCommand(python language, args []string) []string {
	at := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-m") })
	if at < 0 || len(cmdline.SplitLeading(args[:at], python.valued).Operands) > 0 || hasOption(args[:at], python.inline) {
		return nil
	}
	command := args[at+1:]
	if attached := args[at][len("-m"):]; attached != "" || len(command) == 0 {
		return append([]string{attached}, command...)
	}
	return command
}

// inlineCode looks through code in another language for signs of what would be high on a command line.
func (j *judge) inlineCode(name, code string) {
	switch {
	case strings.Contains(code, download):
		j.note(runsFetched, name)
	case strings.TrimSpace(code) == unknown:
		j.note(opaque, "code that is built as the line runs")
	case oneOf(name, "perl ruby php") && strings.Contains(code, "`"), name == "osascript":
		j.note(opaque, name+" code that may run commands")
	}
	if sign := tables().patterns["dangerous-code"].FindString(code); sign != "" {
		j.note(opaque, name+" code with "+strings.Trim(sign, " (\t\n"))
	}
	for word := range strings.FieldsFuncSeq(code, func(r rune) bool { return r == '"' || r == '\'' }) {
		word = strings.TrimLeft(word, "<> ") // Perl's open takes a mode before the name.
		if strings.ContainsAny(word, "./") && !strings.ContainsAny(word, " \n(*[") {
			k := j.kindOf(j.expandTilde(word))
			j.noteProtected(k, word)
			if k&system != 0 && strings.Count(word, "/") > 1 {
				j.note(opaque, name+" code with "+word)
			}
		}
	}
}

// runsFile judges running a script or a program by its path.
func (j *judge) runsFile(file string) {
	switch {
	case strings.Contains(file, download):
		j.note(runsFetched, "as a script")
	case j.wasFetched(file):
		j.note(opaque, "it runs the download "+file)
	case !startsKnown(file), strings.HasPrefix(file, "/dev/"), strings.HasPrefix(file, "/proc/"):
		j.note(opaque, "a script that is built as the line runs")
	}
	j.mayChange(file)
}

// runsScript judges running a shell script, and its text too if this very line wrote it.
func (j *judge) runsScript(file, shell string) {
	j.runsFile(file)
	if text := j.writtenText[baseName(file)]; text != "" {
		j.inSubshell(func() { j.code(text, shell) })
	}
}
