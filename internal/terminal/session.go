package terminal

import (
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// session is one shell, as its marks describe it.
type session struct {
	nonce    string // what it signs with; empty while it has signed nothing
	trusted  bool   // the nonce is the one that we gave it
	shell    string
	host     string // empty for this machine's own shell
	parentID string
	cwd      string
	names    record.Names
	input    input
	run      *run

	private        bool          // the shell is in a private mode
	modes          privacy.Modes // of a shell that does not say so itself
	withinPrivate  bool          // it was started by a private command
	ignored        bool          // it keeps the line that has been entered out of its history
	ignorePatterns string        // bash's HISTIGNORE
}

// maxSessions bounds nesting, since any output can announce a shell.
const maxSessions = 8

func (t *Terminal) innermost() *session { return t.sessions[len(t.sessions)-1] }

// sender decides which shell a mark speaks for, if any. This is what keeps printed text from
// ending or altering a signed command.
func (t *Terminal) sender(mark shellint.Mark) *session {
	own := t.sessions[0]
	if mark.Nonce == "" {
		if own.nonce != "" || own.run != nil && own.run.bounded || t.isSuperseded() {
			return nil
		}
		return own
	}
	if mark.Nonce == t.nonce {
		own.nonce, own.trusted, own.host = t.nonce, true, ""
		return own
	}
	for _, s := range t.sessions {
		if s.nonce == mark.Nonce {
			return s
		}
	}
	if mark.Kind != shellint.Hello {
		return nil
	}
	switch inner := t.innermost(); {
	case inner.run != nil && len(t.sessions) < maxSessions:
		nested := &session{nonce: mark.Nonce, host: mark.Host, parentID: inner.run.command.ID}
		nested.withinPrivate = inner.run.command.Private()
		inner.run.command.HasNested = true
		t.sessions = append(t.sessions, nested)
		return nested
	case inner.run == nil && !inner.trusted:
		inner.nonce = mark.Nonce
		return inner
	}
	return nil
}

func (t *Terminal) apply(s *session, mark shellint.Mark) {
	if mark.Kind == shellint.PromptStart || mark.Kind == shellint.OutputStart || mark.Kind == shellint.CommandEnd {
		t.collectVariables()
	}
	switch mark.Kind {
	case shellint.Hello:
		if s.run == nil || !s.run.awaitingStart {
			t.finish(s, nil) // the command was `exec`
		}
		s.shell = mark.Text
		s.private = false
		s.ignorePatterns = ""
		s.input.reset()
	case shellint.PromptStart, shellint.InputStart:
		t.prompt(s, mark.Kind)
	case shellint.Continuation:
		if s.run == nil {
			s.input.continueOn(t.screen, mark.Text)
		}
	case shellint.Edited:
		s.input.edited(t.screen)
	case shellint.CommandLine:
		if s.run != nil && !s.run.command.ByAgent {
			s.run.command.Line = mark.Text
		} else if s.run == nil {
			s.input.line, s.input.told = mark.Text, true
		}
	case shellint.OutputStart:
		t.outputStart(s, mark.Text)
	case shellint.Aside:
		s.input.stop()
		if s.run != nil {
			s.run.output.Stop()
		}
	case shellint.CommandEnd:
		t.commandEnd(s, mark.ExitCode)
	case shellint.Cwd:
		s.changeDirectory(mark)
	case shellint.Path:
		s.names.Path = mark.Text
	case shellint.Aliases:
		s.names.Aliases = strings.Fields(mark.Text)
	case shellint.Functions:
		s.names.Functions = strings.Fields(mark.Text)
	case shellint.Private:
		s.private = mark.Text == "1"
	case shellint.IgnorePatterns:
		s.ignorePatterns = mark.Text
	case shellint.Ignored:
		s.ignored = true
	}
}

func (t *Terminal) prompt(s *session, kind shellint.Kind) {
	if s.run != nil && s.nonce != "" {
		return // a command has printed the prompt; our scripts always send D first
	}
	t.finish(s, nil)
	t.info.Integrated = true
	if kind == shellint.PromptStart {
		s.input.reset()
		s.ignored = false
		return
	}
	t.screen.LeaveAlternate()
	s.input.start(t.screen)
	if s == t.sessions[0] {
		t.info.State = record.Prompt
	}
}

func (t *Terminal) outputStart(s *session, line string) {
	t.info.Integrated = true
	if s.run != nil {
		t.resume(s.run)
		return
	}
	known := line != "" || s.input.told || s.input.echo != nil
	if line == "" {
		line = s.input.submitted(s.shell)
	}
	s.input.reset()
	if s.nonce == "" && known && strings.TrimSpace(line) == "" {
		return // some integrations mark an empty Enter as a command
	}
	t.begin(s, line)
}

// interrupted is the status of a line that was given up with Ctrl-C.
const interrupted = 130

func (t *Terminal) commandEnd(s *session, exitCode *int) {
	if s.run != nil {
		t.finish(s, exitCode)
		return
	}
	if s.nonce == "" || exitCode != nil && *exitCode == interrupted {
		return
	}
	// The shell refused the line, as for a syntax error, or had no way to say that it started.
	line, output, ok := s.input.refused()
	requested := t.expected != nil && s == t.sessions[0] && !onlyComments(line) // It ran even if it was silent.
	if ok || requested {
		s.input.reset()
		t.begin(s, line)
		s.run.command.Output = output
		t.finish(s, exitCode)
	}
}

var hostname = sync.OnceValue(func() string {
	name, _ := os.Hostname() // without one, every named host counts as another
	return name
})

func (s *session) changeDirectory(mark shellint.Mark) {
	if !filepath.IsAbs(mark.Text) && !strings.HasPrefix(mark.Text, "/") {
		return
	}
	s.cwd = mark.Text
	if s.nonce == "" { // OSC 7 names the host
		first := func(host string) string { return strings.ToLower(strings.Split(host, ".")[0]) }
		if s.host = mark.Host; s.host == "localhost" || first(s.host) == first(hostname()) {
			s.host = ""
		}
	}
}

func (t *Terminal) isSuperseded() bool {
	return t.info.Kind == record.Observed && t.superseded != nil && t.superseded()
}
