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

// The functions here turn a tool's operands into the scopes and filters of its call.

// paths takes files, directories and globs. With none, the tool reads its project.
func paths(c *call, operands []string) {
	namedPaths(c, operands)
	if len(c.scopes) == 0 { // Any operands were the values of options that the table lacks.
		wholeProject(c, nil)
	}
}

// namedPaths is for a tool that reads nothing but its operands.
func namedPaths(c *call, operands []string) {
	for _, operand := range operands {
		c.addPath(operand)
	}
}

func (c *call) addPath(operand string) {
	if path := c.path(operand); path != "" {
		c.scopes = append(c.scopes, record.Scope{Path: path, Deep: true})
		return
	}
	wild := strings.IndexAny(operand, "*?{")
	if wild < 0 {
		return
	}
	dir, _ := filepath.Split(operand[:wild])
	if path := c.path(dir); path != "" {
		c.scopes = append(c.scopes, record.Scope{Path: filepath.Join(path, operand[len(dir):])})
	}
}

func wholeProject(c *call, _ []string) {
	if dir := c.path("."); dir != "" {
		c.scopes = []record.Scope{c.family.project(dir)}
	}
}

// project returns what a checker reads when it is started in a directory with no operands.
func (c *checker) project(dir string) record.Scope {
	if c.root == "" {
		return record.Scope{Path: dir, Deep: true}
	}
	return record.Scope{Path: projectOf(dir, c.root), Deep: true}
}

// pathPatterns is for jest and vitest, which run the files whose paths hold an operand.
func pathPatterns(c *call, operands []string) {
	operands = slices.DeleteFunc(operands, func(word string) bool { return cmdline.OneOf(word, "run watch dev") })
	if slices.ContainsFunc(operands, endsInLine().MatchString) {
		filesWithLines(c, operands)
		return
	}
	if c.has("--findRelatedTests related") { // The operands are sources, and it picks the files that import them.
		return
	}
	wholeProject(c, nil)
	for i, operand := range operands {
		if path := c.path(operand); path != "" {
			operands[i] = regexp.QuoteMeta(path)
		}
	}
	if len(operands) > 0 {
		c.selection = append(c.selection, only("path", operands...))
	}
	// With these it picks files by itself, so only those that it names have been checked.
	if c.has("-o --onlyChanged --changedSince --lastCommit --changed -f --onlyFailures --watch --shard --project " +
		"--selectProjects") {
		c.scopes = nil
	}
}

// mochaFiles takes the files of a directory, and those below it only if it has been told to.
func mochaFiles(c *call, operands []string) {
	paths(c, operands)
	for i := range c.scopes {
		c.scopes[i].Deep = c.has("--recursive")
	}
}

func goPackages(c *call, operands []string) {
	for _, operand := range operands {
		name, deep := strings.CutSuffix(operand, "...")
		path := c.path(name)
		if path == "" {
			path = c.disk.Package(strings.TrimSuffix(name, "/"), wholeRun)
		}
		if path != "" {
			c.scopes = append(c.scopes, record.Scope{Path: path, Deep: deep, Fence: "go.mod"})
		} else {
			c.addPath(operand)
		}
	}
}

// goProgram leaves out the arguments of the program that `go run` starts.
func goProgram(c *call, operands []string) {
	c.isIdle = c.has(c.idle) || c.isIdle && len(c.split.Operands) == 0 // A --help after the package is the program's.
	files := slices.IndexFunc(operands, func(word string) bool { return !strings.HasSuffix(word, ".go") })
	if files >= 0 {
		operands = operands[:max(files, 1)]
	}
	goPackages(c, operands)
}

