package quickfix

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

var (
	pythonImport = pattern(`(?m)^(?:E +)?\S*(?:Error|python[\d.]*): No module named '?([A-Za-z_]\w*)'?$`)
	nodeImport   = pattern(`Cannot find (?:module|package) '((?:@[a-z\d][\w.-]*/)?[a-z\d][\w.-]*)(?:/[^']*)?'`)
	scriptTool   = pattern(`(?m)^(?:/bin/)?sh: (?:(?:line )?\d+: )?([\w.-]+): (?:command )?not found`)
)

const (
	// costInstall puts an installation behind a plain slip, and before a tool's own advice.
	costInstall = 0.9
	// costActivate is low, since the environment is seen to hold the very thing that is missing.
	costActivate = 0.15
	// maxToolSlip is the most that a missing tool may differ from a common one to be a slip in the script.
	maxToolSlip = 0.85
)

// missingModule installs a package that the program imports. Whether its name may be fetched at
// all is for fetchesUnknown to say.
func (q *inquiry) missingModule() []proposal {
	if len(q.line.Calls) == 0 {
		return nil
	}
	call := q.failedCall()
	if q.runsElsewhere(call) {
		return nil
	}
	if match := pythonImport().FindStringSubmatch(q.output.text); match != nil {
		return q.pythonPackage(call, match[1])
	}
	if match := nodeImport().FindStringSubmatch(q.output.text); match != nil {
		return q.nodePackage(call, match[1])
	}
	runsScript := slices.ContainsFunc(q.slotsOf(call), func(s slot) bool {
		return s.Tool != nil && s.Tool.Root().Scripts != ""
	})
	if match := scriptTool().FindStringSubmatch(q.output.text); match != nil && runsScript {
		project := inventory.FindPackage(call.Dir)
		bare := project.HasDependencies() && inventory.Above(call.Dir, "node_modules") == ""
		mistyped := len(match[1]) >= minUnfamiliar && len(slips(match[1], words().Common, maxToolSlip)) > 0
		if project.Declares(match[1]) || bare && !mistyped {
			return q.installProject(call, project.Manager()+" install")
		}
	}
	return nil
}

func (q *inquiry) installProject(call *cmdline.Call, command string) []proposal {
	const why = "the project's dependencies are not installed"
	return []proposal{q.before(call, command, costInstall, why).backed(byDisk)}
}

func (q *inquiry) installOne(call *cmdline.Call, installer, name string) []proposal {
	return []proposal{q.before(call, installer+" "+name, costInstall, "%s is not installed", name).backed(byTool)}
}

func (q *inquiry) nodePackage(call *cmdline.Call, name string) []proposal {
	project := inventory.FindPackage(call.Dir)
	local := slices.ContainsFunc(q.entries(call.Dir), func(entry string) bool {
		return strings.TrimSuffix(entry, filepath.Ext(entry)) == name
	})
	switch {
	case inventory.Above(call.Dir, filepath.Join("node_modules", name)) != "":
		return nil
	case project.Declares(name):
		return q.installProject(call, project.Manager()+" install")
	case local, !registries()["node"].knows(name): // What a workspace above declares may be private to it.
		return nil
	case project.Manager() == "npm":
		return q.installOne(call, "npm install", name)
	}
	return q.installOne(call, project.Manager()+" add", name)
}

func (q *inquiry) pythonPackage(call *cmdline.Call, module string) []proposal {
	for _, environment := range inventory.VirtualEnvs(call.Dir) {
		installed, _ := filepath.Glob(filepath.Join(environment, "lib", "python*", "site-packages", module+"*"))
		if len(installed) > 0 && !strings.Contains(q.Names.Path, environment) {
			return []proposal{q.activate(call, environment, module)}
		}
	}
	if slices.Contains(words().PythonStandard, module) || slices.Contains(inventory.Modules(call.Dir), module) {
		return nil
	}
	name, manifest := pythonDistribution(module, call.Dir)
	manager := q.pythonManager(call.Dir)
	switch {
	case manifest == "" && isProjectModule(module, call.Dir):
		return nil
	case filepath.Ext(manifest) == ".txt":
		relative, err := filepath.Rel(call.Dir, manifest)
		if err != nil {
			return nil
		}
		return q.installProject(call, q.pip(call)+" install -r "+q.line.Quote(relative))
	case manager.program == "":
		return q.installOne(call, q.pip(call)+" install", name)
	case manifest != "":
		return q.installProject(call, manager.program+" "+manager.sync)
	}
	return q.installOne(call, manager.program+" "+manager.add, name)
}

// pythonDistribution names the package that holds a module, and the manifest that declares it, if one does.
func pythonDistribution(module, dir string) (name, manifest string) {
	python := registries()["python"]
	plain := strings.ReplaceAll(module, "_", "-")
	names := []string{plain, "python-" + plain, "py" + plain, plain + "-python"}
	if renamed, found := python.Renamed[module]; found {
		names = slices.Insert(names, 0, renamed)
	}
	for _, name := range names {
		if manifest := python.manifestOf(name, dir); manifest != "" {
			return name, manifest
		}
	}
	return names[0], ""
}

// isProjectModule reports whether a module is the project's own, although it is not on Python's path.
func isProjectModule(module, dir string) bool {
	beside := slices.Concat(inventory.Modules(filepath.Join(dir, "src")), inventory.Modules(filepath.Join(dir, "lib")))
	return slices.Contains(beside, module)
}

// lockingManager is a tool that keeps a Python project's packages.
type lockingManager struct{ program, lockFile, add, sync string }

var lockingManagers = []lockingManager{
	{"uv", "uv.lock", "add", "sync"},
	{"poetry", "poetry.lock", "add", "install"},
	{"pdm", "pdm.lock", "add", "install"},
	{"pipenv", "Pipfile", "install", "install"},
}

func (q *inquiry) pythonManager(dir string) lockingManager {
	for _, manager := range lockingManagers {
		if inventory.Above(dir, manager.lockFile) != "" && q.installed(manager.program) {
			return manager
		}
	}
	return lockingManager{}
}

// pip is the pip of the very interpreter that a call runs.
func (q *inquiry) pip(call *cmdline.Call) string {
	for _, s := range q.slotsOf(call) {
		if tool := grammar.Find(s.Text); s.Kind == grammar.Program && tool != nil && tool.Name == "python" {
			return s.Raw + " -m pip"
		}
	}
	return "pip"
}

// activate enters the Python environment that holds something.
func (q *inquiry) activate(call *cmdline.Call, environment, wanted string) proposal {
	if relative, err := filepath.Rel(call.Dir, environment); err == nil {
		environment = relative
	}
	const why = "%s is in %s, which is not active"
	return q.before(call, q.activation(environment), costActivate, why, wanted, environment).backed(byDisk)
}

// activation is this shell's command to enter a Python environment.
func (q *inquiry) activation(environment string) string {
	source, script := "source ", "activate"
	switch q.command.Shell {
	case "fish":
		script = "activate.fish"
	case "pwsh":
		source, script, environment = ". ", "Activate.ps1", "./"+environment
	}
	return source + q.line.Quote(environment+"/bin/"+script)
}
