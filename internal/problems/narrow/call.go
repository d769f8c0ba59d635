package narrow

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/problems/testcode"
	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/shellint"
)

// call is a tool's arguments, to be edited.
type call struct {
	verdict.Use
	problems     []record.Location
	shell        string
	parsed       *cmdline.Call
	program      string   // the tool's name
	head         string   // the words up to that, as typed
	redirections []string // those that stood between its arguments
	dir          string   // where it works, with links resolved
	args         []arg
	// isStuck says that an argument was to go, or to come before, which a script has written.
	isStuck bool
}

// arg is an operand, or an option with its value.
type arg struct {
	role    role
	name    string // of an option; the text of any other
	raw     string
	isFixed bool // It is a script's, so the user's line cannot take it away.
}

type role uint8

const (
	option role = iota
	verb
	operand
	divider  // --
	variable // It may hold anything.
)

// flagsWithoutValue are common options after which an operand is sure to be one.
const flagsWithoutValue = "--verbose --quiet --silent --check --diff --fix --write --coverage --watch --watchAll " +
	"--test --run --ci --runInBand --lf --last-failed --ff --exitfirst --showlocals --pdb --release --lib --workspace " +
	"--all --all-features --all-targets --exact --nocapture --recursive --fail-fast --failfast --cache --preview " +
	"--runTestsByPath --keepdb --noinput --buffer --reverse --debug-sql --debug-mode --timing --locals " +
	"-v -q -race -short -cover -json -failfast -benchmem -trimpath"

var (
	// takesPath matches the options whose value may well look like an operand.
	takesPath    = lazy.Regexp(`(?i)^--(?:cov$|.*(?:dirs?|files?|paths?|config|root|env)$)`)
	onlyVariable = lazy.Regexp(`^"?\$\{?\w+\}?"?$`)
)

func newCall(j job, line *cmdline.Line, parsed *cmdline.Call, use verdict.Use, program int) *call {
	c := &call{
		Use: use, problems: j.problems, shell: j.shell, parsed: parsed, dir: realPath(parsed.Dir),
		program: filepath.Base(parsed.Words[program].Text),
		head:    line.Text[parsed.Words[0].Start:parsed.Words[program].End],
	}
	c.read(parsed.Words[program+1:], false)
	c.redirections = between(line, parsed.Words[program:])
	for _, dir := range cmdline.SplitArgs(textsOf(parsed.Words), "-C --directory").Values("-C --directory") {
		c.dir = realPath(cmdline.Resolve(c.dir, dir))
	}
	return c
}

