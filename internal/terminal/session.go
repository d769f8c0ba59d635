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
	trusted  bool   // the nonce is one that we gave it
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
	runsKey        bool          // it runs the command of a key, which is no line that was entered
	ignorePatterns string        // bash's HISTIGNORE
}

// maxSessions bounds nesting, since any output can announce a shell.
const maxSessions = 8

// own is the shell that the terminal was opened with, or what `exec` has put in its place.
func (t *Local) own() *session { return t.sessions[0] }

// innermost is the shell that the person types into.
func (t *Local) innermost() *session { return t.sessions[len(t.sessions)-1] }

// NestedNonce returns a nonce for a shell that has proved, outside the output, that it starts in this terminal.
// Such a shell is as trusted as the terminal's own.
func (t *Local) NestedNonce() string { return t.nonce + shellint.NewNonce() }

// sender decides which shell a mark speaks for, if any. This is what keeps printed text from
// ending or altering a signed command.
func (t *Local) sender(mark shellint.Mark) *session {
	own := t.own()
	if mark.Nonce == "" {
		hasSigned := own.nonce != ""
		endIsReported := own.run != nil && own.run.reported
		if hasSigned || endIsReported || t.isSuperseded() {
			return nil
		}
		return own
	}
	if mark.Nonce == t.nonce {
		own.nonce = t.nonce
		own.trusted = true
		own.host = ""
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
	// A new shell has said hello. A command has started it, or an rc file has, or it is an observed terminal's own.
	hasProvedItself := t.nonce != "" && strings.HasPrefix(mark.Nonce, t.nonce)
	switch inner := t.innermost(); {
	case inner.run != nil && len(t.sessions) < maxSessions:
		nested := &session{nonce: mark.Nonce, parentID: inner.run.command.ID, trusted: hasProvedItself}
		if !nested.trusted {
			nested.host = foreignHost(mark.Host)
		}
		nested.withinPrivate = inner.run.command.Private()
		inner.run.command.HasNested = true
		t.sessions = append(t.sessions, nested)
		return nested
	case inner.run == nil && !inner.trusted:
		inner.nonce = mark.Nonce
		inner.trusted = hasProvedItself
		return inner
	}
	return nil
}

// apply lets a mark of a shell take effect.
func (t *Local) apply(s *session, mark shellint.Mark) {
	if mark.Kind == shellint.PromptStart || mark.Kind == shellint.OutputStart || mark.Kind == shellint.CommandEnd {
		t.collectVariables()
	}
	switch mark.Kind {
	case shellint.Hello:
		if s.run == nil || !s.run.awaitingStart {
			t.finish(s, nil) // The command was `exec`.
		}
		s.shell = mark.Text
		s.private = false
		s.ignorePatterns = ""
		s.input.reset()
	case shellint.PromptStart, shellint.InputStart:
		t.prompt(s, mark.Kind)
	case shellint.Continuation:
		if s.run == nil {
			s.input.continueOn(t.screen, s.shell, mark.Text)
		}
	case shellint.Edited:
		s.input.edited(t.screen)
	case shellint.CommandLine:
		if s.run != nil && !s.run.command.ByAgent {
			s.run.command.Line = t.withoutNonce(mark.Text)
		} else if s.run == nil {
			s.input.line = mark.Text
			s.input.lineIsKnown = true
		}
	case shellint.OutputStart:
		t.outputStart(s, mark.Text)
	case shellint.Aside:
		s.input.stop()
		s.input.endsInPrompt = !t.screen.AtLineStart()
		if s.run != nil {
			s.run.stopOutput()
		}
	case shellint.CommandEnd:
		s.names.Expansions = nil
		if mark.ExitCode != nil && *mark.ExitCode != 0 {
			s.names.Expansions = t.inbox.takeAliases()
		}
		t.commandEnd(s, mark.ExitCode)
	case shellint.Cwd:
		s.changeDirectory(mark)
	case shellint.Path:
		s.names.Path = mark.Text
		if s == t.own() {
			t.host.ShellPath(mark.Text)
		}
	case shellint.Aliases:
		s.names.Aliases = strings.Fields(mark.Text)
	case shellint.Functions:
		s.names.Functions = strings.Fields(mark.Text)
	case shellint.Private:
		s.private = mark.Text == "1"
	case shellint.IgnorePatterns:
		s.ignorePatterns = mark.Text
	case shellint.Bound:
		s.runsKey = !t.screen.AtLineStart() // Enter would have left the prompt's line.
	case shellint.Ignored:
		s.ignored = true
	}
}

func (t *Local) prompt(s *session, kind shellint.Kind) {
	if s.run != nil && s.nonce != "" {
		return // A command has printed this prompt, since our scripts always mark the end first.
	}
	t.finish(s, nil)
	t.info.Integrated = true
	if kind == shellint.PromptStart {
		s.input.reset()
		s.ignored = false
		s.runsKey = false
		return
	}
	t.screen.LeaveAlternate()
	s.input.start(t.screen)
	if s == t.own() {
		t.info.State = record.Prompt
	}
}

func (t *Local) outputStart(s *session, line string) {
	t.info.Integrated = true
	if s.run != nil {
		t.resume(s.run)
		return
	}
	if s.runsKey {
		s.input.reset()
		return
	}
	known := line != "" || s.input.lineIsKnown || s.input.echo != nil
	if line == "" {
		line = s.input.submitted(s.shell)
	}
	s.input.reset()
	if s.nonce == "" && known && strings.TrimSpace(line) == "" {
		return // Some integrations mark an empty Enter as a command.
	}
	t.begin(s, line)
}

func (t *Local) commandEnd(s *session, exitCode *int) {
	if s.run != nil {
		t.finish(s, exitCode)
		return
	}
	if s.nonce == "" || s.runsKey || exitCode != nil && *exitCode == record.Interrupted {
		return
	}
	// The shell refused the line, as for a syntax error, or had no way to say that it started.
	line, output, ok := s.input.refused()
	requested := t.expected != nil && s == t.own() && !onlyComments(line) // It ran even if it was silent.
	if ok || requested {
		s.input.reset()
		t.begin(s, line)
		s.run.command.Output = output
		t.finish(s, exitCode)
	}
}

var hostname = sync.OnceValue(func() string {
	name, _ := os.Hostname() // Without one, every named host counts as another.
	return name
})

func (s *session) changeDirectory(mark shellint.Mark) {
	if !filepath.IsAbs(mark.Text) && !strings.HasPrefix(mark.Text, "/") {
		return
	}
	s.cwd = mark.Text
	if s.nonce != "" {
		return
	}
	s.host = foreignHost(mark.Host) // An unsigned mark is OSC 7, which names the host.
}

// foreignHost returns a host's name, or "" if it names this machine.
func foreignHost(host string) string {
	if host == "localhost" || shortHost(host) == shortHost(hostname()) {
		return ""
	}
	return host
}

func shortHost(host string) string {
	name, _, _ := strings.Cut(host, ".")
	return strings.ToLower(name)
}

// isSuperseded reports whether a wrapper that runs in this observed terminal reports its commands instead.
func (t *Local) isSuperseded() bool { return t.kind == record.Observed && t.host.HasWrapper() }
