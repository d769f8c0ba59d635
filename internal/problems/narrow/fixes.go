package narrow

import (
	"path/filepath"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
)

// fixers say how each linter or formatter is told to fix a file, by its name in package verdict.
var fixers = map[string]job{
	"ruff":         {bare: "ruff check", edit: fixFile("--no-fix --diff -w --watch --statistics", "--fix")},
	"ruff format":  {bare: "ruff format", edit: fixFile("--check --diff --output-format", "")},
	"black":        {bare: "black", edit: fixFile("--check --diff", "")},
	"isort":        {bare: "isort", edit: fixFile("-c --check --check-only --diff", "")},
	"gofmt":        {bare: "gofmt", edit: fixFile("-l -d", "-w")},
	"rubocop":      {bare: "rubocop", edit: fixFile("", "-a")},
	"eslint":       {bare: "npx eslint", edit: fixFile("--fix-dry-run", "--fix")},
	"stylelint":    {bare: "npx stylelint", edit: fixFile("", "--fix")},
	"prettier":     {bare: "npx prettier", edit: fixFile("-c --check -l --list-different", "--write")},
	"biome":        {bare: "npx biome lint", edit: fixWithBiome("lint")},
	"biome format": {bare: "npx biome format", edit: fixWithBiome("format")},
	"rustfmt":      {bare: "cargo fmt", edit: formatCrate},
	"rustc":        {bare: "cargo fix", edit: fixCrate},
	"clippy":       {bare: "cargo clippy", edit: fixCrate},
}

// Fix returns the line with which a problem's tool fixes its file, if the tool has said that it can.
func Fix(command record.Command, problem record.Location) (line string, ok bool) {
	j, isKnown := fixers[problem.Subject.Checker]
	if !isKnown || !problem.Fixable {
		return "", false
	}
	j.checker = problem.Subject.Checker
	j.problems = []record.Location{problem}
	return j.run(command)
}

var globCharacters = strings.NewReplacer("[", `\[`, "]", `\]`, "*", `\*`, "?", `\?`)

// fixFile trades the options that only check for the one that writes, which may be none.
func fixFile(checking, writing string) func(*call) bool {
	return func(c *call) bool {
		if c.program == "go" { // `go fmt` takes none of gofmt's options.
			return false
		}
		c.drop(checking + " " + writing)
		c.dropIf(func(a arg) bool { return a.role == operand || a.role == variable })
		c.add(strings.Fields(writing)...)
		file := c.files()[0]
		// The linters from npm take a name for a pattern, and so does the shell through which npx starts them.
		others, _ := filepath.Glob(filepath.Join(c.dir, file)) // A name that is no pattern matches nothing.
		takesGlobs := cmdline.OneOf(c.Checker, "prettier eslint stylelint")
		if takesGlobs && len(others) > 0 && others[0] != c.problems[0].Subject.Path {
			file = globCharacters.Replace(file)
		}
		c.add(file)
		return true
	}
}

func fixWithBiome(verb string) func(*call) bool {
	return func(c *call) bool {
		c.setVerb(verb)
		return fixFile("--changed --staged --since", "--write")(c)
	}
}

// formatCrate does the whole crate, since cargo cannot do less.
func formatCrate(c *call) bool {
	if c.program == "rustfmt" {
		return fixFile("--check", "")(c)
	}
	c.drop("--check")
	if c.endOfOwn() == len(c.args)-1 {
		c.dropPassedOn()
	}
	return true
}

// fixCrate does the whole crate too. Work in progress is never committed, and cargo would refuse it.
func fixCrate(c *call) bool {
	switch name := strings.Join(c.all(verb), " "); name {
	case "clippy":
		c.drop("--fix")
		c.add("--fix")
	case "", "nextest": // With no verb, it is rustc itself.
		return false
	default:
		c.setVerb("fix")
		c.dropPassedOn()
		c.dropOperands()
		c.drop("--no-run --no-fail-fast --doc")
		if cmdline.OneOf(name, "test t") && !c.has("--test --tests --lib --all-targets") {
			c.add("--all-targets")
		}
	}
	c.drop("--allow-dirty --allow-no-vcs")
	c.add("--allow-dirty", "--allow-no-vcs")
	return true
}