// pytestNodes takes paths, and the like of a.py::TestA::test_b.
func pytestNodes(c *call, operands []string) {
	var nodes, files []string
	for _, operand := range operands {
		file, _, _ := strings.Cut(operand, "::")
		files = append(files, file)
		nodes = append(nodes, c.node(operand))
	}
	paths(c, files)
	// A path that is asked for is not ignored, though the configuration may say so.
	for i, filter := range c.selection {
		c.selection[i].Values = slices.DeleteFunc(filter.Values, func(ignored string) bool {
			tree := record.Scope{Path: ignored, Deep: true}
			isInside := func(scope record.Scope) bool { return holds(tree, scope.Path) }
			return filter.Not && slices.ContainsFunc(c.scopes, isInside)
		})
	}
	if !slices.Equal(files, operands) {
		c.selection = append(c.selection, only("node", nodes...))
	}
}

// node gives a node of pytest's its whole path.
func (c *call) node(operand string) string {
	file, test, found := strings.Cut(operand, "::")
	if !found {
		return c.path(file)
	}
	return c.path(file) + "::" + test
}

// unittestNames takes `discover`, paths, and the like of tests.test_a.T.test_b.
func unittestNames(c *call, operands []string) {
	if operands[0] == "discover" {
		start := slices.Concat(c.values("-s --start-directory"), operands[1:], []string{"."})
		paths(c, start[:1])
		c.discover(c.path(start[0]))
		return
	}
	var nodes []string
	for _, operand := range operands {
		if node := c.dottedNode(operand); node != "" {
			nodes = append(nodes, node)
		}
	}
	if len(nodes) > 0 {
		pytestNodes(c, nodes)
	}
}

// discover keeps the tests that unittest finds by itself from some directories.
func (c *call) discover(starts ...string) {
	c.selection = append(c.selection, only("packages", starts...), only("path", `[/\\]test[^/\\]*$`))
}

// dottedNode spells a dotted name as pytest would, or returns "" if its file is not there.
func (c *call) dottedNode(name string) string {
	words := strings.Split(strings.TrimSuffix(name, ".py"), ".")
	for length := len(words); length > 0; length-- {
		if file := filepath.Join(words[:length]...) + ".py"; c.path(file) != "" {
			return strings.Join(append([]string{file}, words[length:]...), "::")
		}
	}
	return ""
}

// djangoLabels takes what unittest does, and the directories or packages to search.
func djangoLabels(c *call, operands []string) {
	var nodes, starts []string
	for _, label := range operands {
		readings := []string{label, strings.ReplaceAll(label, ".", "/")}
		if at := slices.IndexFunc(readings, func(name string) bool { return isDirectory(c.path(name)) }); at >= 0 {
			nodes = append(nodes, readings[at])
			starts = append(starts, c.path(readings[at]))
		} else if node := c.dottedNode(label); node != "" {
			nodes = append(nodes, node)
		}
	}
	if len(nodes) == 0 {
		return
	}
	pytestNodes(c, nodes)
	if len(starts) == len(nodes) {
		c.discover(starts...)
	}
}

// pythonModules takes paths, and the names of modules and packages.
func pythonModules(c *call, operands []string) {
	names := slices.Concat(operands, c.values("-p -m --package --module"))
	if len(names) == 0 {
		wholeProject(c, nil)
	}
	for _, name := range names {
		module := strings.ReplaceAll(name, ".", "/")
		readings := []string{name, module + ".py", module, "src/" + module + ".py", "src/" + module}
		c.addPath(readings[max(0, slices.IndexFunc(readings, func(path string) bool { return c.path(path) != "" }))])
	}
}

var (
	fileWithLines = lazy.Regexp(`^(.+?)((?::\d+)+|\[[\d:,]+\])?$`)
	endsInLine    = lazy.Regexp(`:\d+$`)
)

