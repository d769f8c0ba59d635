package core

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/gitdir"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/redact"
	"github.com/termlsp/termlsp/quickfix/ai"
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

// withheld says why a command may not go to a model, or returns nil.
func (v view) withheld(command record.Command) error {
	if command.Private() {
		return record.Refuse(record.Disabled, "the command starts with a space, so it is private and is not sent to a model")
	}
	if v.info.Kind == record.Wrapped && unknownWord(command) {
		return record.Refuse(record.Disabled, "a single unknown word may be a password, so it is not sent to a model")
	}
	for _, dir := range []string{command.Cwd, command.EndCwd} {
		if dir != "" && v.core.settings.For(dir).AI.Excludes(dir, command.Line) {
			return record.Refuse(record.Disabled, "ai.exclude keeps this command or its directory from every model")
		}
	}
	return nil
}

// showsOtherCommands reports whether a command's output may quote lines that are withheld.
func showsOtherCommands(command record.Command) bool {
	return strings.Contains(command.Line, "termlsp fix") || strings.Contains(command.Line, "termlsp history")
}

func unknownWord(command record.Command) bool {
	const notFound = 127
	output := strings.ToLower(command.Output)
	unknown := command.Failed() && (*command.ExitCode == notFound || strings.Contains(output, "is not recognized") ||
		strings.Contains(output, "syntax error") || strings.Contains(output, "parse error") || strings.Contains(output, "no matches found"))
	return unknown && len(strings.Fields(command.Line)) == 1 && !strings.HasPrefix(command.Line, "./")
}

// forbidden says why the view as a whole may not go to a model, or returns nil.
func (v view) forbidden() error {
	if v.focus != nil {
		return v.withheld(*v.focus)
	}
	return v.withheld(record.Command{Cwd: v.info.Cwd})
}

// scene is the only way from a terminal to a model or a context: it leaves out what is private,
// then redacts, then shortens.
func (v view) scene(settings config.AI) (ai.Scene, *redact.Redactor) {
	redactor := v.core.Redactor()
	if v.terminal != nil {
		redactor = v.core.Redactor(v.terminal) // which may have closed
	}
	clean := func(command record.Command) record.Command {
		output := redactor.String(command.Output)
		if showsOtherCommands(command) {
			output = ""
		}
		command.Line, command.Output = redactor.String(command.Line), ai.Chars(settings.MaxOutputChars).Clip(output)
		command.Cwd, command.OmittedBytes = redactor.String(command.Cwd), command.OmittedBytes+int64(max(0, len(output)-len(command.Output)))
		return command
	}
	scene := ai.Scene{OS: runtime.GOOS + "/" + runtime.GOARCH}
	if v.info.Shell != "" {
		scene.Shell = filepath.Base(v.info.Shell)
	}
	for _, command := range slices.Backward(v.commands) {
		if scene.Shell == "" {
			scene.Shell = command.Shell
		}
		unrelated := v.focus != nil && (command.ID == v.focus.ID || command.StartedAt.After(v.focus.StartedAt))
		if len(scene.Recent) < settings.ContextCommands && !unrelated && v.withheld(command) == nil {
			scene.Recent = append(scene.Recent, clean(command))
		}
	}
	slices.Reverse(scene.Recent)
	cwd, local := v.info.Cwd, true
	if v.focus != nil {
		cwd, local, scene.Focus = directoryAfter(*v.focus), v.focus.Host == "", new(clean(*v.focus))
		if v.focus.Shell != "" {
			scene.Shell = v.focus.Shell
		}
	}
	if v.forbidden() == nil {
		scene.Cwd, scene.Selection, scene.Screen = redactor.String(cwd), redactor.String(v.selection), redactor.String(v.screen)
		if local {
			scene.Branch = redactor.String(gitdir.Find(cwd).Branch())
		}
	}
	return scene, redactor
}

// sources shows the lines that the focus complains about, from the files that may go to a model.
func (v view) sources(redactor *redact.Redactor) string {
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
		return v.withheld(record.Command{Cwd: filepath.Dir(location.Path)}) != nil
	})
	return ai.Sources(locations, v.focus.Cwd, redactor.String)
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
	selection, from := t.Selection()
	pages := t.core.pages(t)
	return func() Context {
		context := Context{Terminal: v.info}
		if from == nil || v.withheld(*from) == nil {
			v.selection = selection
		}
		scene, redactor := v.scene(t.core.settings.For(v.dir()).AI)
		if from != nil && scene.Selection != "" {
			context.SelectionID = from.ID
		}
		context.Terminal.Name, context.Terminal.Cwd = redactor.String(v.info.Name), redactor.String(v.info.Cwd)
		context.Selection, context.Commands, context.Branch = scene.Selection, scene.Recent, scene.Branch
		for _, page := range pages {
			if v.withheld(page) == nil {
				page.Line, page.Output = redactor.String(page.Line), redactor.String(page.Output)
				scene.Pages = append(scene.Pages, page)
			}
		}
		context.Markdown = scene.Markdown(ai.Chars(maxChars))
		return context
	}
}
