package shellint

import (
	"crypto/rand"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// NonceVariable carries the nonce to a starting shell, whose script takes it out of the environment.
const NonceVariable = "TERMLSP_NONCE"

// HistoryVariable names a history file for the shell to use in place of the user's, whatever
// their rc file says. Shells that cannot change files keep no history then.
const HistoryVariable = "TERMLSP_HISTORY"

// InboxVariable names the directory through which a shell tells of the variables that may hold
// secrets. Marks will not do for that, since whatever shows a terminal may also keep its stream.
// The script takes it out of the environment, except under `termlsp shell`.
// The shell appends to InboxFile there, if that exists: each NAME=value with a NUL after it, and
// then one more NUL. A report is the whole list, and comes before the mark that it bears on. It also
// has XDG_CONFIG_HOME, which an rc file may set only after it has started termlsp.
const (
	InboxVariable = "TERMLSP_INBOX"
	InboxFile     = "variables"
)

// What `termlsp shell` tells the scripts, and the termlsp commands that run in its shell.
const (
	SocketVariable = "TERMLSP_SOCKET"
	TTYVariable    = "TERMLSP_TTY" // the terminal that is wrapped
	PIDVariable    = "TERMLSP_PID" // the process that wraps it
	KeyVariable    = "TERMLSP_KEY" // the key for fixes, such as ctrl-g
	// AskVariable says which lines may be questions: "all", or those whose first word is "unknown".
	AskVariable  = "TERMLSP_ASK"
	LineVariable = "TERMLSP_LINE" // a line for `termlsp prompt`, which arguments would show to other users
)

// Name returns the name by which a shell's program is known here, such as "bash" for /bin/bash-5.2.
func Name(program string) string {
	name := strings.TrimSuffix(strings.ToLower(filepath.Base(program)), ".exe")
	for _, shell := range Shells() {
		if version, found := strings.CutPrefix(name, shell); found && strings.Trim(version, "-.0123456789") == "" {
			return shell
		}
	}
	if name == "pwsh-preview" {
		return "pwsh"
	}
	return name
}

// NewNonce returns a secret for one terminal.
func NewNonce() string { return rand.Text() }

// Injection says which shell to start, and where its script can be found.
type Injection struct {
	Program string
	Args    []string
	// Line, when set, is run in place of a prompt, after the user's start-up files.
	Line string
	// Lookup reads the environment that the shell will get.
	Lookup func(name string) (string, bool)
	Nonce  string
	// Scripts is the directory that Install returned.
	Scripts string
	// Self is termlsp's program, which the script calls to inject itself again after `exec bash`.
	Self string
}

// Launch is how to start a shell.
type Launch struct {
	Args []string
	Env  map[string]string // added to the environment
	// Integrated is false for a shell without a script, and for arguments that would bypass it.
	Integrated bool
}

// Launch works out the arguments and variables that load the script after the user's own files.
func (in Injection) Launch() Launch {
	launch := Launch{Env: map[string]string{NonceVariable: in.Nonce, "TERMLSP_SELF": in.Self}}
	switch Name(in.Program) {
	case "bash":
		in.bash(&launch)
	case "zsh":
		in.zsh(&launch)
	case "fish":
		in.fish(&launch)
	case "pwsh":
		in.pwsh(&launch)
	}
	if launch.Integrated {
		return launch
	}
	if in.Line != "" && Name(in.Program) == "cmd" {
		return Launch{Args: append(slices.Clone(in.Args), "/c", in.Line)}
	} else if in.Line != "" {
		return Launch{Args: append(slices.Clone(in.Args), "-c", in.Line)}
	}
	return Launch{Args: in.Args}
}

// borrow sets a variable, and leaves the script its old value to put back.
func (in Injection) borrow(launch *Launch, name, value string) {
	if old, set := in.Lookup(name); set {
		launch.Env["TERMLSP_OLD_"+name] = old
	}
	launch.Env[name] = value
}

// once adds the arguments that run Line, on a line that first tells the script that output starts.
func (in Injection) once(args []string, start string) []string {
	if in.Line == "" {
		return args
	}
	return append(args, "-i", "-c", start+in.Line)
}

func (in Injection) bash(launch *Launch) {
	var long, short []string
	login, rc, profile := false, "~", "1"
	for args := in.Args; len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case arg == "--login":
			login = true
		case arg == "--norc":
			rc = ""
		case arg == "--noprofile":
			profile = ""
		case (arg == "--rcfile" || arg == "--init-file") && len(args) > 1:
			rc, args = args[1], args[1:]
		case arg == "--noediting" || arg == "--verbose":
			long = append(long, arg)
		case slices.Contains([]string{"-o", "+o", "-O", "+O"}, arg) && len(args) > 1 && args[1] != "posix":
			short, args = append(short, arg, args[1]), args[1:]
		case len(arg) > 1 && arg[0] == '-' && !strings.ContainsAny(arg[1:], "-cproO"):
			login = login || strings.Contains(arg, "l")
			if arg = strings.ReplaceAll(arg, "l", ""); arg != "-" {
				short = append(short, arg)
			}
		default: // a script, a command, or a mode that reads no rc file
			return
		}
	}
	script := filepath.Join(in.Scripts, "start.bash")
	launch.Env["TERMLSP_BASH_RC"] = rc
	if login {
		launch.Env["TERMLSP_BASH_PROFILE"] = profile
	}
	// A login shell ignores --init-file, and --init-file reads the system's rc file even under
	// --norc; in POSIX mode bash reads $ENV and nothing else. Apple's bash does not.
	if (login || rc == "") && (runtime.GOOS != "darwin" || in.Program != "/bin/bash") {
		in.borrow(launch, "ENV", script)
		launch.Env["TERMLSP_BASH_POSIX"] = "1"
		if _, set := in.Lookup("HISTFILE"); !set {
			launch.Env["TERMLSP_BASH_POSIX"] = "histfile"
		}
		long = append(long, "--posix")
		if login {
			long = append(long, "--login")
		}
	} else {
		long = append(long, "--init-file", script)
	}
	launch.Args, launch.Integrated = in.once(append(long, short...), ""), true
}

