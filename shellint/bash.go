package shellint

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

var bash = Shell{
	Name:         "bash",
	CommandFlag:  "-c",
	NoRCArgs:     []string{"--norc"},
	StartUpFiles: []string{"~/.bash_profile", "~/.bashrc"},

	Integration: &Integration{
		script:       scriptFile{source: "termlsp.bash", target: "termlsp.bash"},
		starter:      scriptFile{source: "start.bash", target: "start.bash"},
		extras:       atTop("secrets.bash", "enter.bash", "ble.bash", "old.bash", "pane.bash", "join.bash", "posix.bash"),
		byHand:       scriptFile{source: "byhand.bash"},
		inject:       injectBash,
		isRepeatable: isBashRepeatable,
		RCFile:       "~/.bashrc",
		evalOutput:   `eval "$(%s)"`,
		// Other shells read .profile too, and sshd has a bash that is not interactive read .bashrc.
		guarded:   `case $- in *i*) if [ -n "${BASH_VERSION-}" ] && [ -x %s ]; then %s; fi ;; esac`,
		autostart: scriptFile{source: "autostart.bash"},
	},

	Syntax: posixSyntax,
	builtins: `bind caller compgen complete declare dirs disown enable fc getopts hash help let local logout
		mapfile readarray readonly shift shopt typeset`,
	keywords:        "select function",
	reserved:        "[[ coproc",
	EchoesExpansion: true,
	NotFound:        "command not found",
	ErrorPattern:    `^-?(?:\S*/)?bash[-.\d]*:`,

	outliveInterrupt: []string{"bash"},

	History: History{
		FilePattern:          `bash_history\b`,
		IgnoreVariable:       "HISTIGNORE",
		PrivateModes:         []PrivateMode{{Begin: `set\s+\+o\s+history`, End: `set\s+-o\s+history`}},
		PrivateLaunchPattern: `\bbash\s.*\+o\s+history\b`,
		Clues:                []string{"hist"},
	},

	dialect: dialect{
		typesAsIs:    func(string) bool { return true },
		setUp:        bashSetUp,
		subshell:     "(eval %s)",
		printExports: bashPrintExports,
		listJobs:     "builtin jobs -p >|%s",
		addHooks:     bashAddHooks,
	},
}

// bashSetUp has a job's end announced at once, where it would otherwise land in the next run's output.
// Its trap relies on bash dropping the whole line when a builtin gets too many arguments. Resetting the
// trap and raising SIGINT would be plainer, but ends bash 4. The trap must not fork, since the stop would
// end that process too: with its output closed, `trap -p` fails if there is a trap to print.
const bashSetUp = `builtin set -b
builtin trap 'builtin trap -p INT >&- 2>/dev/null || builtin shift 1 1 2>/dev/null' %s
`

// bashPrintExports takes the names through a file, since bash cannot list them into a variable without a fork.
const bashPrintExports = `builtin local -a __termlsp_names
    { builtin compgen -e; builtin printf '\0'; } 1<>"$1` + NamesSuffix + `"
    IFS=$'\n' builtin read -r -d '' -a __termlsp_names <"$1` + NamesSuffix + `"
    for __termlsp_name in "${__termlsp_names[@]}"; do
      builtin printf '%s=%s\0' "$__termlsp_name" "${!__termlsp_name-}"
    done`

// bashAddHooks assigns through eval, since the user may have made PROMPT_COMMAND read-only.
const bashAddHooks = `[[ -n $(builtin trap -p EXIT) ]] || builtin trap '{ _termlsp_report || builtin :; } 2>/dev/null' EXIT
[[ ${PROMPT_COMMAND[*]-} == *_termlsp_before_prompt* ]] ||
  builtin eval "PROMPT_COMMAND+=\$'\\n{ _termlsp_before_prompt || builtin :; } 2>/dev/null'" 2>/dev/null
`

// injectBash makes bash read start.bash in place of its start-up files. That script reads the files
// which the user's arguments ask for, and then the integration.
func injectBash(in Injection, env map[string]string) (args []string, ok bool) {
	options, ok := parseBashArgs(in.Args)
	if !ok {
		return nil, false
	}
	isApples := runtime.GOOS == "darwin" && in.Program == "/bin/bash"
	env["TERMLSP_BASH_RC"] = options.rcFile
	if options.posix { // This is how kitty and Ghostty load a script of their own, which then reads the user's files.
		if file, _ := in.Lookup("ENV"); !filepath.IsAbs(file) || isApples {
			return nil, false
		}
		env["TERMLSP_BASH_RC"] = filepath.Join(in.Scripts, "posix.bash")
	} else if options.login {
		env["TERMLSP_BASH_PROFILE"] = options.profile
	}

	// A login shell ignores --init-file, and with --init-file bash reads the system's rc file even under
	// --norc. In POSIX mode it reads $ENV and nothing else, unless it is Apple's bash.
	starter := filepath.Join(in.Scripts, "start.bash")
	args = options.long
	if (options.login || options.posix || options.rcFile == "") && !isApples {
		in.borrow(env, "ENV", starter)
		env["TERMLSP_BASH_POSIX"] = "yes"
		if _, set := in.Lookup("HISTFILE"); !set && !options.posix {
			env["TERMLSP_BASH_POSIX"] = "histfile" // POSIX mode has another default, which the script corrects.
		}
		args = append(args, "--posix")
		if options.login {
			args = append(args, "--login")
		}
	} else {
		args = append(args, "--init-file", starter)
	}
	return slices.Concat(args, options.short, in.lineArgs("")), true
}

// isBashRepeatable fails for an rc file that can be read only once, such as a pipe, or that has removed itself.
func isBashRepeatable(args []string) bool {
	options, _ := parseBashArgs(args)
	if options.rcFile == "~" || options.rcFile == "" {
		return true
	}
	info, err := os.Stat(options.rcFile)
	return err == nil && info.Mode().IsRegular() && !strings.HasPrefix(options.rcFile, "/dev/fd/")
}

// bashOptions is what the user's arguments ask of bash.
type bashOptions struct {
	login   bool
	posix   bool
	rcFile  string // "~" for the usual file, and empty for none
	profile string // "read" or "skip"

	// long and short are passed on. They are kept apart because bash wants its long options first.
	long, short []string
}

// parseBashArgs fails for a script, a command, or a mode that reads no rc file.
func parseBashArgs(args []string) (options bashOptions, ok bool) {
	options = bashOptions{rcFile: "~", profile: "read"}
	for ; len(args) > 0; args = args[1:] {
		arg := args[0]
		hasValue := len(args) > 1
		switch {
		case arg == "--login":
			options.login = true
		case arg == "--posix":
			options.posix = true
		case arg == "--norc":
			options.rcFile = ""
		case arg == "--noprofile":
			options.profile = "skip"
		case (arg == "--rcfile" || arg == "--init-file") && hasValue:
			options.rcFile = args[1]
			args = args[1:]
		case arg == "--noediting" || arg == "--verbose":
			options.long = append(options.long, arg)
		case slices.Contains([]string{"-o", "+o", "-O", "+O"}, arg) && hasValue && args[1] != "posix":
			options.short = append(options.short, arg, args[1])
			args = args[1:]
		case isShortFlags(arg) && !strings.ContainsAny(arg, "cproO"):
			options.login = options.login || strings.Contains(arg, "l")
			if others := strings.ReplaceAll(arg, "l", ""); others != "-" {
				options.short = append(options.short, others)
			}
		default:
			return options, false
		}
	}
	return options, true
}
