package verdict

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// A checker is a family of tools that find the same problems, so that one of them can clear another's.
type checker struct {
	name string
	kind record.ProblemKind
	// tools are what package locate calls its members, besides name. extensions are those of the files that it reads.
	tools, extensions string
	// shownAs is the tool that an editor shows for it, if that is not name.
	shownAs string

	// root is the file that marks a project. A checker with one reads the whole project, unless it is told otherwise.
	root string
	// unitOf, if set, says that a failure keeps other parts of the project from being checked. It returns the part
	// that has been.
	unitOf func(file string) record.Scope
	// early matches the code and the message, with a space between, of an error that hides the file's other errors.
	early string
	// maxAlike, if set, is how many problems with one message it shows. It may have found more.
	maxAlike int
	// spelling, if set, turns a test's name into the form that all of the family share.
	spelling func(test string) string
}

// These checkers are named in more than their tables.
const (
	goTest    = "go test"
	cargoTest = "cargo test"
	cCompiler = "cc"
)

const (
	cFiles  = ".c .h .cc .cpp .cxx .hh .hpp .m .s .S"
	jsFiles = ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte"
	pyFiles = ".py .pyi"
)

var checkers = []*checker{
	{name: goTest, kind: record.TestProblem, unitOf: directoryOf},
	{name: "pytest", kind: record.TestProblem, spelling: spellPytest},
	{name: "unittest", kind: record.TestProblem, spelling: spellUnittest},
	{
		name: cargoTest, kind: record.TestProblem, tools: "rust", root: "Cargo.toml", unitOf: targetOf,
		spelling: spellRust,
	},
	{name: "jest", kind: record.TestProblem, root: "package.json", spelling: spellTitles},
	{name: "vitest", kind: record.TestProblem, spelling: spellTitles},
	{name: "mocha", kind: record.TestProblem},
	{name: "node", kind: record.TestProblem, spelling: spellTAP},
	{name: "rspec", kind: record.TestProblem},
	{name: "junit", kind: record.TestProblem, tools: "java gradle", unitOf: moduleOf, spelling: spellJUnit},
	{name: "gtest", kind: record.TestProblem},

	{
		name: cCompiler, kind: record.CompileProblem, tools: "gcc clang", shownAs: "gcc", extensions: cFiles,
		early: `No such file or directory|file not found|too many errors`,
	},
	{name: "ld", kind: record.CompileProblem},
	{
		name: "go", kind: record.CompileProblem, extensions: ".go .mod", unitOf: directoryOf,
		early: `^ (?:syntax error|expected |too many errors|no required module|package .* is not in)`,
	},
	{
		name: "rustc", kind: record.CompileProblem, tools: "cargo", extensions: ".rs", root: "Cargo.toml",
		unitOf: crateOf, early: `^(?:E0432|E0583|E0463| (?:expected|unexpected|mismatched closing|this file contains))`,
	},
	{name: "tsc", kind: record.CompileProblem, extensions: jsFiles, root: "tsconfig.json", early: `^TS1[01]\d\d `},
	{
		name: "jvm", kind: record.CompileProblem, tools: "javac kotlinc", shownAs: "javac", extensions: ".java .kt",
		unitOf: sourceSetOf,
		early:  `expected$|reached end of file|illegal start`,
	},
	{name: "mypy", kind: record.CompileProblem, extensions: pyFiles, early: `^syntax |(?i:invalid syntax)`},
	{name: "pyright", kind: record.CompileProblem, extensions: pyFiles},
	{name: "svelte-check", kind: record.CompileProblem, extensions: jsFiles, root: "package.json"},
	{name: "dotnet", kind: record.CompileProblem, extensions: ".cs .fs", unitOf: directoryOf},

	{name: "go vet", shownAs: "go", kind: record.LintProblem, extensions: ".go"},
	{name: "staticcheck", kind: record.LintProblem, extensions: ".go", early: `^compile `},
	{name: "golangci-lint", kind: record.LintProblem, extensions: ".go", early: `^typecheck `, maxAlike: 3},
	{name: "clippy", kind: record.LintProblem, root: "Cargo.toml", unitOf: crateOf},
	{name: "rustfmt", kind: record.LintProblem, extensions: ".rs", root: "Cargo.toml"},
	{name: "ruff", kind: record.LintProblem, extensions: pyFiles, early: `^invalid-syntax `},
	{name: "ruff format", shownAs: "ruff", kind: record.LintProblem, extensions: pyFiles},
	{name: "black", kind: record.LintProblem, extensions: pyFiles},
	{name: "isort", kind: record.LintProblem, extensions: pyFiles},
	{name: "gofmt", kind: record.LintProblem, extensions: ".go"},
	{name: "biome format", shownAs: "biome", kind: record.LintProblem},
	{name: "flake8", kind: record.LintProblem, extensions: pyFiles, early: `^E999 `},
	{name: "pylint", kind: record.LintProblem, extensions: pyFiles, early: `^syntax-error `},
	{name: "eslint", kind: record.LintProblem, extensions: jsFiles, early: `^ Parsing error`},
	{name: "biome", kind: record.LintProblem, extensions: jsFiles + " .json .css", early: `^parse `},
	{name: "prettier", kind: record.LintProblem, extensions: jsFiles + " .json .css .md .yml .yaml"},
	{name: "stylelint", kind: record.LintProblem, extensions: ".css .scss .less"},
	{name: "rubocop", kind: record.LintProblem, extensions: ".rb", early: `^Lint/Syntax `},
	{name: "shellcheck", kind: record.LintProblem, extensions: ".sh .bash"},
	{name: "yamllint", kind: record.LintProblem, extensions: ".yml .yaml", early: `^syntax `},
	{name: "markdownlint", kind: record.LintProblem, extensions: ".md"},

	// Only a conflict with no markers is git's. The others go when their markers do.
	{name: "git", kind: record.ConflictProblem, root: ".git"},
}

