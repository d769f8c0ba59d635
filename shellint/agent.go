package shellint

import (
	"fmt"
	"slices"
	"strings"
)

// This file has what a shell does for the agents' runner around each line. Only bash and zsh do it.

// EndOfInput is the key up to which a shell throws input away, when [AgentFiles] Unread asks it to. No agent can
// type it, and it does nothing at a prompt.
const EndOfInput = "\x1e"

// NamesSuffix is added to the name of a file for a state, for one that the shell needs to write it.
const NamesSuffix = ".names"

// RunOptions are the shell's options that are meant for one script, by the names that `set -o` takes.
var RunOptions = []string{"errexit", "nounset", "pipefail", "xtrace"}

// AgentFiles are the paths by which the runner and a shell tell each other things before each prompt.
type AgentFiles struct {
	// Jobs gets the process groups of the shell's jobs, also as it exits.
	Jobs string
	// State gets what [ReadState] reads, also as the shell exits.
	State string
	// Unread, while it is not empty, says that an agent has typed for a program. The shell then throws away
	// all input up to EndOfInput, and empties the file.
	Unread string
}

// State is what a shell's next command would inherit.
type State struct {
	Dir     string
	Options []string // those of RunOptions that are on
	Exports map[string]string
}

// ReadState reads what a shell has written: its directory, its options, each NAME=value and an empty entry, all
// ended by NUL. It fails if that is not whole.
func ReadState(data []byte) (state State, ok bool) {
	text, isWhole := strings.CutSuffix(string(data), "\x00\x00")
	entries := strings.Split(text, "\x00")
	if !isWhole || len(entries) < 2 {
		return State{}, false
	}
	state = State{Dir: entries[0], Options: strings.Fields(entries[1]), Exports: map[string]string{}}
	for _, entry := range entries[2:] {
		if name, value, _ := strings.Cut(entry, "="); !strings.HasPrefix(name, "__termlsp") {
			state.Exports[name] = value
		}
	}
	return state, true
}

// writeStateFormat defines the function that writes the state to the file $1. It takes the names of the options, and
// the lines that print the exports. The functions' names here have one underscore, because zsh's script drops any
// other hook whose name starts as its own do.
const writeStateFormat = `_termlsp_write_state() {
  builtin local __termlsp_name __termlsp_on=
  for __termlsp_name in %s; do
    [[ ! -o $__termlsp_name ]] || __termlsp_on+=" $__termlsp_name"
  done
  {
    builtin printf '%%s\0' "${PWD-}" "$__termlsp_on"
    %s
    builtin printf '\0'
  } >|"$1"
}
`

// reportFormat takes the file State, and the lines that list the jobs.
const reportFormat = `_termlsp_report() {
  _termlsp_write_state %s
  %s
}
`

// beforePromptFormat takes the file Unread. Its time limit is for a runner that has stopped.
const beforePromptFormat = `_termlsp_before_prompt() {
  builtin local __termlsp_unread
  [[ ! -s %[1]s ]] || { builtin read -r -s -t 60 -d $'\036' __termlsp_unread; builtin : >|%[1]s; }
  _termlsp_report
}
`

// Reports reports whether the shell can do what [Dialect.Hooks] and [Dialect.Reporting] ask.
func (d Dialect) Reports() bool { return d.printExports != "" }

func (d Dialect) defineReport(files AgentFiles) string {
	listJobs := fmt.Sprintf(d.listJobs, d.value(files.Jobs))
	return fmt.Sprintf(writeStateFormat, strings.Join(RunOptions, " "), d.printExports) +
		fmt.Sprintf(reportFormat, d.value(files.State), listJobs)
}

// Hooks returns the lines that make the shell use the files. They start no process, and may be run again.
func (d Dialect) Hooks(files AgentFiles) string {
	if !d.Reports() {
		return ""
	}
	return d.defineReport(files) + fmt.Sprintf(beforePromptFormat, d.value(files.Unread)) + d.addHooks
}

// Reporting returns the lines for a shell that ends with its script. They write its state to the file before at once,
// and its state and its jobs as it exits.
func (d Dialect) Reporting(before string, after AgentFiles) string {
	const quietly = "{ %s || builtin :; } 2>/dev/null"
	first := fmt.Sprintf(quietly, "_termlsp_write_state "+d.value(before))
	last := fmt.Sprintf(quietly, "_termlsp_report")
	return d.defineReport(after) + first + "\nbuiltin trap " + d.value(last) + " EXIT\n"
}

// TurnOff returns the lines that turn off the options which are among on, and not among kept.
func (d Dialect) TurnOff(on, kept []string) string {
	var script strings.Builder
	for _, option := range RunOptions {
		if slices.Contains(on, option) && !slices.Contains(kept, option) {
			script.WriteString("builtin set +o " + option + "\n")
		}
	}
	return script.String()
}
