package link

import "github.com/termlsp/termlsp/internal/core"

// version changes when a message does, other than by gaining a field. Processes of two versions do not link.
const version = 4

// EditorVariable names, in a terminal that an editor launches, the sidecar that may see all of it.
const EditorVariable = "TERMLSP_EDITOR"

// A terminal's owner sends these to a sidecar. Nothing follows hello until the sidecar has sent a scope.
const (
	methodHello    = "link/hello"
	methodDescribe = "link/describe"
	methodSecrets  = "link/secrets" // It comes before any text that may show them.
	methodAnalysis = "link/analysis"
	methodData     = "link/data"
	methodExit     = "link/exit"
	methodShow     = "link/show" // The user wants to see a command's first problem.
)

// A sidecar sends these to a terminal's owner. An invitation comes over the owner's own socket.
const (
	methodInvite = "link/invite"
	methodScope  = "link/scope"
	methodWatch  = "link/watch"
	methodType   = "link/type"
	methodWrite  = "link/write"
	methodText   = "link/text"
)

// An agent's sidecar sends these to an editor's, and so does `termlsp doctor`.
const (
	methodAbout      = "link/about"
	methodMayConfirm = "link/mayConfirm"
	methodConfirm    = "link/confirm"
)

type hello struct {
	Version int
	core.Identity
}

type data struct{ Raw, Text []byte }

type exit struct{ ExitCode *int }

type show struct{ CommandID string }

type watch struct{ Raw, Text bool }

type textRequest struct{ MaxChars int }
