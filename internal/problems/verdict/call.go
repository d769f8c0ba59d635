package verdict

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
)

// call is what one line asks of a known tool.
type call struct {
	*tool
	family *checker
	disk   Disk
	step   cmdline.Step
	args   []string // those after the tool's command
	split  cmdline.Args
	dir    string // where it works, as the command spells that

	// follows are the calls of its script that must have passed for it to run.
	follows []*call

	hidesFilter bool // The value of a filter is a variable.
	isMerged    bool // It stands for any one of several.
	isIdle      bool
	scopes      []record.Scope
	selection   []record.Filter
	conditions  record.Conditions
}

// callsOf returns a call for each row of tools that a step matches.
func callsOf(step cmdline.Step, disk Disk) (calls []*call) {
	words := toolWords(step.Args)
	for i := range tools {
		for _, command := range tools[i].commands {
			if args, ok := afterCommand(words, command); ok {
				calls = append(calls, newCall(&tools[i], step, args, disk))
				break
			}
		}
	}
	return calls
}

// toolWords looks through the programs that are no wrappers, but may be told to run a tool: `python -m pytest`,
// `yarn jest`. The first word that it returns has no directory and no version.
func toolWords(args []string) []string {
	program := plainName(args[0])
	rest := args[1:]
	module := slices.Index(rest, "-m")
	django := slices.IndexFunc(rest, func(word string) bool { return filepath.Base(word) == "manage.py" })
	switch {
	case cmdline.OneOf(program, "python py pypy coverage") && module >= 0 && module+1 < len(rest):
		return toolWords(rest[module+1:])
	case cmdline.OneOf(program, "python py pypy coverage") && django >= 0:
		return toolWords(rest[django:])
	case cmdline.OneOf(program, "yarn pnpm ccache sccache nyc c8") && len(rest) > 0 && !cmdline.IsOption(rest[0]):
		return toolWords(rest)
	case program == "go" && len(rest) > 1 && rest[0] == "tool":
		return toolWords(rest[1:])
	}
	return append([]string{program}, rest...)
}

// plainName turns /usr/bin/python3.12 into python, and x86_64-linux-gnu-gcc-12 into gcc.
func plainName(program string) string {
	name := strings.TrimSuffix(filepath.Base(program), ".exe")
	unversioned := strings.TrimRight(name, "0123456789.-")
	if cmdline.OneOf(unversioned, "python pypy gcc g++ clang clang++ ruby perl") {
		return unversioned
	}
	if last := unversioned[strings.LastIndexByte(unversioned, '-')+1:]; cmdline.OneOf(last, "gcc g++") {
		return last
	}
	return name
}

// afterCommand returns the arguments of words that start with a command. Options may stand before a verb, as in
// `go -C dir test` or `cargo +nightly test`.
func afterCommand(words []string, command string) (args []string, ok bool) {
	args = words
	for i, alternatives := range strings.Split(command, " ") {
		isIt := func(word string) bool { return slices.Contains(strings.Split(alternatives, ","), word) }
		at := slices.IndexFunc(args, isIt)
		if at < 0 || i == 0 && at > 0 {
			return nil, false
		}
		before := cmdline.SplitArgs(args[:at], cmdline.GlobalOptions(words[0])+" --import --require --loader").Operands
		if slices.ContainsFunc(before, func(word string) bool { return !strings.HasPrefix(word, "+") }) {
			return nil, false
		}
		args = slices.Concat(args[:at], args[at+1:])
	}
	return slices.DeleteFunc(args, func(word string) bool { return strings.HasPrefix(word, "+") }), true
}

func newCall(t *tool, step cmdline.Step, args []string, disk Disk) *call {
	variables := variablesOf(step)
	for _, variable := range variables {
		if value, found := strings.CutPrefix(variable, t.variable+"="); found && t.variable != "" {
			args = slices.Concat(strings.Fields(value), args)
		}
	}
	// A test's own options come after a "--", and are read like the others.
	args = slices.DeleteFunc(slices.Clone(args), func(word string) bool { return word == "--" })
	c := &call{tool: t, family: checkerNamed(t.checker), disk: disk, step: step, args: args, dir: step.Dir}
	valued := []string{t.valued}
	for _, option := range t.filters {
		valued = append(valued, option.names)
	}
	c.split = cmdline.SplitArgs(args, strings.Join(valued, " "))
	if cmdline.GlobalOptions(step.Program()) != "" {
		for _, dir := range c.values("-C") {
			c.dir = cmdline.Resolve(c.dir, dir)
		}
	}
	c.isIdle = c.has(t.idle + " --help -h --version")
	// To take a wider option out of the configuration is a way to mend what it has found, so those do not count.
	c.conditions.Wider = append(c.given(t.wider), strings.Fields(t.also)...)
	c.addStandingOptions(strings.Join(valued, " "))
	c.conditions.Narrower = c.given(t.narrower)
	if c.has(t.errorsOnly) {
		c.selection = append(c.selection, onlyErrors)
	}
	if c.family.kind == record.TestProblem {
		c.conditions.Setting = c.setting()
		c.conditions.Variables = fingerprints(variables)
	}
	for _, option := range t.filters {
		c.addFilter(option)
	}
	operands := slices.DeleteFunc(slices.Clone(c.split.Operands), c.isComputed)
	hasOthers := len(operands) < len(c.split.Operands) || slices.Contains(step.Words, "xargs")
	c.conditions.Unsure = c.conditions.Unsure || hasOthers
	if len(operands) == 0 && t.fallback != "" && !hasOthers {
		operands = []string{t.fallback}
	}
	switch {
	case len(operands) == 0 && hasOthers:
	case t.operands != nil:
		t.operands(c, operands)
	default:
		paths(c, operands)
	}
	if len(c.split.Operands) == 0 && c.checker != "tsc" && (c.checker != "mypy" || !c.has("-p -m")) {
		c.followConfiguration(c.path("."))
	}
	return c
}

