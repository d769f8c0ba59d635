package core

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/assist/prompt"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
)

// view is a terminal at one moment. It is quick to take, so that requests see terminals in
// the order in which they were sent; the slow work on it can then run beside other requests.
type view struct {
	core      *Core
	terminal  *Terminal // nil when a question is about no terminal
	info      record.Terminal
	commands  []record.Command // finished ones, then running ones
	screen    string
	focus     *record.Command
	selection string
	// selectedFrom is the command that holds most of the terminal's own selection, if that is the one here.
	selectedFrom *record.Command
	// explaining says that the user has asked for an explanation of the focus or the selection.
	explaining bool
}

const screenChars = 16000

func (c *Core) view(t *Terminal) view {
	if t == nil {
		return view{core: c, info: record.Terminal{Cwd: c.Root()}}
	}
	v := view{core: c, terminal: t, info: t.Info(), commands: append(t.Commands(), t.Running()...)}
	if !v.info.Integrated && len(v.commands) == 0 {
		v.screen, _ = t.Text(screenChars)
	}
	return v
}

// dir is the directory whose settings apply.
func (v view) dir() string {
	if v.focus != nil && v.focus.Host == "" {
		return v.focus.Cwd
	}
	return v.info.Cwd
}

// audience is who gets the focus and the selection.
func (v view) audience() privacy.Audience {
	if v.explaining {
		return privacy.Explainer
	}
	return privacy.Model
}

// forbidden says why the view as a whole may not go to a model, or returns nil.
func (v view) forbidden() error {
	if v.focus != nil {
		return v.core.Check(*v.focus, v.audience())
	}
	return v.core.guard.CheckDir(v.info.Cwd, privacy.Model)
}

// mayShowSelection reports whether the selection is free of the commands that are held back. It can
// span several, so each of their lines is looked for in it.
func (v view) mayShowSelection() bool {
	if v.selectedFrom != nil && v.core.Check(*v.selectedFrom, v.audience()) != nil {
		return false
	}
	selected := v.selection + "\n"
	return !slices.ContainsFunc(v.commands, func(command record.Command) bool {
		line := strings.TrimSpace(command.Line)
		isShown := strings.Contains("\n"+selected, "\n"+line+"\n") || strings.Contains(selected, " "+line+"\n")
		return isShown && v.core.Check(command, v.audience()) != nil
	})
}

// scene is the only way from a terminal to a model or a context: it leaves out what is private,
// then masks, then shortens.
func (v view) scene(settings config.AI) prompt.Scene {
	scene := prompt.Scene{OS: runtime.GOOS + "/" + runtime.GOARCH, Shell: v.shell()}
	cwd, local := v.info.Cwd, true
	if v.focus != nil {
		cwd = directoryAfter(*v.focus)
		local = v.focus.Host == ""
	}
	if local {
		v.core.guard.Visit(cwd)
	}
	if v.forbidden() == nil {
		scene.Cwd = cwd
		scene.Screen = v.screen
		if v.mayShowSelection() {
			scene.Selection = v.selection
		}
		if local {
			scene.Branch = gitdir.Find(cwd).Branch()
		}
	}
	v.core.guard.Scrub(&scene)

	for _, command := range slices.Backward(v.commands) {
		unrelated := v.focus != nil && (command.ID == v.focus.ID || command.StartedAt.After(v.focus.StartedAt))
		if unrelated || len(scene.Recent) == settings.ContextCommands {
			continue
		}
		if released, err := v.core.Release(command, privacy.Model); err == nil {
			scene.Recent = append(scene.Recent, clipped(released, settings.MaxOutputChars))
		}
	}
	slices.Reverse(scene.Recent)
	if v.focus != nil {
		released, _ := v.core.Release(*v.focus, v.audience()) // One that has been excluded since is empty.
		scene.Focus = new(clipped(released, settings.MaxOutputChars))
	}
	return scene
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

func clipped(command record.Command, maxChars int) record.Command {
	whole := len(command.Output)
	command.Output = clip.Chars(maxChars).Clip(command.Output)
	command.OmittedBytes += int64(max(0, whole-len(command.Output)))
	return command
}

// sources shows the lines that the focus complains about, from the files that may go to a model.
func (v view) sources() string {
	if v.focus == nil {
		return ""
	}
	var locations []record.Location
	if v.terminal != nil {
		if r := v.terminal.result(v.focus.ID); r != nil {
			<-r.done
			locations = r.locations
		}
	}
	if v.core.board != nil { // it knows where they have moved since
		_, locations, _ = v.core.board.Of(v.focus.ID)
	}
	locations = slices.DeleteFunc(slices.Clone(locations), func(location record.Location) bool {
		return v.core.guard.CheckDir(filepath.Dir(location.Path), privacy.Model) != nil
	})
	return prompt.Sources(locations, v.focus.Cwd, v.core.guard.Masker())
}

func directoryAfter(command record.Command) string {
	if command.EndCwd != "" {
		return command.EndCwd
	}
	return command.Cwd
}

// Context is a terminal as a model may see it.
type Context struct {
	Terminal    record.Terminal
	Selection   string
	SelectionID string // the command that the selection came from
	Commands    []record.Command
	Branch      string
	Markdown    string
}

// Context takes the terminal as it is now, and returns the slow part of describing it.
func (t *Terminal) Context(maxChars int) func() Context {
	v := t.core.view(t)
	v.selection, v.selectedFrom = t.Selection()
	pages := t.core.pages(t)
	return func() Context {
		scene := v.scene(t.core.settings.For(v.dir()).AI)
		context := Context{Terminal: v.info, Selection: scene.Selection, Commands: scene.Recent, Branch: scene.Branch}
		t.core.guard.Scrub(&context.Terminal)
		if v.selectedFrom != nil && scene.Selection != "" {
			context.SelectionID = v.selectedFrom.ID
		}
		for _, page := range pages {
			if released, err := t.core.guard.Release(page, privacy.Model); err == nil {
				scene.Pages = append(scene.Pages, released)
			}
		}
		context.Markdown = scene.Markdown(clip.Chars(maxChars))
		return context
	}
}
