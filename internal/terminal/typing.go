package terminal

import (
	"path/filepath"

	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
)

// Write sends a person's keystrokes to a managed terminal, unchanged. It does not block.
func (t *Terminal) Write(keys []byte) error {
	if t.process == nil {
		return record.Refuse(record.Disabled, "terminal %s is the editor's own, so the editor types into it", t.id)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	// Keys that start with ESC may be an emulator's answers, which have no echo.
	t.unechoed = t.unechoed || len(keys) > 0 && keys[0] != 0x1b
	t.noteKeys(keys)
	return t.process.keys.add(keys, maxKeys)
}

// Suggestion is a line that termlsp, not a person, wants to put at a prompt.
type Suggestion struct {
	Line     string
	Dir      string // the directory that it was made for
	ParentID string // the command that holds the nested shell that it was made for
	Execute  bool
	// For, when set, is the agent's command that the line runs.
	For *Request
	// Clear and Unrecorded are for an agent's own terminal: to wipe what is on the prompt, and to leave no record.
	Clear, Unrecorded bool
}

// Type is the one way in which a suggestion reaches a shell. It reports false when the PTY is
// an editor's, which the caller must then ask to type the line.
func (t *Terminal) Type(suggestion Suggestion) (typed bool, err error) {
	if !policy.Typeable(suggestion.Line) {
		return false, record.Refuse(record.Disabled, "the line holds control or invisible characters, so it is not typed")
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	s := t.innermost()
	// An editor that reports commands shows us no prompt, and answers for that itself.
	unseen := t.process == nil && s.input.echo == nil && t.info.State == record.Prompt
	switch {
	case s.run != nil || s.input.echo == nil && !unseen:
		return false, record.Refuse(record.Busy, "the terminal is not at a prompt")
	case s.parentID != suggestion.ParentID:
		return false, record.Refuse(record.Stale, "the suggestion was made for another shell of this terminal")
	case filepath.Clean(s.cwd) != filepath.Clean(suggestion.Dir):
		return false, record.Refuse(record.Stale, "the suggestion was made for %s, and the shell is now in %s", suggestion.Dir, s.cwd)
	case suggestion.Clear && t.info.Agent:
	case !unseen && (t.unechoed || !s.input.echo.Untouched()):
		return false, record.Refuse(record.Busy, "something has been typed at the prompt; clear it first")
	}
	if t.expected = nil; suggestion.For != nil || suggestion.Unrecorded && t.info.Agent {
		t.expected = &suggestion
	}
	if t.process == nil {
		return false, nil
	}
	keys := suggestion.Line
	if t.screen.BracketedPaste() { // so that no key binding, abbreviation or vi mode acts on it
		keys = "\x1b[200~" + keys + "\x1b[201~"
	}
	if suggestion.Clear && t.info.Agent {
		keys = "\x15" + keys
	}
	if suggestion.Execute {
		keys += "\r"
	}
	t.unechoed = true
	return true, t.process.keys.add([]byte(keys), maxKeys)
}