// setting lists what the line gives its tests besides selectors: variables, a configuration, and options of the
// project's own.
func (c *call) setting() (hashes []string) {
	if c.checker == goTest { // All that may skip one of its tests can be read, so Variables is enough.
		return nil
	}
	for _, assignment := range assignments(c.step) {
		if name, _, _ := strings.Cut(assignment, "="); name != c.variable {
			hashes = append(hashes, hash([]string{assignment}))
		}
	}
	for _, file := range c.values("-c --config") {
		hashes = append(hashes, configurationMark+hash([]string{c.path(file)}))
	}
	for _, arg := range c.args {
		name, _, _ := strings.Cut(arg, "=")
		if c.checker == "pytest" && strings.HasPrefix(name, "--") && !cmdline.OneOf(name, c.valued+" "+pytestOptions) {
			hashes = append(hashes, hash([]string{arg}))
		}
	}
	return hashes
}

// configurationMark starts the setting that stands for a file of configuration.
const configurationMark = "configuration "

// configurationOf returns "" for a run that was not given one.
func configurationOf(conditions record.Conditions) string {
	for _, setting := range conditions.Setting {
		if strings.HasPrefix(setting, configurationMark) {
			return setting
		}
	}
	return ""
}

// pytestOptions are its own, and those of its usual plugins, that take no value.
const pytestOptions = "--lf --last-failed --ff --failed-first --sw --stepwise --pdb --cov --no-cov --no-header " +
	"--verbose --quiet --exitfirst --showlocals --disable-warnings --strict-markers --deselect --ignore"

// isComputed is like the function, but knows the words that the user has quoted.
func (c *call) isComputed(word string) bool {
	isIt := func(quoted string) bool { return strings.HasSuffix(quoted, word) } // It may be the value in --name=value.
	return isComputed(word) && !slices.ContainsFunc(c.step.Quoted, isIt)
}

// isComputed reports whether a word's value is known only to the shell or the make that ran it.
func isComputed(word string) bool {
	if at := strings.IndexByte(word, '$'); at >= 0 && at+1 < len(word) {
		return !strings.ContainsRune("/|)", rune(word[at+1])) // These follow the $ that ends a pattern.
	}
	return strings.Contains(word, "`")
}

func (c *call) addFilter(option filterOption) {
	values := c.values(option.names)
	if len(values) == 0 {
		return
	}
	if slices.ContainsFunc(values, c.isComputed) {
		c.conditions.Unsure = true
		c.hidesFilter = true
		return
	}
	if cmdline.OneOf(option.syntax, "go keywords") && !option.not {
		values = values[len(values)-1:] // Only the last counts.
	}
	if option.syntax == "node" {
		for i, value := range values {
			values[i] = c.node(value)
		}
	}
	excludes := option.not || c.has(c.inverts)
	c.selection = append(c.selection, record.Filter{Syntax: option.syntax, Values: values, Not: excludes})
}

func (c *call) values(names string) []string { return c.split.Values(names) }

func (c *call) has(names string) bool { return len(c.given(names)) > 0 }

// given returns those of the options and variables that the line has, each with its value.
func (c *call) given(names string) (found []string) {
	for name := range strings.FieldsSeq(names) {
		if values := c.values(name); len(values) > 0 {
			for _, value := range values {
				found = append(found, name+" "+value)
			}
			continue
		}
		words := c.args
		if strings.HasSuffix(name, "=") {
			words = variablesOf(c.step)
		}
		prefix, isPrefix := strings.CutSuffix(name, "*")
		for _, word := range words {
			if word == name || strings.HasPrefix(word, strings.TrimSuffix(name, "=")+"=") ||
				isPrefix && strings.HasPrefix(word, prefix) {
				found = append(found, word)
			}
		}
	}
	return found
}

// path returns a file or directory that the line names, or "" if there is none.
func (c *call) path(name string) string { return c.disk.Path(cmdline.Resolve(c.dir, name)) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
