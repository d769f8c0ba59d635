package wrapper

import (
	"os"
	"path/filepath"

	"github.com/termlsp/termlsp/shellint"
)

// signs are the empty files in the inbox by which the shell learns something without a process, such as
// shellint.DueFile. Until there is a directory, nothing is shown.
type signs struct {
	dir   string
	shown map[string]bool
}

// show puts a sign up or takes it down. If that fails, the shell starts a process too many, or gets a warning later.
func (s *signs) show(name string, isUp bool) {
	if s.dir == "" || s.shown[name] == isUp {
		return
	}
	s.shown[name] = isUp
	if isUp {
		_ = os.WriteFile(filepath.Join(s.dir, name), nil, 0o600)
	} else {
		os.Remove(filepath.Join(s.dir, name))
	}
}

// startSigns is called once the terminal has been made, and before its first prompt.
func (o *owner) startSigns() {
	dir := o.terminal.Local.InboxDir()
	o.mu.Lock()
	o.signs = signs{dir: dir, shown: map[string]bool{}}
	o.signs.show(shellint.DueFile, o.prompt.warnings != nil)
	o.mu.Unlock()
	o.updateQuestionSign()
}

// updateQuestionSign spares the shell a process for each typo, while no sentence could be a question.
func (o *owner) updateQuestionSign() {
	settings := o.Settings.For(o.directory())
	o.mu.Lock()
	defer o.mu.Unlock()
	o.signs.show(shellint.PrefixOnlyFile, settings.AI.Provider == "" || settings.Shell.NaturalLanguage == "prefix")
}
