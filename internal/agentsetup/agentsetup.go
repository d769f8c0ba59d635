// Package agentsetup adds termlsp's MCP server and hook to the settings of coding agents.
//
// Start at [Agent.Merge]. claude.go and codex.go say what goes into which file. Text is only ever inserted, so the
// user's own stays as it is, and remove.go can cut it out again.
package agentsetup

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/userfile"
)

const serverName = "termlsp"

// Agent is a coding agent whose settings are known.
type Agent struct {
	Name     string // on the command line
	Title    string
	Program  string // on PATH
	NextStep string // what the user has to do once the settings are written

	changes  func(program string, read reader) ([]Change, error)
	removals func(read reader) ([]Change, error)
}

// Change is for one file. Its two texts are equal if there is nothing to do.
type Change struct {
	userfile.Change
	Note string // what the user should know of an entry of theirs
}

// reader returns a file's text, or "" if there is no such file.
type reader func(path string) (string, error)

// Agents lists them all.
func Agents() []Agent {
	return []Agent{
		{
			Name: "claude-code", Title: "Claude Code", Program: "claude", changes: claudeChanges, removals: claudeRemovals,
			NextStep: "Restart Claude Code.",
		},
		{
			Name: "codex", Title: "Codex", Program: "codex", changes: codexChanges, removals: codexRemovals,
			NextStep: "Restart Codex, and enter /hooks there to trust the hook. It does not run until you do.",
		},
	}
}

// Merge works out the user's files with termlsp added, and writes nothing. program is how to start termlsp.
func (a Agent) Merge(program string) ([]Change, error) { return a.changes(program, userfile.Read) }

// Remove works out the user's files without what Merge has added, and writes nothing.
func (a Agent) Remove() ([]Change, error) { return a.removals(userfile.Read) }

// Entries is what Merge gives a user who has no settings.
func (a Agent) Entries(program string) ([]Change, error) {
	return a.changes(program, func(string) (string, error) { return "", nil })
}

// change passes a file's text through merge, which need not know of byte order marks.
func (read reader) change(path string, merge func(text string) (string, error)) (Change, error) {
	file, err := read(path)
	if err != nil {
		return Change{}, err
	}
	text := strings.TrimPrefix(file, userfile.ByteOrderMark)
	merged, err := merge(text)
	if err != nil && strings.Contains(text, "\x00") {
		err = errors.New("it is not UTF-8")
	}
	if err != nil {
		return Change{}, fmt.Errorf("%s: %w", path, err)
	}
	const private = 0o600 // An agent keeps its sign-in and its servers' keys in these files.
	merged = strings.TrimSuffix(file, text) + merged
	return Change{Change: userfile.Change{Path: path, Old: file, New: merged, Mode: private}}, nil
}

// settingsDir returns the directory that a variable names, or else the usual one below the home.
func settingsDir(variable, usual string) (string, error) {
	if dir := os.Getenv(variable); dir != "" {
		return filepath.Abs(dir)
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, usual), err
}