// filesWithLines takes paths, and the like of a_spec.rb:12.
func filesWithLines(c *call, operands []string) {
	var files, places []string
	for _, operand := range operands {
		if m := fileWithLines().FindStringSubmatch(operand); m != nil {
			files = append(files, m[1])
			places = append(places, c.path(m[1])+m[2])
		}
	}
	paths(c, files)
	if !slices.Equal(files, operands) {
		c.selection = append(c.selection, only("line", places...))
	}
	if len(operands) == 1 && endsInLine().MatchString(operands[0]) || c.has("-e --example") {
		c.conditions.Narrower = nil // A test that is asked for by its line or its name runs whatever its tags are.
	}
}

// cargoPackages takes the package in which cargo runs, or those that the line names.
func cargoPackages(c *call, _ []string) {
	for _, manifest := range c.values("--manifest-path") {
		c.dir = cmdline.Resolve(c.dir, filepath.Dir(manifest))
	}
	if slices.Contains(c.step.Args, "run") && slices.Contains(c.step.Args, "--") && c.checker == "rustc" {
		c.isIdle = false // A --help after that is the program's.
	}
	runsTests := len(c.step.Args) > 1 && cmdline.OneOf(c.step.Args[1], "test t nextest")
	if runsTests || c.has("--tests --all-targets --test") {
		c.conditions.Wider = append(c.conditions.Wider, withTests)
	}
	if c.has("--release -r") || slices.Contains(c.values("--profile"), release) {
		c.conditions.Wider = append(c.conditions.Wider, release)
	}
	dir := c.path(".")
	if dir == "" {
		return
	}
	crate := projectOf(dir, "Cargo.toml")
	names := c.values("-p --package")
	switch {
	case len(names) > 0:
		for _, name := range names {
			c.scopes = append(c.scopes, cargoMember(cargoWorkspace(crate), name)...)
		}
	case c.has("--workspace --all") || !strings.Contains(readText(filepath.Join(crate, "Cargo.toml")), "[package]"):
		c.scopes = []record.Scope{{Path: cargoWorkspace(crate), Deep: true}}
	default:
		c.scopes = []record.Scope{{Path: crate, Deep: true, Fence: "Cargo.toml"}}
	}
	c.addCargoTargets()
}

// addCargoTargets narrows the call to the files of the targets that it names.
func (c *call) addCargoTargets() {
	var patterns []string
	if c.has("--lib") {
		patterns = append(patterns, `/src/`)
	}
	for _, name := range c.values("--test --example --bench --bin") {
		patterns = append(patterns, `/(?:tests|examples|benches|bin)/`+regexp.QuoteMeta(name)+`(?:\.rs$|/)`)
	}
	if c.has("--bin --bins") {
		patterns = append(patterns, `/src/main\.rs$`)
	} else if c.has("--lib") {
		c.selection = append(c.selection, except("path", `/src/(?:main\.rs$|bin/)`))
	}
	if len(patterns) > 0 {
		c.selection = append(c.selection, only("path", patterns...))
	}
}

// cargoWorkspace returns the root of the workspace that holds a crate, or the crate.
func cargoWorkspace(crate string) string {
	for dir := crate; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if strings.Contains(readText(filepath.Join(dir, "Cargo.toml")), "[workspace") {
			return dir
		}
	}
	return crate
}

var cargoName = lazy.Regexp(`(?m)^name *= *"(.*)"`)

// cargoMember finds a package at the top of a workspace, or up to two directories down.
func cargoMember(workspace, name string) []record.Scope {
	for _, depth := range []string{".", "*", "*/*"} {
		manifests, _ := filepath.Glob(filepath.Join(workspace, depth, "Cargo.toml")) // A bad pattern finds nothing.
		for _, manifest := range manifests {
			if m := cargoName().FindStringSubmatch(readText(manifest)); m != nil && m[1] == name {
				return []record.Scope{{Path: filepath.Dir(manifest), Deep: true, Fence: "Cargo.toml"}}
			}
		}
	}
	return nil
}

// onlyDoctests selects by the dash in "src/lib.rs - sum".
var onlyDoctests = only("substring", ".rs - ")

