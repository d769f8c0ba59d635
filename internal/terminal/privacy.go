package terminal

import (
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// notePrivacy records what a shell says, now, of a command. It is called at the command's start and
// at its end, so the lines that enter and leave a private mode are both private.
func (t *Local) notePrivacy(s *session, command *record.Command) {
	if t.info.Agent || t.IsTab() { // An agent's shell keeps no history because we have told it not to.
		return
	}
	wasPrivate := s.private
	if s.nonce == "" {
		s.modes = s.modes.After(command.Line)
		s.private = s.modes != 0
	}
	isPrivate := wasPrivate || s.private || s.withinPrivate
	command.Incognito = command.Incognito || isPrivate || privacy.BeginsPrivateMode(command.Line)
	isIgnored := s.ignored || s.ignorePatterns != "" && shellint.Ignores(s.ignorePatterns, command.Line)
	command.Ignored = command.Ignored || isIgnored
	command.Unknown = t.host.IsUnknown(*command, s.names)
}

// markerAfter returns the marker file that is due once a shell's command has ended. A nested shell that a private
// line started is still running, and so still private.
func (t *Local) markerAfter(s *session) string {
	return privacy.MarkerFile(record.Command{Incognito: s.withinPrivate && s != t.own()}, t.info.PID)
}