// between returns what a line has between some words.
func between(line *cmdline.Line, words []cmdline.Word) (texts []string) {
	for i := 1; i < len(words); i++ {
		if text := strings.Trim(line.Text[words[i-1].End:words[i].Start], " \t\\\n"); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// read takes more words apart.
func (c *call) read(words []cmdline.Word, isFixed bool) {
	for len(words) > 0 {
		a := arg{role: operand, name: words[0].Text, raw: words[0].Raw, isFixed: isFixed}
		width := 1
		switch name, _, isJoined := strings.Cut(a.name, "="); {
		case a.name == "--":
			a.role = divider
		case cmdline.IsOption(a.name) || strings.HasPrefix(a.name, "+"):
			a.role = option
			options := cmdline.SplitArgs(textsOf(words[:1]), c.Valued).Options
			takesNext := len(options) == 1 && options[0].Value == "" || len(words) > 1 && c.mayBeValue(name, words[1].Text)
			if len(options) == 1 && (len(name) == len("-x") || strings.HasPrefix(name, options[0].Name)) {
				name = options[0].Name
			}
			a.name = name
			if takesNext && !isJoined && len(words) > 1 {
				a.raw += " " + words[1].Raw
				width = 2
			}
		case len(c.all(verb)) < c.Verbs:
			a.role = verb
		case onlyVariable().MatchString(a.raw):
			a.role = variable
		}
		c.args = append(c.args, a)
		words = words[width:]
	}
}

// mayBeValue reports whether a word belongs to the option before it, which the table lacks.
func (c *call) mayBeValue(option, word string) bool {
	isFlag := strings.HasPrefix(option, "--no-") || cmdline.OneOf(option, flagsWithoutValue)
	if isFlag || cmdline.IsOption(word) || len(c.all(verb)) < c.Verbs {
		return false
	}
	path, _, _ := strings.Cut(word, "::")
	isSource := filepath.Ext(path) == filepath.Ext(c.problems[0].Subject.Path)
	looksLikeOperand := c.holdsProblem(path) || isSource || testcode.IsTestFile(path+"/") || strings.HasSuffix(word, "...")
	isCluster := !strings.HasPrefix(option, "--") && c.Checker != "go test" // Such letters seldom take a value.
	return takesPath().MatchString(option) || !looksLikeOperand && !isCluster
}

func (c *call) holdsProblem(operand string) bool {
	path, _, _ := strings.Cut(strings.TrimSuffix(operand, "..."), "::")
	scope := record.Scope{Path: realPath(cmdline.Resolve(c.dir, path)), Deep: true}
	return verdict.Within([]record.Scope{scope}, c.problems[0].Subject.Path)
}

// nearness ranks the calls of one tool by how likely each is to have found the problem.
func (c *call) nearness() (rank int) {
	if c.holdsProblem(".") {
		rank++
	}
	operands := c.all(operand)
	if len(operands) == 0 || slices.ContainsFunc(operands, c.holdsProblem) {
		rank++
	}
	return rank
}

// all returns the names of the arguments with a role.
func (c *call) all(wanted role) (names []string) {
	for _, a := range c.args {
		if a.role == wanted {
			names = append(names, a.name)
		}
	}
	return names
}

// has and drop take a list of options, separated by spaces.
func (c *call) has(options string) bool {
	return slices.ContainsFunc(c.all(option), func(name string) bool { return cmdline.OneOf(name, options) })
}

func (c *call) drop(options string) {
	c.dropIf(func(a arg) bool { return a.role == option && cmdline.OneOf(a.name, options) })
}

func (c *call) dropOperands() { c.dropIf(func(a arg) bool { return a.role == operand }) }

func (c *call) dropIf(isMeant func(arg) bool) {
	c.args = slices.DeleteFunc(c.args, func(a arg) bool {
		c.isStuck = c.isStuck || a.isFixed && isMeant(a)
		return isMeant(a)
	})
}

// dropPassedOn drops the "--", and all after it.
func (c *call) dropPassedOn() {
	for len(c.args) > c.endOfOwn() {
		last := c.args[len(c.args)-1]
		c.isStuck = c.isStuck || last.isFixed
		c.args = c.args[:len(c.args)-1]
	}
}

// endOfOwn is the index at which the arguments start that the tool only passes on.
func (c *call) endOfOwn() int {
	at := slices.IndexFunc(c.args, func(a arg) bool { return a.role == divider || a.name == "-args" })
	if at < 0 {
		return len(c.args)
	}
	return at
}

// add puts words after the tool's own arguments.
func (c *call) add(words ...string) { c.insert(c.endOfOwn(), words) }

// passOn puts words at the end, after a "--".
func (c *call) passOn(words ...string) {
	if len(c.all(divider)) == 0 {
		c.args = append(c.args, arg{role: divider, name: "--", raw: "--"})
	}
	c.insert(len(c.args), words)
}

// addOperands keeps an option that may take a value from taking the first.
func (c *call) addOperands(words ...string) {
	at := c.endOfOwn()
	for at > 0 && cmdline.OneOf(c.args[at-1].raw, "--cov --parallel --shuffle") {
		at--
	}
	c.insert(at, words)
}

func (c *call) insert(at int, words []string) {
	c.isStuck = c.isStuck || at < len(c.args) && c.args[at].isFixed
	for i, word := range words {
		c.args = slices.Insert(c.args, at+i, arg{name: word, raw: shellint.Quote(c.shell, word)})
	}
}

// setVerb changes the tool's first subcommand.
func (c *call) setVerb(name string) {
	for i, a := range c.args {
		if a.role == verb {
			c.isStuck = c.isStuck || a.isFixed && a.name != name
			c.args[i].name = name
			c.args[i].raw = name
			return
		}
	}
}

// relative spells a path as seen from where the tool works.
func (c *call) relative(path string) string {
	if relative, err := filepath.Rel(c.dir, path); err == nil {
		path = relative
	}
	return notAnOption(filepath.ToSlash(path))
}

// each lists what a function makes of the problems, without repeats.
func (c *call) each(word func(record.Location) string) (words []string) {
	for _, problem := range c.problems {
		if next := word(problem); !slices.Contains(words, next) {
			words = append(words, next)
		}
	}
	return words
}

func (c *call) files() []string {
	return c.each(func(problem record.Location) string { return c.relative(problem.Subject.Path) })
}

// text is the call's words as they are now.
func (c *call) text() string {
	return strings.Join(slices.Concat([]string{c.head}, c.ownWords(), c.redirections), " ")
}

// ownWords leaves out a script's.
func (c *call) ownWords() (words []string) {
	for _, a := range c.args {
		if !a.isFixed {
			words = append(words, a.raw)
		}
	}
	return words
}