// cargoTests takes parts of the names of tests.
func cargoTests(c *call, operands []string) {
	cargoPackages(c, nil)
	if len(operands) > 0 && c.has("--exact") {
		c.selection = append(c.selection, only("name", operands...))
	} else if len(operands) > 0 {
		c.selection = append(c.selection, only("substring", operands...))
	}
	if c.has("--doc") {
		c.selection = append(c.selection, onlyDoctests)
	}
	if !c.has("--lib --bin --bins --test --tests --all-targets") && !slices.Contains(c.step.Args, "nextest") {
		c.conditions.Wider = append(c.conditions.Wider, withDocs)
	}
}

// typeScriptProject takes files, or the project of a tsconfig.json. Another configuration may hold other files.
func typeScriptProject(c *call, operands []string) {
	const usual = "tsconfig.json"
	projects := c.values("-p --project")
	if c.has("-b --build") {
		projects = operands
	} else if namedPaths(c, operands); len(c.scopes) > 0 {
		return
	}
	if len(projects) == 0 {
		projects = []string{"."}
	}
	for _, project := range projects {
		if name := filepath.Base(project); strings.HasSuffix(name, ".json") {
			project = filepath.Dir(project)
			if name != usual && !c.has("-b --build") {
				c.conditions.Narrower = append(c.conditions.Narrower, name)
			}
		}
		if dir := c.path(project); dir != "" {
			c.scopes = append(c.scopes, record.Scope{Path: projectOf(dir, usual), Deep: true, Fence: usual})
		}
	}
	if c.has("-b --build") { // It builds the projects that this one refers to.
		for i := range c.scopes {
			c.scopes[i].Fence = ""
		}
	} else if len(c.scopes) == 1 && len(c.conditions.Narrower) == 0 {
		c.followConfiguration(c.scopes[0].Path)
	}
}

// linkedFiles takes the sources of the objects that are linked, since the linker's errors are marked in those.
func linkedFiles(c *call, operands []string) {
	for _, operand := range operands {
		if stem, isObject := strings.CutSuffix(operand, ".o"); isObject {
			operand = stem + ".*"
		}
		c.addPath(operand)
	}
}

func dotnetProject(c *call, operands []string) {
	for i, operand := range operands {
		if strings.HasSuffix(operand, "proj") || strings.HasSuffix(operand, ".sln") {
			operands[i] = filepath.Dir(operand)
		}
	}
	paths(c, operands)
}

const jvmTesting = "test check build verify package install deploy"

func jvmTestGoals(c *call, goals []string) {
	c.isIdle = c.isIdle || slices.Contains(c.values("-x --exclude-task"), "test")
	c.addModules(goals, jvmTesting)
	// Maven runs these with another plugin, and Gradle in another task.
	c.selection = append(c.selection, only("path", `/src/test/`))
}

func jvmCompileGoals(c *call, goals []string) {
	c.addModules(goals, jvmTesting+" test-compile testClasses compileTestJava compileTestKotlin")
	if len(c.scopes) > 0 && !c.has("-Dmaven.test.skip -x") {
		c.conditions.Wider = append(c.conditions.Wider, withTests)
	}
	c.addModules(goals, "compile compileJava compileKotlin classes assemble jar run")
}

// addModules adds the modules in which Maven or Gradle runs one of the wanted goals, such as test or :app:test.
func (c *call) addModules(goals []string, wanted string) {
	modules := []string{"."}
	for _, value := range c.values("-pl --projects -f --file -p --project-dir") {
		modules = strings.Split(strings.TrimSuffix(value, "pom.xml"), ",")
	}
	for _, goal := range goals {
		at := strings.LastIndexByte(goal, ':') + 1
		if !cmdline.OneOf(goal[at:], wanted) {
			continue
		}
		for _, module := range modules {
			c.addPath(filepath.Join(".", strings.ReplaceAll(module+"/"+goal[:at], ":", "/")))
		}
	}
}
