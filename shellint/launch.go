package shellint

import (
	"crypto/rand"
	"slices"
	"strings"
)

// NewNonce returns the secret with which one terminal's script signs its marks.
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
	shell := ForProgram(in.Program)
	if shell.Integration != nil {
		env := map[string]string{NonceVariable: in.Nonce, SelfVariable: in.Self}
		if args, ok := shell.Integration.inject(in, env); ok {
			return Launch{Args: args, Env: env, Integrated: true}
		}
	}
	if in.Line == "" {
		return Launch{Args: in.Args}
	}
	return Launch{Args: append(slices.Clone(in.Args), shell.CommandFlag, in.Line)}
}

// borrow sets a variable in env, and leaves the script its old value to put back.
func (in Injection) borrow(env map[string]string, name, value string) {
	if old, set := in.Lookup(name); set {
		env["TERMLSP_OLD_"+name] = old
	}
	env[name] = value
}

// lineArgs returns the arguments that run Line, if there is one, in an interactive shell. The prefix runs
// first, and tells the script that the output starts.
func (in Injection) lineArgs(prefix string) []string {
	if in.Line == "" {
		return nil
	}
	return []string{"-i", "-c", prefix + in.Line}
}

// isShortFlags reports whether an argument is one or more single-letter options, such as -il.
func isShortFlags(arg string) bool {
	return len(arg) > 1 && arg[0] == '-' && !strings.Contains(arg[1:], "-")
}