// checkerNamed returns nil for a tool of no family.
func checkerNamed(tool string) *checker {
	at := slices.IndexFunc(checkers, func(c *checker) bool { return c.name == tool || cmdline.OneOf(tool, c.tools) })
	if at < 0 {
		return nil
	}
	return checkers[at]
}

func (c *checker) spell(test string) string {
	if c.spelling == nil || test == "" {
		return test
	}
	return c.spelling(test)
}

var (
	pytestSubtest = lazy.Regexp(`^([^ \[]+(?:\[.*?\])?) [(\[].*`)
	doctestLine   = lazy.Regexp(` \(line \d+\).*| - should panic$`)
	junitName     = lazy.Regexp(`^(?:[a-z_]\w*\.)*(\w+(?:\$\w+| > \w+)*)(?:\.| > )([^(\[]+)`)
)

// spellPytest drops the parameters of a subtest, which runs only as a part of its test.
func spellPytest(test string) string {
	if !strings.Contains(test, " (") && !strings.Contains(test, " [") {
		return test
	}
	return pytestSubtest().ReplaceAllString(test, "$1")
}

// spellUnittest turns "tests.test_a.T.test_b (i=2)" into pytest's "T::test_b".
func spellUnittest(test string) string {
	dotted, _, _ := strings.Cut(test, " ")
	words := strings.Split(dotted, ".")
	return strings.Join(words[max(0, len(words)-2):], "::")
}

// spellRust drops the line of a doctest, which changes with each edit above it.
func spellRust(test string) string { return doctestLine().ReplaceAllString(test, "") }

// spellTitles joins the titles with spaces, which is the text that a runner's pattern is matched against.
func spellTitles(test string) string {
	return strings.NewReplacer(" › ", " ", " > ", " ").Replace(test)
}

// spellTAP takes off the backslashes that only TAP puts into a name.
func spellTAP(test string) string { return strings.NewReplacer(`\#`, "#", `\\`, `\`).Replace(test) }

// spellJUnit turns Maven's "shop.CartTest.adds(int)[2]" and Gradle's "CartTest > adds(int) > [2]" into "CartTest.adds".
func spellJUnit(test string) string {
	if m := junitName().FindStringSubmatch(test); m != nil {
		return strings.ReplaceAll(m[1], " > ", "$") + "." + m[2]
	}
	return test
}

func directoryOf(file string) record.Scope { return record.Scope{Path: filepath.Dir(file)} }

func crateOf(file string) record.Scope {
	return record.Scope{Path: projectOf(filepath.Dir(file), "Cargo.toml"), Deep: true, Fence: "Cargo.toml"}
}

// targetOf returns the sources of the binary that cargo has built for a test.
func targetOf(file string) record.Scope {
	sources := filepath.Join(crateOf(file).Path, "src")
	if strings.HasPrefix(file, sources+string(filepath.Separator)) {
		return record.Scope{Path: sources, Deep: true}
	}
	return record.Scope{Path: file}
}

var sourceSet = lazy.Regexp(`^(.*)[/\\]src[/\\]\w+`)

// moduleOf returns the module of Maven or Gradle that holds a file.
func moduleOf(file string) record.Scope { return prefixOf(file, sourceSet(), 1) }

// sourceSetOf returns its src/main or src/test, which are compiled apart.
func sourceSetOf(file string) record.Scope { return prefixOf(file, sourceSet(), 0) }

func prefixOf(file string, pattern *regexp.Regexp, group int) record.Scope {
	if m := pattern.FindStringSubmatch(file); m != nil {
		return record.Scope{Path: m[group], Deep: true}
	}
	return record.Scope{Path: file}
}

// projectOf returns the nearest directory, from dir upwards, that holds a file. With none it returns dir.
func projectOf(dir, marker string) string {
	for above := dir; above != filepath.Dir(above); above = filepath.Dir(above) {
		if exists(filepath.Join(above, marker)) {
			return above
		}
	}
	return dir
}
