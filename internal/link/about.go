package link

import (
	"context"
	"time"

	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// About is what an editor's sidecar says of itself, and of one directory.
type About struct {
	Version int
	Name    string   // the editor's
	Roots   []string // as the editor has given them, even if they are too wide to be a workspace
	Sees    bool     // whether the directory is in its workspace
	// These are its settings for that directory, which may have come from the editor.
	ShowsProblems bool
	Ignored       []string
}

// IsCurrent reports whether this program's terminals can link to the editor.
func (a About) IsCurrent() bool { return a.Version == version }

type aboutRequest struct{ Dir string }

// Editors asks every editor's sidecar about a directory. One that is stopped, or is too old to know the question, gives
// the zero value.
func Editors(ctx context.Context, dir string) (all []About) {
	const answerTimeout = time.Second
	for conn := range editorConns {
		limited, cancel := context.WithTimeout(ctx, timeouts.Limit(answerTimeout))
		var about About
		_ = conn.Call(methodAbout, aboutRequest{Dir: dir})(limited, &about)
		cancel()
		all = append(all, about)
	}
	return all
}

func (h *Hub) about(request aboutRequest) (any, error) {
	var about About
	if h.About != nil {
		about = h.About(request.Dir)
	}
	about.Version = version
	about.Sees = h.core.Sees(request.Dir)
	return about, nil
}
