package server

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"go.lsp.dev/protocol"

	"github.com/termlsp/termlsp/internal/sys/rundir"
	"github.com/termlsp/termlsp/server/wire"
)

// shownFiles are files that exist only so that the editor can show them.
type shownFiles struct {
	mu    sync.Mutex
	dir   rundir.Owned
	count int
	files []string
}

// maxShown is how many files are kept, since the editor does not say when it has closed one.
const maxShown = 20

// write gives each text a new name, since an editor may not reload one that it has open.
func (p *shownFiles) write(name, extension, text string) (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	dir, err := p.dir.Path()
	if err != nil {
		return "", err
	}
	p.count++
	file := filepath.Join(dir, fmt.Sprintf("%s-%d%s", name, p.count, extension))
	p.files = append(p.files, file)
	if len(p.files) > maxShown {
		os.Remove(p.files[0])
		p.files = p.files[1:]
	}
	return file, os.WriteFile(file, []byte(text), 0o600)
}

func (p *shownFiles) remove() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dir.Remove()
}

// shown is a text to show.
type shown struct {
	name, extension, text string
	line                  int // the index of the one to open it at
}

func (s *server) show(p shown) error {
	file, err := s.shownFiles.write(p.name, p.extension, p.text)
	if err != nil {
		return fmt.Errorf("cannot write the %s: %w", p.name, err)
	}
	params := object{"uri": wire.FileURI(file), "takeFocus": false}
	if p.line > 0 {
		params["selection"] = wire.Range{Start: wire.Position{Line: p.line}, End: wire.Position{Line: p.line}}
	}
	s.showDocument(params, "the "+p.name+" is in "+file)
	return nil
}

// showDocument asks the editor to show a document, and shows a message if it does not. It asks even an editor
// that has not announced the capability, since Helix has it and does not say so.
func (s *server) showDocument(params object, otherwise string) {
	wait := s.conn.Call(protocol.MethodWindowShowDocument, params)
	s.inBackground(func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, editorTimeout)
		defer cancel()
		var result struct {
			Success bool `json:"success"`
		}
		if err := wait(ctx, &result); err != nil || !result.Success {
			s.showMessage(protocol.MessageTypeInfo, otherwise)
		}
	})
}
