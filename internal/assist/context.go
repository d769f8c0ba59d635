package assist

import (
	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
)

// Context is a terminal as a model may see it, for a client that asks a model of its own.
type Context struct {
	Terminal    record.Terminal
	Selection   string
	SelectionID string // the command that the selection came from
	Commands    []record.Command
	Branch      string
	Markdown    string
}

// Context takes a terminal as it is now, and returns the slow part of describing it.
func (a *Assistant) Context(t *core.Terminal, maxChars int) (describe func() Context) {
	v := a.view(t)
	v.selection, v.selectedFrom = t.Selection()
	pages := a.pagesBeside(t)
	return func() Context {
		scene := v.scene(v.settings())
		context := Context{Terminal: v.info, Selection: scene.Selection, Commands: scene.Recent, Branch: scene.Branch}
		a.Guard.Scrub(&context.Terminal)
		if v.selectedFrom != nil && scene.Selection != "" {
			context.SelectionID = v.selectedFrom.ID
		}
		for _, page := range pages {
			if released, err := a.Guard.Release(page, privacy.Model); err == nil {
				scene.Pages = append(scene.Pages, released)
			}
		}
		context.Markdown = scene.Markdown(clip.Chars(maxChars))
		return context
	}
}

// pagesBeside lists the pages that have logged something, in the tabs other than one terminal.
func (a *Assistant) pagesBeside(t *core.Terminal) (pages []record.Command) {
	for _, tab := range a.Core.Terminals() {
		if tab == t || !tab.IsTab() {
			continue
		}
		for _, page := range tab.Running() {
			if page.Output != "" {
				pages = append(pages, page)
			}
		}
	}
	return pages
}
