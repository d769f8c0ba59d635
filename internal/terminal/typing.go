package terminal

import (
	"path/filepath"

	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
)

// The keys that termlsp sends or looks for.
const (
	escapeKey   = 0x1b
	killLineKey = 0x15 // Ctrl-U
	pasteStart  = "\x1b[200~"
	pasteEnd    = "\x1b[201~"
)

// These refuse input for an observed terminal whose editor cannot be asked to type it.
var (
	// ErrCannotType refuses a line. It is Busy, like every other reason for which a prompt cannot take one.
	ErrCannotType = record.Refuse(record.Busy, "only its editor can type into that terminal")
	// ErrCannotWrite refuses keys, which need no prompt.
	ErrCannotWrite = record.Refuse(record.Disabled, "that terminal is the editor's own, which types into it")
)

// Suggestion is a line that termlsp, not a person, wants to put at a prompt.
type Suggestion struct {
	Line     string
	Dir      string // the directory that it was made for
	ParentID string // the command that holds the nested shell that it was made for
	Execute  bool
	// For, when set, is the agent's command that the line runs.
	For *Request
	// Clear wipes what is on the prompt first. Only an agent's own terminal heeds it.
	Clear bool
	// Unrecorded leaves no record of the line. Only an agent's own terminal heeds it.
	Unrecorded bool
}

// Write is part of Device.
func (t *Local) Write(keys []byte) Receipt {
	if !t.HasPTY() {
		return t.host.SendText(string(keys), false)
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	// Keys that start with ESC may be an emulator's answers, which have no echo.
	if len(keys) > 0 && keys[0] != escapeKey {
		t.unechoed = true
	}
	t.noteKeys(keys)
	return Done(t.port.send(keys))
}

// Type is part of Device.
func (t *Local) Type(suggestion Suggestion) Receipt {
	if err := t.accept(suggestion); err != nil || t.HasPTY() {
		return Done(err)
	}
	return t.host.SendText(suggestion.Line, suggestion.Execute)
}

// accept checks that a suggestion fits the prompt as it is now. If the PTY is ours, it also types it before
// the prompt can change.
func (t *Local) accept(suggestion Suggestion) error {
	if !policy.Typeable(suggestion.Line) {
		return record.Refuse(record.Disabled, "the line holds control or invisible characters, so it is not typed")
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	suggestion.Clear = suggestion.Clear && t.info.Agent
	suggestion.Unrecorded = suggestion.Unrecorded && t.info.Agent
	if err := t.checkPrompt(suggestion); err != nil {
		return err
	}
	t.expected = nil
	if suggestion.For != nil || suggestion.Unrecorded {
		t.expected = &suggestion
	}
	if !t.HasPTY() {
		return nil
	}
	t.unechoed = true
	return t.port.send(t.keysFor(suggestion))
}

func (t *Local) checkPrompt(suggestion Suggestion) error {
	s := t.innermost()
	seesPrompt := s.input.echo != nil
	// An editor that reports whole commands shows us no prompt, and checks that itself.
	editorChecks := !seesPrompt && !t.HasPTY() && t.info.State == record.Prompt
	switch {
	case s.run != nil || !seesPrompt && !editorChecks:
		return record.Refuse(record.Busy, "the terminal is not at a prompt")
	case s.parentID != suggestion.ParentID:
		return record.Refuse(record.Stale, "the suggestion was made for another shell of this terminal")
	case filepath.Clean(s.cwd) != filepath.Clean(suggestion.Dir):
		return record.Refuse(record.Stale,
			"the suggestion was made for %s, and the shell is now in %s", suggestion.Dir, s.cwd)
	case suggestion.Clear || editorChecks:
		return nil
	case t.unechoed || !s.input.echo.Untouched():
		return record.Refuse(record.Busy, "something has been typed at the prompt; clear it first")
	}
	return nil
}

func (t *Local) keysFor(suggestion Suggestion) (keys []byte) {
	if suggestion.Clear {
		keys = append(keys, killLineKey)
	}
	line := suggestion.Line
	if t.screen.BracketedPaste() { // No key binding, abbreviation or vi mode acts on a paste.
		line = pasteStart + line + pasteEnd
	}
	keys = append(keys, line...)
	if suggestion.Execute {
		keys = append(keys, '\r')
	}
	return keys
}
