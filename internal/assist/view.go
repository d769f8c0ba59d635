package assist

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/assist/prompt"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
)

// maxScreenChars is how much text is taken of a terminal that has no commands.
const maxScreenChars = 16000

// view is a terminal at one moment. It is quick to take, so that requests see terminals in the order in which
// they were sent. The slow work on it can then run beside other requests.
type view struct {
	assistant *Assistant
	terminal  *core.Terminal // nil when a question is about no terminal
	info      record.Terminal
	commands  []record.Command // finished ones, then running ones
	screen    string
	focus     *record.Command // the command that the question is about, or nil
	selection string
	// selectedFrom is the command that holds most of the selection, if that is the terminal's own.
	selectedFrom *record.Command
	// audience is who gets the focus and the selection. All else is checked for privacy.Model.
	audience privacy.Audience
}

func (a *Assistant) view(t *core.Terminal) view {
	v := view{assistant: a, terminal: t, audience: privacy.Model}
	if t == nil {
		v.info.Cwd = a.Workspace.Root()
		return v
	}
	v.info = t.Info()
	v.commands = append(t.Commands(), t.Running()...)
	if !v.info.Integrated && len(v.commands) == 0 && t.Local != nil {
		v.screen = t.Local.ScreenText(maxScreenChars).Text
	}
	return v
}

func (v view) settings() config.AI {
	dir := v.info.Cwd
	if v.focus != nil && v.focus.Host == "" {
		dir = v.focus.Cwd
	}
	return v.assistant.Settings.For(dir).AI
}

// check says why the view as a whole may not go to a model, or returns nil.
func (v view) check() error {
	if v.focus != nil {
		return v.assistant.Guard.Check(*v.focus, v.audience)
	}
	return v.assistant.Guard.CheckDir(v.info.Cwd, privacy.Model)
}

// mayShowSelection reports whether the selection is free of the commands that are held back. It can span
// several, so each of their lines is looked for in it.
func (v view) mayShowSelection() bool {
	isHeldBack := func(command record.Command) bool { return v.assistant.Guard.Check(command, v.audience) != nil }
	if v.selectedFrom != nil && isHeldBack(*v.selectedFrom) {
		return false
	}
	selected := "\n" + v.selection + "\n"
	return !slices.ContainsFunc(v.commands, func(command record.Command) bool {
		line := strings.TrimSpace(command.Line) + "\n"
		isSelected := strings.Contains(selected, "\n"+line) || strings.Contains(selected, " "+line)
		return isSelected && isHeldBack(command)
	})
}

// scene is the only way from a terminal to a model or a context: it leaves out what is private, then masks,
// then shortens.
func (v view) scene(settings config.AI) prompt.Scene {
	guard := v.assistant.Guard
	scene := prompt.Scene{OS: runtime.GOOS + "/" + runtime.GOARCH, Shell: v.shell()}
	cwd := v.info.Cwd
	if v.focus != nil {
		cwd = v.focus.DirAfter()
	}
	onThisMachine := v.focus == nil || v.focus.Host == ""
	if onThisMachine {
		guard.Visit(cwd)
	}
	if v.check() == nil {
		scene.Cwd = cwd
		scene.Screen = v.screen
		if v.mayShowSelection() {
			scene.Selection = v.selection
		}
		if onThisMachine {
			scene.Branch = gitdir.Find(cwd).Branch()
		}
	}
	guard.Scrub(&scene)
	scene.Recent = v.recent(settings)
	if v.focus != nil {
		released, _ := guard.Release(*v.focus, v.audience) // One that has been excluded since is empty.
		scene.Focus = new(clipped(released, settings.MaxOutputChars))
	}
	return scene
}

// recent lists the last commands before the focus that a model may see, oldest first.
func (v view) recent(settings config.AI) (recent []record.Command) {
	for _, command := range slices.Backward(v.commands) {
		isFocusOrLater := v.focus != nil && (command.ID == v.focus.ID || command.StartedAt.After(v.focus.StartedAt))
		if isFocusOrLater || len(recent) == settings.ContextCommands {
			continue
		}
		if released, err := v.assistant.Guard.Release(command, privacy.Model); err == nil {
			recent = append(recent, clipped(released, settings.MaxOutputChars))
		}
	}
	slices.Reverse(recent)
	return recent
}

func clipped(command record.Command, maxChars int) record.Command {
	wholeBytes := len(command.Output)
	command.Output = clip.Chars(maxChars).Clip(command.Output)
	command.OmittedBytes += int64(max(0, wholeBytes-len(command.Output)))
	return command
}

func (v view) shell() string {
	if v.focus != nil && v.focus.Shell != "" {
		return v.focus.Shell
	}
	if v.info.Shell != "" {
		return filepath.Base(v.info.Shell)
	}
	for _, command := range slices.Backward(v.commands) {
		if command.Shell != "" {
			return command.Shell
		}
	}
	return ""
}

// locations lists what the focus complains about, in the files that may go to a model.
func (v view) locations() []record.Location {
	var tracker *analysis.Tracker
	if v.terminal != nil {
		tracker = v.terminal.Analysis
	}
	locations := v.assistant.Analyzer.CurrentLocations(tracker, v.focus.ID)
	return slices.DeleteFunc(locations, func(found record.Location) bool { return v.assistant.MaySend(found.Path) != nil })
}

// allText is all the terminal's text that a model may have seen, and so may have copied a command from.
func (v view) allText() string {
	texts := []string{v.selection, v.screen}
	for _, command := range v.commands {
		texts = append(texts, command.Output)
	}
	return strings.Join(texts, "\n")
}
