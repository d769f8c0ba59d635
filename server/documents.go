package server

import (
	"cmp"
	"maps"
	"path/filepath"

	"go.lsp.dev/protocol"

	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/server/wire"
)

type documentParams struct {
	TextDocument struct {
		URI     string `json:"uri"`
		Text    string `json:"text"`
		Version int    `json:"version"`
	} `json:"textDocument"`
	ContentChanges []struct {
		Range *wire.Range `json:"range"`
		Text  string      `json:"text"`
	} `json:"contentChanges"`
}

// didOpen follows the file through this document, also if another link to it is open.
func (s *server) didOpen(p documentParams) error {
	if file := s.sourceFile(p.TextDocument.URI); file != "" {
		s.setAddress(file, p.TextDocument.URI)
		s.Board.Show(file, p.TextDocument.Text)
		s.setVersion(file, p.TextDocument.Version)
	}
	return nil
}

func (s *server) didChange(p documentParams) error {
	file, open := s.openFile(p.TextDocument.URI)
	if !open {
		return nil
	}
	position := func(at wire.Position) problems.Position {
		offset := func(line string) int { return s.client.encoding.Offset(line, at.Character) }
		return problems.Position{Line: at.Line, Offset: offset}
	}
	for _, change := range p.ContentChanges {
		if change.Range != nil {
			s.Board.Edit(file, position(change.Range.Start), position(change.Range.End), change.Text)
		} else {
			s.Board.Show(file, change.Text)
		}
	}
	s.setVersion(file, p.TextDocument.Version)
	return nil
}

func (s *server) didSave(p documentParams) error {
	s.Loop.Saved(s.ctx, path(p.TextDocument.URI), func(refusal error) { s.warn(refusal.Error()) })
	return nil
}

func (s *server) setVersion(file string, version int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.versions[file] = version
}

// versionsNow must be called before an edit is made, so that no version is newer than the text that it rests on.
func (s *server) versionsNow() map[string]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.versions)
}

func (s *server) didClose(p documentParams) error {
	if file, open := s.openFile(p.TextDocument.URI); open {
		s.Board.Hide(file)
		s.setAddress(file, "")
	}
	return nil
}

// sourceFile spells a document's path as locations do: with its links followed, but under its workspace folder.
func (s *server) sourceFile(address string) string {
	file := path(address)
	resolved, err := filepath.EvalSymlinks(file)
	if err != nil || file == "" {
		return file
	}
	for _, root := range s.roots {
		if realRoot, err := filepath.EvalSymlinks(root); err == nil {
			if relative, err := filepath.Rel(realRoot, resolved); err == nil && filepath.IsLocal(relative) {
				return filepath.Join(root, relative)
			}
		}
	}
	return file
}

func (s *server) openFile(address string) (file string, open bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for file, other := range s.uris {
		if other == address {
			return file, true
		}
	}
	return "", false
}

// setAddress notes the URI under which a file is open, or with "" that it is closed.
func (s *server) setAddress(file, address string) {
	set := func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if address == "" {
			delete(s.uris, file)
			delete(s.versions, file)
		} else {
			s.uris[file] = address
		}
	}
	if path(s.address(file)) == cmp.Or(path(address), file) {
		set()
	} else { // To the editor, a link to a file is another document.
		s.Board.Readdress(file, set)
	}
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

func (s *server) diagnostic(d problems.Diagnostic) wire.Diagnostic {
	converted := s.client.encoding.Diagnostic(d.Location, s.address)
	converted.Data = &wire.DiagnosticData{
		CommandID: d.CommandID, CommandLine: d.CommandLine, Tool: d.Tool, Kind: string(d.Kind), Test: d.Test,
	}
	return converted
}

func (s *server) publish(file string, found []problems.Diagnostic) {
	params := object{"uri": s.address(file), "diagnostics": wire.Each(found, s.diagnostic)}
	s.conn.Notify(protocol.MethodTextDocumentPublishDiagnostics, params)
}
