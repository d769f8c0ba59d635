package shellint

import (
	"path/filepath"
	"slices"
	"strings"
)

var zsh = Shell{
	Name:         "zsh",
	CommandFlag:  "-c",
	NoRCArgs:     []string{"-f"},
	StartUpFiles: []string{"~/.zshenv", "~/.zprofile", "~/.zshrc"},

	Integration: &Integration{
		script:     scriptFile{source: "termlsp.zsh", target: "zsh/termlsp.zsh"},
		starter:    scriptFile{source: "start.zsh", target: "zsh/.zshenv"},
		extras:     append(atTop("pane.zsh"), scriptFile{source: "profile.zsh", target: "zsh/.zprofile"}),
		inject:     injectZsh,
		RCFile:     "~/.zshrc",
		evalOutput: `eval "$(%s)"`,
		guarded:    `if [ -n "${ZSH_VERSION-}" ] && [ -x %s ]; then %s; fi`,
		autostart:  scriptFile{source: "autostart.zsh"},
	},

	Syntax: posixSyntax,
	builtins: `autoload bindkey declare dirs disown fc hash let local logout noglob print readonly rehash setopt
		shift typeset unsetopt whence where which zle zmodload zstyle`,
	keywords:     "foreach select function",
	reserved:     "[[ coproc repeat nocorrect",
	NotFound:     "command not found",
	ErrorPattern: `^-?(?:\S*/)?(?:zsh[-.\d]*|\(eval\)):`,

	outliveInterrupt: []string{"zsh"},
	interruptHandler: `TRAPINT\b`,

	History: History{
		FilePattern:    `zsh_history\b|\.zhistory\b`,
		IgnoreVariable: "HISTORY_IGNORE",
		ToHistIgnore:   zshToHistIgnore,
		PrivateModes:   []PrivateMode{{Begin: `fc\s+-p`, End: `fc\s+-P`}},
		Clues:          []string{"fc "},
	},

	dialect: dialect{
		// The script must see an exec as it is, to follow the shell that it starts.
		typesAsIs:    func(line string) bool { return strings.HasPrefix(line, "exec ") },
		setUp:        zshSetUp,
		subshell:     "(eval %s)",
		unsetAfterCd: zshUnsetAfterCd,
		printExports: zshPrintExports,
		listJobs:     zshListJobs,
		addHooks:     zshAddHooks,
	},
}

// zshSetUp turns off check_jobs, under which `exit` only warns while a job runs.
const zshSetUp = `builtin setopt no_check_jobs
TRAP%s() { return 130 }
`

// zshUnsetAfterCd is needed because zsh runs direnv's hook at the cd itself. It starts a process only
// after a cd that has exported something.
const zshUnsetAfterCd = `builtin typeset -ga __termlsp_exported
__termlsp_before_cd() {
  builtin emulate -L zsh
  __termlsp_exported=(${(k)parameters[(R)*export*]})
}
__termlsp_after_cd() {
  builtin emulate -L zsh
  local -a added=(${${(k)parameters[(R)*export*]}:|__termlsp_exported})
  (( $#added )) && added=($($__termlsp_self withheld --pass=%s -- $added))
  (( ! $#added )) || builtin unset $added
}
chpwd_functions=(__termlsp_before_cd $chpwd_functions __termlsp_after_cd)
`

const zshPrintExports = `builtin emulate -L zsh
    for __termlsp_name in ${(k)parameters[(R)(scalar|integer|float)*-export*]}; do
      builtin printf '%s=%s\0' $__termlsp_name "${(P)__termlsp_name}"
    done`

const zshListJobs = `local hangs_up=${options[hup]}
  builtin emulate -L zsh
  local -a groups
  [[ $hangs_up == off ]] || groups=(${${${(v)jobstates}#*:*:}%%%%=*})
  builtin print -l -- $groups >|%s`

const zshAddHooks = `_termlsp_precmd() { { _termlsp_before_prompt || builtin : } 2>/dev/null }
_termlsp_zshexit() { { _termlsp_report || builtin : } 2>/dev/null }
precmd_functions=(${precmd_functions[@]:#_termlsp_precmd} _termlsp_precmd)
zshexit_functions=(${zshexit_functions[@]:#_termlsp_zshexit} _termlsp_zshexit)
`

// zshToHistIgnore turns one pattern such as (ls|cd *) into bash's @(ls|cd *), where a colon would end it.
func zshToHistIgnore(pattern string) string {
	return strings.NewReplacer("(", "@(", ":", `\:`).Replace(pattern)
}

// injectZsh points ZDOTDIR at our .zshenv, which puts the variable back and goes on with the user's files.
func injectZsh(in Injection, env map[string]string) (args []string, ok bool) {
	for rest := in.Args; len(rest) > 0; rest = rest[1:] {
		// -c runs a command. -f reads no start-up file, and nor does the option that it stands for.
		switch arg := rest[0]; {
		case (arg == "-o" || arg == "+o") && len(rest) > 1 && !strings.Contains(strings.ToLower(rest[1]), "rcs"):
			rest = rest[1:]
		case isShortFlags(arg) && !strings.ContainsAny(arg, "cfo"):
		case !slices.Contains([]string{"--login", "--interactive", "--no-globalrcs"}, arg):
			return nil, false
		}
	}
	in.borrow(env, "ZDOTDIR", filepath.Join(in.Scripts, "zsh"))
	return slices.Concat(in.Args, in.lineArgs("__termlsp_once; ")), true
}
