package narrow

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/problems/testcode"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/files"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// runners say how each family of test runners selects tests, by its name in package verdict.
var runners = map[string]job{
	"go test":    {edit: selectGo, bare: "go test"},
	"cargo test": {edit: selectRust, bare: "cargo test"},
	"pytest":     {edit: selectPytest, bare: "pytest"},
	"unittest":   {edit: selectUnittest, bare: "python3 -m unittest"},
	"jest":       {edit: selectJest, bare: "npx jest", mayAppend: true},
	"vitest":     {edit: selectVitest, bare: "npx vitest run", mayAppend: true},
	"mocha":      {edit: selectMocha, bare: "npx mocha", mayAppend: true},
	"node":       {edit: selectNode, bare: "node --test"},
	"rspec":      {edit: selectRSpec, bare: "rspec"},
	"junit":      {edit: selectJUnit, bare: "mvn test"},
}

// maxLineBytes keeps a line short enough to be typed, read and judged by the policy.
const maxLineBytes = 3000

// Tests returns the line that runs some failed tests of a command, and no others. They must be of one runner.
func Tests(command record.Command, failed []record.Location) (line string, ok bool) {
	isUnknown := func(problem record.Location) bool {
		return problem.Test == "" || problem.Subject.Path == "" || problem.Subject.Checker != failed[0].Subject.Checker
	}
	if len(failed) == 0 || slices.ContainsFunc(failed, isUnknown) {
		return "", false
	}
	j, isKnown := runners[failed[0].Subject.Checker]
	if !isKnown {
		return "", false
	}
	j.checker = failed[0].Subject.Checker
	j.problems = failed
	j.needsBuild = true
	if !command.IsLog() { // What tox or a script has set up for the runner would be lost.
		j.bare = ""
	}
	line, ok = j.run(command)
	return line, ok && len(line) <= maxLineBytes
}

// anyOf returns a pattern that matches just the names that a function gives for the tests.
func (c *call) anyOf(pattern func(record.Location) string) string {
	patterns := c.each(pattern)
	if len(patterns) == 1 {
		return "^" + patterns[0] + "$"
	}
	return "^(" + strings.Join(patterns, "|") + ")$"
}

func exactName(problem record.Location) string { return regexp.QuoteMeta(problem.Subject.Test) }

func selectGo(c *call) bool {
	if strings.HasPrefix(c.problems[0].Test, "Benchmark") {
		return false
	}
	patterns := c.each(func(problem record.Location) string {
		return "^" + strings.ReplaceAll(regexp.QuoteMeta(problem.Test), "/", "$/^") + "$"
	})
	words := []string{"-run", strings.Join(patterns, "|")}
	c.drop("-run --run -test.run -bench -fuzz --packages")
	// Files that are named stand for their package, which may have others that do not build with them.
	if !slices.ContainsFunc(c.all(operand), func(name string) bool { return strings.HasSuffix(name, ".go") }) {
		c.dropOperands()
		words = append(words, c.each(func(problem record.Location) string {
			dir := c.relative(filepath.Dir(problem.Subject.Path))
			if dir == "." || strings.HasPrefix(dir, "./") || strings.HasPrefix(dir, "..") {
				return dir
			}
			return "./" + dir
		})...)
	}
	if c.program == "gotestsum" {
		c.passOn(words...)
	} else {
		c.add(words...)
	}
	return true
}

func selectPytest(c *call) bool {
	c.drop("-k --lf --last-failed --sw --stepwise --deselect")
	c.dropOperands()
	c.addOperands(c.each(func(problem record.Location) string {
		return c.relative(problem.Subject.Path) + "::" + problem.Subject.Test
	})...)
	return true
}

func selectUnittest(c *call) bool {
	names := c.each(func(problem record.Location) string {
		dotted, _, _ := strings.Cut(problem.Test, " ")
		if rest, isMain := strings.CutPrefix(dotted, "__main__."); isMain {
			return rest
		}
		return dotted
	})
	c.drop("-k")
	if !slices.Contains(c.all(operand), "discover") && !c.has("-s --start-directory") {
		c.dropOperands()
		c.addOperands(names...)
		return true
	}
	// The names count from the directory in which the search starts. Without a *, any that holds one would do.
	for _, name := range names {
		c.add("-k", "*"+name)
	}
	return true
}

var doctestItem = lazy.Regexp(`^.+\.rs - (\S*)`)

func selectRust(c *call) bool {
	const targetOptions = "--lib --bin --bins --test --tests --example --examples --all-targets --doc"
	names := c.each(func(problem record.Location) string {
		if m := doctestItem().FindStringSubmatch(problem.Subject.Test); m != nil {
			return m[1]
		}
		return problem.Subject.Test
	})
	targets := c.each(rustTarget)
	if slices.Contains(names, "") || len(targets) > 1 && slices.Contains(targets, "--doc") {
		return false
	}
	c.dropOperands()
	c.drop("--exact --skip -E --filterset")
	if !slices.Contains(targets, "") {
		c.drop(targetOptions)
		c.add(strings.Fields(strings.Join(targets, " "))...)
	}
	switch {
	case c.all(verb)[0] == "nextest":
		c.add("-E", "test(="+strings.Join(names, ") | test(=")+")")
	case targets[0] == "--doc": // rustdoc splits a name at its spaces, so there only the item can be named.
		c.passOn(names...)
	default:
		c.passOn(append([]string{"--exact"}, names...)...)
	}
	return true
}

