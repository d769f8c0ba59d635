package autostart

import (
	"encoding/base64"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/termlsp/termlsp/internal/sys/proc"
	"github.com/termlsp/termlsp/shellint"
)

// Start is how a terminal has started its shell. A shell that is started again in just that way runs the terminal's
// own script to its end, and its start-up files do not pile their changes on those of the first time.
type Start struct {
	Shell string
	Args  []string
	// The first environment is given as it differs from the present one, which keeps it short. Both are nil where the
	// system hides it.
	Kept    []string // the names of the variables that still have their first value
	Changed [][]byte // the others, as NAME=value, which need not be UTF-8
}

const (
	// unknownStart stands for a start that cannot be repeated exactly. The shell's own lines then give the arguments.
	unknownStart = "late"
	// maxEncodedBytes keeps the variable well within what Linux lets one have.
	maxEncodedBytes = 64 << 10
)

// startOf describes a shell's start, given the environment that it has now.
func startOf(origin proc.Origin, now []string) Start {
	name, isLogin := strings.CutPrefix(origin.Args[0], "-")
	start := Start{Shell: name, Args: origin.Args[1:]}
	if isLogin {
		start.Args = slices.Concat([]string{"-l"}, start.Args)
	}
	if !isSameProgram(name, origin.Program) {
		start.Shell = origin.Program
	}
	for _, entry := range origin.Env {
		name, _, _ := strings.Cut(entry, "=")
		// A shell sets these anew for each program, so what this process has is not what the next will get.
		isVolatile := name == "SHLVL" || name == "_"
		if slices.Contains(now, entry) && !isVolatile {
			start.Kept = append(start.Kept, name)
		} else {
			start.Changed = append(start.Changed, []byte(entry))
		}
	}
	return start
}

// isSameProgram reports whether a name still leads to a program. It is preferred, since the shell shows it in $0.
func isSameProgram(name, program string) bool {
	found, err := exec.LookPath(name)
	if err != nil {
		return false
	}
	a, _ := os.Stat(found) // SameFile is false if either is missing.
	b, _ := os.Stat(program)
	return os.SameFile(a, b)
}

func (s Start) encode() string {
	text, err := json.Marshal(s, json.FormatNilSliceAsNull(true))
	switch {
	case err != nil:
		return unknownStart
	case len(text) > maxEncodedBytes && (s.Kept != nil || s.Changed != nil):
		return Start{Shell: s.Shell, Args: s.Args}.encode()
	}
	return base64.RawURLEncoding.EncodeToString(text)
}

// Take returns the start that the lines of autostart have left in the environment, and removes it from there.
func Take() (start Start, ok bool) {
	text, err := base64.RawURLEncoding.DecodeString(os.Getenv(shellint.StartVariable))
	os.Unsetenv(shellint.StartVariable)
	return start, err == nil && json.Unmarshal(text, &start) == nil
}

// Environment returns the environment for the shell's second start, in which termlsp's own variables are as they are
// now. handed is the file in which a zsh has left its profile's work for that shell, or nil.
func (s Start) Environment() (env []string, handed *os.File) {
	isHidden := s.Kept == nil && s.Changed == nil
	for _, entry := range s.Changed {
		if !isOurs(string(entry)) {
			env = append(env, string(entry))
		}
	}
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if isHidden || isOurs(name) || slices.Contains(s.Kept, name) {
			env = append(env, entry)
		}
	}
	if fd, err := strconv.Atoi(os.Getenv(shellint.ProfileVariable)); err == nil {
		handed = os.NewFile(uintptr(fd), "profile")
	}
	return env, handed
}

// isOurs reports whether a variable is one that termlsp has just set for the shell. Those that users set are not.
func isOurs(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return slices.Contains([]string{
		shellint.ProfileVariable, shellint.InboxVariable, shellint.PaneVariable, shellint.SocketVariable,
		shellint.TTYVariable, shellint.PIDVariable, shellint.KeyVariable, shellint.AskVariable,
		shellint.GreetedVariable,
	}, name)
}

// Adopt makes an environment this process's own, for the shell that is about to replace it.
func Adopt(env []string) {
	os.Clearenv()
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		os.Setenv(name, value)
	}
}
