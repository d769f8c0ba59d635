package jobs

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/internal/sys/proc"
)

// A shell that waits for a program catches SIGINT whether or not it has a trap, so only its text can tell.

const (
	// trapPattern matches `trap ACTION … INT`, but not one that resets or ignores the signal.
	trapPattern = `trap\s+(?:--\s+)?(?:'[^']+'|"(?:\\.|[^"\\])+"|[^\s'"-]\S*)` +
		`[ \t\w]*[ \t](?i:(?:sig)?int|2)(?:[\s;)]|$)`
	// maxScriptBytes bounds what is read of a script.
	maxScriptBytes = 1 << 20
)

// scriptTrap matches a trap or another handler anywhere but in a comment.
func scriptTrap(handlerPatterns []string) *regexp.Regexp {
	anyHandler := strings.Join(append([]string{trapPattern}, handlerPatterns...), "|")
	return regexp.MustCompile(`(?m)^(?:[^#\n]*[^\w#])?(?:` + anyHandler + `)`)
}

// subshellTrap matches a trap at the start of a subshell.
var subshellTrap = lazy.Regexp(`\(\s*` + trapPattern)

// trapsInterrupt reports whether a shell seems to have a trap for Ctrl-C. A subshell inherits none.
func (e *Ending) trapsInterrupt(p process) bool {
	words := proc.Args(p.pid)
	if len(words) == 0 {
		return false
	}
	isSubshell := slices.Equal(words, proc.Args(p.parent))
	if isSubshell && slices.Equal(words, proc.Args(e.job.shell.pid)) {
		return false // An interactive bash's subshell skips its trap, if the program has handled the key.
	}
	text := strings.Join(words, "\n") + "\n" + readScript(words[1:], startDirectories(p, proc.Env(p.pid)))
	if isSubshell {
		return subshellTrap().MatchString(text)
	}
	return scriptTrap(e.HandlerPatterns).MatchString(text)
}

// startDirectories lists the directories in which a process may have started, the likeliest first. macOS hides the
// environment of its own shells. Then the parent tells, which as a rule is waiting where it started the process.
func startDirectories(p process, environment []string) (dirs []string) {
	for _, entry := range environment {
		if started, found := strings.CutPrefix(entry, "PWD="); found {
			dirs = append(dirs, started)
		}
	}
	dirs = append(dirs, directory(p.parent), directory(p.pid))
	return slices.DeleteFunc(dirs, func(dir string) bool { return dir == "" })
}

// readScript reads the first file that a shell's arguments name, from any of the directories.
func readScript(words, dirs []string) string {
	for _, word := range words {
		bases := dirs
		if filepath.IsAbs(word) {
			bases = []string{""}
		}
		for _, base := range bases {
			path := filepath.Join(base, word)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				return readHead(path)
			}
		}
	}
	return ""
}

func readHead(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, maxScriptBytes)) // What was read is still of use.
	return string(data)
}
