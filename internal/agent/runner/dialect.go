package runner

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/jobs"
	"github.com/termlsp/termlsp/shellint"
)

// dialect writes the few lines that the runner has to say in a shell's own language.
type dialect string

const (
	fish dialect = "fish"
	pwsh dialect = "pwsh"
)

func dialectOf(shell string) dialect { return dialect(shell) }

func (d dialect) quote(text string) string {
	quoted := shellint.Quote(string(d), text)
	if d == pwsh && quoted == text { // where a bare word is a command
		return "'" + text + "'"
	}
	return quoted
}

func isVariable(name string) bool {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
	return name != "" && strings.Contains(letters, name[:1]) && strings.Trim(name, letters+"0123456789") == ""
}

func (d dialect) extension() string {
	if d == pwsh {
		return ".ps1"
	}
	return ""
}

// load starts with a space, to stay out of a person's history.
func (d dialect) load(file string) string {
	switch d {
	case fish:
		return " eval (string collect <" + d.quote(file) + ")"
	case pwsh:
		return " . " + d.quote(file)
	}
	return ` builtin eval "$(<` + d.quote(file) + `)"`
}

func (d dialect) listVariables(file string) string {
	if d == pwsh {
		return "(Get-ChildItem Env:).Name | Set-Content -LiteralPath " + d.quote(file)
	}
	return "command awk 'BEGIN { for (name in ENVIRON) print name }' >" + d.quote(file)
}

// These make a shell give up its line when a run is stopped, even if the line traps or ignores Ctrl-C.
// The shell, and with it the agent's variables, can then be spared.
const (
	// bash drops the whole line when a builtin gets too many arguments. Resetting the trap and raising SIGINT
	// would be plainer, but ends bash 4.
	bashAbandon = `[[ -z $(builtin trap -p INT) ]] || builtin shift 1 1 2>/dev/null`
	zshAbandon  = "TRAP" + jobs.AbandonSignal + "() { return 130 }"
)

func (d dialect) prepare(set map[string]string) string {
	export := "builtin export %s=%s\n"
	var script strings.Builder
	switch d {
	case "bash": // or the news of a job that has ended would wait for the next run's output
		script.WriteString("builtin set -b\n")
		script.WriteString("builtin trap " + d.quote(bashAbandon) + " " + jobs.AbandonSignal + "\n")
	case "zsh": // or `exit` would only warn
		script.WriteString("builtin setopt no_check_jobs\n")
		script.WriteString(zshAbandon + "\n")
	case fish:
		export = "set -gx %s %s\n"
	case pwsh:
		export = "$env:%s = %s\n"
	}
	for _, name := range slices.Sorted(maps.Keys(set)) {
		fmt.Fprintf(&script, export, name, d.quote(set[name]))
	}
	return script.String()
}

// script runs a line in dir, if that is set, with variables that are for it alone.
func (d dialect) script(line, dir string, env map[string]string) string {
	var before, after strings.Builder
	names := slices.Sorted(maps.Keys(env))
	if d == pwsh {
		if dir != "" {
			before.WriteString("Set-Location -ErrorAction Stop -LiteralPath " + d.quote(dir) + "\n")
		}
		for _, name := range names {
			fmt.Fprintf(&before, "$__termlsp_%[1]s = $env:%[1]s; $env:%[1]s = %[2]s\n", name, d.quote(env[name]))
			fmt.Fprintf(&after, "$env:%[1]s = $__termlsp_%[1]s\n", name)
		}
		// A script succeeds whatever its last command did, unless it says otherwise.
		return fmt.Sprintf("%s$global:LASTEXITCODE = 0\ntry {\n%s\nif (-not $?) { exit ($LASTEXITCODE ? $LASTEXITCODE : 1) }\n} finally {\n%s}\n", &before, line, &after)
	}
	if dir == "" && len(env) == 0 {
		return line + "\n"
	} else if dir != "" {
		before.WriteString("builtin cd " + d.quote(dir) + " && ")
	}
	for _, name := range names {
		before.WriteString(name + "=" + d.quote(env[name]) + " ")
	}
	return before.String() + "eval " + d.quote(" "+line) + "\n"
}
