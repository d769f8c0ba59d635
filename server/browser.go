package server

import (
	"context"
	"errors"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/termlsp/termlsp/internal/pages"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/server/wire"
)

func (s *server) tellPages(all []pages.Page) {
	convert := func(p pages.Page) wire.Page {
		return wire.Page{URL: p.URL, CommandLine: p.Line, TerminalID: p.TerminalID, Watched: p.IsWatched}
	}
	s.notify(wire.PageDidChange, wire.PagesParams{Pages: wire.Each(all, convert)})
}

// pageActions offers the newest few addresses.
func (s *server) pageActions() (actions []codeAction) {
	const maxPages = 3
	for _, p := range slices.Backward(s.Pages.All()) {
		command := editorCommand{Title: "Open and watch " + p.URL, Command: wire.CommandWatchPage, Arguments: []any{p.URL}}
		if p.IsWatched {
			command.Title = "Close the tab at " + p.URL
			command.Command = wire.CommandClosePage
		}
		actions = append(actions, codeAction{Title: command.Title, Kind: quickFixKind, Command: command})
	}
	return actions[:min(len(actions), maxPages)]
}

func (s *server) watchPage(ctx context.Context, address string) error {
	tab, err := s.Pages.Watch(ctx, s.confirm, address)
	if err == nil && tab.IsHidden() {
		s.showMessage(protocol.MessageTypeInfo, "watching the page, in a browser with no window")
	}
	return asRefusal(ctx, err)
}

// asRefusal gives a failure of the browser a reason.
func asRefusal(ctx context.Context, err error) error {
	if _, isRefusal := errors.AsType[*record.Refusal](err); err == nil || isRefusal || ctx.Err() != nil {
		return err
	}
	return record.Refuse(record.BrowserError, "%v", err)
}
