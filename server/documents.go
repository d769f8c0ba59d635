package server

import (
	"go.lsp.dev/protocol"

	"github.com/termlsp/termlsp/internal/diagnostics"
	"github.com/termlsp/termlsp/server/wire"
)

type documentParams struct {
	TextDocument struct {
		URI  string `json:"uri"`
		Text string `json:"text"`
	} `json:"textDocument"`
	ContentChanges []struct {
		Range *wire.Range `json:"range"`
		Text  string      `json:"text"`
	} `json:"contentChanges"`
}

func (s *server) didOpen(p documentParams) error {
	if file := path(p.TextDocument.URI); file != "" {
		s.mu.Lock()
		s.uris[file] = p.TextDocument.URI
		s.mu.Unlock()
		s.board.Show(file, p.TextDocument.Text)
	}
	return nil
}

func (s *server) didChange(p documentParams) error {
	file := path(p.TextDocument.URI)
	position := func(at wire.Position) diagnostics.Position {
		return diagnostics.Position{Line: at.Line, Offset: func(line string) int { return s.client.encoding.Offset(line, at.Character) }}
	}
	for _, change := range p.ContentChanges {
		if change.Range != nil {
			s.board.Edit(file, position(change.Range.Start), position(change.Range.End), change.Text)
		} else if file != "" {
			s.board.Show(file, change.Text)
		}
	}
	return nil
}

func (s *server) didClose(p documentParams) error {
	file := path(p.TextDocument.URI)
	s.board.Hide(file)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.uris, file)
	return nil
}

// address is a file's URI, spelled as the editor does if it has the file open.
func (s *server) address(file string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if address, open := s.uris[file]; open {
		return address
	}
	return wire.FileURI(file)
}

func (s *server) diagnostic(d diagnostics.Diagnostic) wire.Diagnostic {
	converted := s.client.encoding.Diagnostic(d.Location, s.address)
	converted.Data = &wire.DiagnosticData{CommandID: d.CommandID, CommandLine: d.CommandLine, Tool: d.Tool}
	return converted
}

func (s *server) publish(file string, found []diagnostics.Diagnostic) {
	s.conn.Notify(protocol.MethodTextDocumentPublishDiagnostics, object{"uri": s.address(file), "diagnostics": wire.Each(found, s.diagnostic)})
}
