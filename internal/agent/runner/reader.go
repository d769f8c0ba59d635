package runner

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/jobs"
	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/shellint"
)

// This file works out who may read what an agent types, and so how the policy has to judge it.

const (
	// relays pass their input on to programs that cannot be seen from here, or make commands of it.
	relays = "ssh autossh mosh mosh-client et telnet nc ncat netcat socat picocom minicom tmux screen zellij dtach " +
		"su sudo doas pkexec docker docker-compose podman nerdctl kubectl oc lxc incus machinectl adb vagrant " +
		"multipass limactl wsl gcloud aws az session-manager-plugin fly flyctl heroku xargs parallel at batch"
	// escapers run the rest of a line in a shell, after a word that shellEscape matches.
	escapers = "gdb lldb sqlite duckdb psql mysql mariadb ipython vi vim vim.basic vim.tiny nvim ex ed less more man ftp sftp"
)

var shellEscape = lazy.Regexp(`(?m)^\s*(?::[%\w]*\s*!|!|\\!|\.shell\s|\.system\s|(?:platform )?shell\s|system\s|%sx\s)(.+)`)

// readsCommands reports whether a program, with these arguments, may take its input for a shell's commands.
func readsCommands(args []string) bool {
	program := strings.TrimPrefix(filepath.Base(args[0]), "-") // A login shell's name starts with a dash.
	if !shellint.IsShell(program) {
		return cmdline.OneOf(program, relays)
	}
	split := cmdline.SplitLeading(args[1:], "-o -O -C --rcfile --init-file --init-command")
	options := args[1 : len(args)-len(split.Operands)]
	asksForInput := slices.ContainsFunc(options, func(option string) bool {
		return !strings.HasPrefix(option, "--") && strings.ContainsAny(option, "is")
	})
	return len(split.Operands) == 0 || asksForInput || cmdline.OneOf(split.Operands[0], "- /dev/stdin /dev/tty")
}

// shellMayRead reports whether input for a command could reach a shell: one that runs now, one that the line starts
// later, or the terminal's own once the command has ended. discardsUnread says that the last cannot happen.
func shellMayRead(command record.Command, job jobs.Job, discardsUnread bool) bool {
	readers := job.Readers()
	if !discardsUnread || len(readers) == 0 {
		return true
	}
	for _, step := range cmdline.Steps(command) {
		readers = append(readers, step.Args)
	}
	return slices.ContainsFunc(readers, readsCommands)
}

// interpreters gives, for a program that runs its input as code, the one by which the policy knows that language.
var interpreters = map[string]string{
	"python": "python", "ipython": "python", "bpython": "python", "pytest": "python", "pdb": "python",
	"node": "node", "deno": "node", "bun": "node", "ts-node": "node", "tsx": "node",
	"ruby": "ruby", "irb": "ruby", "pry": "ruby", "perl": "perl", "php": "php", "lua": "lua", "R": "Rscript",
	"psql": "psql", "mysql": "mysql", "mariadb": "mysql", "sqlite": "sqlite3", "duckdb": "sqlite3",
	"mongosh": "mongosh", "redis-cli": "redis-cli",
}

// asGivenTo returns a command line that the policy judges as it should a text that is typed for a program: as code
// for an interpreter, and otherwise as data. The commands that the program would pass to a shell follow.
func asGivenTo(program, text string) string {
	program, _, _ = strings.Cut(program, " ") // Some programs put their arguments in their name.
	program = strings.TrimRight(program, "0123456789.")
	lines := []string{cmp.Or(interpreters[program], "cat") + " <<<" + shellint.Quote(agentShell, text)}
	if cmdline.OneOf(program, escapers) {
		for _, escape := range shellEscape().FindAllStringSubmatch(text, -1) {
			lines = append(lines, escape[1])
		}
	}
	return strings.Join(lines, "\n")
}
