package llm

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// habit is the path of an empty file, which says that a model's last reply began with thinking that had no opening tag.
// Only the end of such thinking gives it away, so the next reply is held back until then. A failure to keep the
// note costs no more than that, and is ignored.
type habit string

func habitOf(o Options) habit {
	if o.NotesDir == "" {
		return ""
	}
	model := sha256.Sum256(fmt.Appendln(nil, o.Provider, o.BaseURL, o.Model))
	return habit(filepath.Join(o.NotesDir, fmt.Sprintf("thinks-%x", model[:8])))
}

func (h habit) isNoted() bool {
	_, err := os.Stat(string(h))
	return err == nil
}

func (h habit) note(thinksUntagged bool) {
	if !thinksUntagged {
		_ = os.Remove(string(h))
	} else if h != "" && os.MkdirAll(filepath.Dir(string(h)), 0o700) == nil {
		_ = os.WriteFile(string(h), nil, 0o600)
	}
}
