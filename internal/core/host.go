package core

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/terminal"
)

// host is the rest of the program as one terminal sees it. terminal.Host says when each method is called.
type host struct {
	core     *Core
	terminal *Terminal
	isAgents bool

	// These are guarded by the terminal's lock.
	settings    *config.Bounded
	hasReported bool // the shell has told of its variables before
	hasToldPath bool
}

func (h *host) Changed(info record.Terminal) {
	h.core.options.Listener.Changed(info)
	h.terminal.Analysis.Changed(info)
}

func (h *host) Started(command record.Command) {
	if !command.ByAgent && !command.IsPage() {
		h.terminal.Focus()
	}
	h.core.options.Guard.Observe(command)
	h.core.options.Listener.Started(command)
	h.terminal.Analysis.Started(command)
}

func (h *host) Executed(command record.Command) {
	h.core.options.Guard.Observe(command)
	h.core.options.Listener.Executed(command)
}

func (h *host) Closed(info record.Terminal) {
	h.terminal.unlist()
	h.core.options.Listener.Closed(info)
	h.terminal.Analysis.Closed(info)
	h.core.open.Done()
}

func (h *host) Limits(dir string) terminal.Limits {
	settings := h.settings.For(dir)
	limits := terminal.Limits(settings.Buffer)
	if h.isAgents {
		limits.MaxOutputBytes = settings.Run.MaxOutputBytes
	}
	return limits
}

func (h *host) Read(command record.Command) terminal.Reader { return h.terminal.Analysis.Read(command) }

func (*host) IsUnknown(command record.Command, names record.Names) bool {
	return analysis.IsUnknown(command, names)
}

func (h *host) ShellVariables(variables []string) {
	h.core.options.Guard.Secrets.AddVariables(variables)
	if h.hasReported {
		return // Only the first report shows the start-up files' work. A later one may be a project's or an agent's.
	}
	h.hasReported = true
	h.startedUp(variables...)
	for _, variable := range variables {
		if dir, found := strings.CutPrefix(variable, "XDG_CONFIG_HOME="); found {
			h.core.options.Settings.Reveal(dir)
		}
	}
}

func (h *host) ShellPath(path string) {
	if !h.hasToldPath {
		h.hasToldPath = true
		h.startedUp("PATH=" + path)
	}
}

func (h *host) startedUp(variables ...string) {
	if hear := h.core.options.OnStartUp; hear != nil {
		hear(variables)
	}
}

func (h *host) JobVariables(variables []string) {
	panics.Recover(func() { h.core.options.Guard.Secrets.AddVariables(variables) })
}

func (h *host) WrapperAnnounced(id string) {
	h.core.mu.Lock()
	defer h.core.mu.Unlock()
	if h.terminal.wrapperID != id {
		h.terminal.wrapperID = id
		h.core.rescope()
	}
}

func (h *host) HasWrapper() bool {
	h.core.mu.Lock()
	defer h.core.mu.Unlock()
	return slices.ContainsFunc(h.core.attached, func(a *Attachment) bool { return a.runsIn(h.terminal) })
}

func (h *host) SendText(text string, execute bool) terminal.Receipt {
	if editor := h.core.options.Editor; editor != nil {
		return editor.SendText(h.terminal.ID(), text, execute)
	}
	return terminal.Done(terminal.ErrCannotType)
}