// rustTarget returns the options that pick a test's binary, or "" if that is not known.
func rustTarget(problem record.Location) string {
	unit := problem.Subject.Unit
	crate := findAbove(filepath.Dir(problem.Subject.Path), "Cargo.toml")
	exists := func(path string) bool { return files.Head(filepath.Join(crate, path), 1) != "" }
	isInSources := strings.HasPrefix(problem.Subject.Path, filepath.Join(crate, "src")+string(filepath.Separator))
	if doctestItem().MatchString(problem.Subject.Test) {
		return "--doc"
	}
	// cargo turns the dashes in a target's name into underscores.
	for _, name := range []string{unit, strings.ReplaceAll(unit, "_", "-")} {
		if !isInSources && (exists("tests/"+name+".rs") || exists("tests/"+name+"/main.rs")) {
			return "--test " + name
		}
	}
	switch {
	case !isInSources || unit == "":
		return ""
	case strings.HasPrefix(unit, "bin/"):
		return "--bins"
	case exists("src/lib.rs"):
		return "--lib"
	}
	return ""
}

func selectJest(c *call) bool {
	c.drop(c.Selecting + " -o --onlyChanged -f --onlyFailures --changedSince --lastCommit --shard --findRelatedTests")
	c.dropOperands()
	// Its operands are patterns. Some of its options take all the words that follow, so the -t goes first.
	paths := c.files()
	for i, path := range paths {
		if strings.ContainsAny(path, `()[]{}+$^*?|`) && !c.has("--runTestsByPath") {
			paths[i] = regexp.QuoteMeta(path)
		}
	}
	c.add("-t", c.anyOf(exactName))
	c.add(paths...)
	return true
}

func selectVitest(c *call) bool {
	isMode := func(name string) bool { return name == "run" || name == "watch" || name == "dev" }
	c.drop(c.Selecting + " --changed --shard")
	c.dropIf(func(a arg) bool { return a.role == operand && !isMode(a.name) })
	c.add(c.files()...)
	// A title may have a ">" of its own, and it is no part of the name between titles.
	c.add("-t", c.anyOf(func(problem record.Location) string {
		return strings.ReplaceAll(regexp.QuoteMeta(problem.Test), " > ", " (> )?")
	}))
	return true
}

// selectMocha keeps the files, since one of them may hold hooks for all.
func selectMocha(c *call) bool {
	if strings.Contains(c.problems[0].Test, `" hook`) {
		return false
	}
	c.drop(c.Selecting + " -i --invert")
	c.add("--grep", c.anyOf(exactName))
	return true
}

// nodeSubtest is a test that only its parent starts, so that no pattern for it alone would run it.
var nodeSubtest = lazy.Regexp(`\b(?:t|ctx|context)\.test\(`)

func selectNode(c *call) bool {
	c.drop(c.Selecting)
	c.dropOperands()
	hasSubtests := func(p record.Location) bool { return nodeSubtest().MatchString(files.Text(p.Subject.Path)) }
	if !slices.ContainsFunc(c.problems, hasSubtests) {
		c.add("--test-name-pattern", c.anyOf(nodeName))
	}
	c.add(c.files()...)
	return true
}

// nodeName adds a test's groups only where its own title is not enough, since older versions of Node know no such name.
func nodeName(problem record.Location) string {
	source := testcode.New(files.Text(problem.Subject.Path))
	titles := []string{problem.Subject.Test}
	if problem.Path == problem.Subject.Path && source.SharesTitle(problem.Subject.Test) {
		titles = append(source.GroupsAt(problem.Line-1), titles...)
	}
	return regexp.QuoteMeta(strings.Join(titles, " "))
}

// madeUpTitle is that of an example which has none until it has run.
var madeUpTitle = lazy.Regexp(`(?:^| )(?:is expected (?:not )?to |example at |should )|^$`)

func selectRSpec(c *call) bool {
	c.drop(c.Selecting + " --only-failures -n --next-failure")
	c.dropOperands()
	isUntitled := func(problem record.Location) bool {
		return problem.Path == problem.Subject.Path && madeUpTitle().MatchString(problem.Test)
	}
	if slices.ContainsFunc(c.problems, isUntitled) {
		c.add(c.each(func(problem record.Location) string {
			return c.relative(problem.Subject.Path) + ":" + strconv.Itoa(problem.Line)
		})...)
		return !slices.ContainsFunc(c.problems, func(p record.Location) bool { return p.Path != p.Subject.Path })
	}
	c.add(c.files()...)
	c.add("-E", c.anyOf(exactName))
	return true
}

func selectJUnit(c *call) bool {
	isMaven := strings.HasPrefix(c.program, "mvn")
	names := c.each(func(problem record.Location) string {
		switch class, method := testcode.New(files.Text(problem.Subject.Path)).JUnitName(problem.Test); {
		case class == "":
			return ""
		case isMaven:
			return class + "#" + method
		default:
			return "*" + class + "." + method
		}
	})
	modules := c.each(func(problem record.Location) string {
		module, _, _ := strings.Cut("/"+c.relative(problem.Subject.Path), "/src/")
		return module
	})
	if slices.Contains(names, "") || !isMaven && len(modules) > 1 {
		return false
	}
	task := "test"
	for _, goal := range c.all(operand) { // Gradle's other suites have tasks of their own.
		if strings.HasSuffix(goal, "Test") {
			task = goal[strings.LastIndexByte(goal, ':')+1:]
		}
	}
	c.drop(c.Selecting)
	// A goal such as install or deploy must not follow from one test.
	c.dropOperands()
	if !isMaven {
		c.add(strings.ReplaceAll(modules[0], "/", ":") + ":" + task)
		for _, name := range names {
			c.add("--tests", name)
		}
		return true
	}
	c.add("test", "-Dtest="+strings.Join(names, ","))
	if !slices.Equal(modules, []string{""}) && !c.has("-Dsurefire.failIfNoSpecifiedTests") {
		c.add("-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false") // The other modules have none.
	}
	return true
}