func (in Injection) zsh(launch *Launch) {
	for _, arg := range in.Args {
		flags := len(arg) > 1 && arg[0] == '-' && !strings.ContainsAny(arg[1:], "-cfo")
		if !flags && !slices.Contains([]string{"--login", "--interactive", "--no-globalrcs"}, arg) {
			return
		}
	}
	in.borrow(launch, "ZDOTDIR", filepath.Join(in.Scripts, "zsh"))
	launch.Args, launch.Integrated = in.once(slices.Clone(in.Args), "__termlsp_once; "), true
}

func (in Injection) fish(launch *Launch) {
	for args := in.Args; len(args) > 0; args = args[1:] {
		switch arg := args[0]; {
		case slices.Contains([]string{"-C", "--init-command", "-f", "--features"}, arg) && len(args) > 1:
			args = args[1:]
		case strings.HasPrefix(arg, "--command"), !strings.HasPrefix(arg, "-"), !strings.HasPrefix(arg, "--") && strings.Contains(arg, "c"):
			return
		}
	}
	launch.Env["TERMLSP_SCRIPT"] = filepath.Join(in.Scripts, "termlsp.fish")
	start := "source $TERMLSP_SCRIPT"
	if in.Line != "" {
		start += "; __termlsp_once"
	}
	launch.Args, launch.Integrated = in.once(append(slices.Clone(in.Args), "--init-command", start), ""), true
}

func (in Injection) pwsh(launch *Launch) {
	harmless := []string{"-l", "-login", "-nol", "-nologo", "-nop", "-noprofile", "-noprofileloadtime", "-noe", "-noexit", "-i", "-interactive"}
	for _, arg := range in.Args {
		if !slices.Contains(harmless, strings.ToLower(arg)) {
			return
		}
	}
	// The script is read as text, because an execution policy may forbid files.
	launch.Env["TERMLSP_SCRIPT"] = filepath.Join(in.Scripts, "termlsp.ps1")
	const load = ". ([scriptblock]::Create([IO.File]::ReadAllText($env:TERMLSP_SCRIPT)))"
	launch.Args, launch.Integrated = append(slices.Clone(in.Args), "-NoExit", "-Command", load), true
	if in.Line != "" {
		launch.Args = append(slices.Clone(in.Args), "-Command", load+"; __termlsp_once; "+in.Line+"\nexit (__termlsp_status $?)")
	}
}
