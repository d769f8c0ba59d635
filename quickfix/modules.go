package quickfix

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/quickfix/cmdline"
	"github.com/termlsp/termlsp/quickfix/grammar"
	"github.com/termlsp/termlsp/quickfix/inventory"
)

var (
	pythonImport = pattern(`(?m)^(?:E +)?\S*(?:Error|python[\d.]*): No module named '?([A-Za-z_]\w*)'?$`)
	nodeImport   = pattern(`Cannot find (?:module|package) '((?:@[a-z\d][\w.-]*/)?[a-z\d][\w.-]*)(?:/[^']*)?'`)
	scriptTool   = pattern(`(?m)^(?:/bin/)?sh: (?:(?:line )?\d+: )?([\w.-]+): (?:command )?not found`)
)

const costInstall = 0.9

// missingModule installs a package that the program imports.
func (q *inquiry) missingModule() []proposal {
	if len(q.line.Calls) == 0 {
		return nil
	}
	call := q.failedCall()
	if match := pythonImport().FindStringSubmatch(q.output.text); match != nil {
		return q.pythonPackage(call, match[1])
	}
	project := inventory.FindPackage(call.Dir)
	install := q.before(call, project.Manager()+" install", costInstall, "the project's dependencies are not installed")
	if match := nodeImport().FindStringSubmatch(q.output.text); match != nil {
		name, verb := match[1], " add "
		local := slices.ContainsFunc(q.entries(call.Dir), func(entry string) bool { return strings.TrimSuffix(entry, filepath.Ext(entry)) == name })
		if project.Manager() == "npm" {
			verb = " install "
		}
		switch {
		case inventory.Above(call.Dir, filepath.Join("node_modules", name)) != "":
		case project.Declares(name):
			return []proposal{install}
		case !local && !nearAny(name, words().NodeBuiltins, project.DependencyNames()):
			return []proposal{q.before(call, project.Manager()+verb+name, costInstall, "%s is not installed", name)}
		}
		return nil
	}
	runsScript := slices.ContainsFunc(q.slotsOf(call), func(s slot) bool { return s.Tool != nil && s.Tool.Root().Scripts != "" })
	if match := scriptTool().FindStringSubmatch(q.output.text); match != nil && runsScript {
		bare := len(project.DependencyNames()) > 0 && inventory.Above(call.Dir, "node_modules") == ""
		if project.Declares(match[1]) || bare && !nearAny(match[1], words().Common) {
			return []proposal{install}
		}
	}
	return nil
}

// nearAny reports whether a name is a slip for a known one. Then the fault is in the source, and
// installing the misspelt name could fetch a squatter's package.
func nearAny(name string, lists ...[]string) bool {
	return len(name) > 3 && len(slips(name, slices.Concat(lists...), 0.85)) > 0
}

func (q *inquiry) pythonPackage(call *cmdline.Call, module string) []proposal {
	for _, environment := range inventory.Environments(call.Dir) {
		installed, _ := filepath.Glob(filepath.Join(environment, "lib", "python*", "site-packages", module+"*"))
		if len(installed) > 0 && !strings.Contains(q.Names.Path, environment) {
			return []proposal{q.activate(call, environment, module)}
		}
	}
	name, renamed := words().PythonPackages[module]
	popular := renamed || slices.Contains(words().PythonPopular, module) || slices.Contains(words().PythonPrograms, module)
	local := inventory.Modules(call.Dir)
	switch {
	case slices.Contains(words().PythonStandard, module), slices.Contains(local, module):
		return nil
	case !popular && (nearAny(module, local, words().PythonStandard, words().PythonPopular, words().PythonPrograms) ||
		len(inventory.Below(call.Dir, module+".py")) > 0 || len(inventory.Below(call.Dir, module+"/__init__.py")) > 0):
		return nil
	case !renamed:
		name = strings.ReplaceAll(module, "_", "-")
	}
	pip := "pip install "
	for _, s := range q.slotsOf(call) {
		if tool := grammar.Find(s.Text); s.Kind == grammar.Program && tool != nil && tool.Name == "python" {
			pip = s.Raw + " -m pip install " // the pip of this very interpreter
		}
	}
	command, required := pip+name, strings.ToLower("\n"+inventory.Text(filepath.Join(call.Dir, "requirements.txt")))
	switch {
	case inventory.Above(call.Dir, "uv.lock") != "" && q.installed("uv"):
		command = "uv add " + name
	case inventory.Above(call.Dir, "poetry.lock") != "" && q.installed("poetry"):
		command = "poetry add " + name
	case strings.Contains(strings.ReplaceAll(required, "_", "-"), "\n"+strings.ToLower(name)):
		command = pip + "-r requirements.txt"
	}
	return []proposal{q.before(call, command, costInstall, "%s is not installed", module)}
}

// activate enters the Python environment that holds something.
func (q *inquiry) activate(call *cmdline.Call, environment, wanted string) proposal {
	if relative, err := filepath.Rel(call.Dir, environment); err == nil {
		environment = relative
	}
	return q.before(call, q.activation(environment), 0.15, "%s is in %s, which is not active", wanted, environment)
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
