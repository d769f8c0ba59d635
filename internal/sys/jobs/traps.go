package jobs

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/lazy"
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
	words := arguments(p.pid)
	if len(words) == 0 {
		return false
	}
	isSubshell := slices.Equal(words, arguments(p.parent))
	if isSubshell && slices.Equal(words, arguments(e.job.shell.pid)) {
		return false // An interactive bash's subshell skips its trap, if the program has handled the key.
	}
	text := strings.Join(words, "\n") + "\n" + readScript(p, words[1:])
	if isSubshell {
		return subshellTrap().MatchString(text)
	}
	return scriptTrap(e.HandlerPatterns).MatchString(text)
}

// readScript reads the first file that a shell's arguments name, from the directory that it started in.
func readScript(p process, words []string) string {
	dirs := []string{directory(p.pid)}
	for _, entry := range environment(p.pid) {
		if started, found := strings.CutPrefix(entry, "PWD="); found {
			dirs = slices.Insert(dirs, 0, started)
		}
	}
	for _, word := range words {
		for _, dir := range dirs {
			path := word
			if !filepath.IsAbs(word) {
				path = filepath.Join(dir, word)
			}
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
