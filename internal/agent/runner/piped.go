package runner

import (
	"sync"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/terminal"
)

// printout is a command's exact output. See [terminal.Printout].
type printout interface {
	Text() (text string, omitted int64)
	Whole() (text string, omitted int64)
}

// pipedOutput is the printout of a piped run. It is safe for concurrent use.
type pipedOutput struct {
	mu    sync.Mutex
	text  *buffer.Verbatim
	limit int
}

func newPipedOutput(limit int) *pipedOutput {
	return &pipedOutput{text: buffer.NewVerbatim(limit, terminal.MaxWholeBytes), limit: limit}
}

func (p *pipedOutput) write(data []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.text.Write(data)
}

func (p *pipedOutput) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.text.Close()
}

func (p *pipedOutput) Text() (text string, omitted int64) { return p.read(p.limit) }

func (p *pipedOutput) Whole() (text string, omitted int64) { return p.read(terminal.MaxWholeBytes) }

func (p *pipedOutput) read(limit int) (text string, omitted int64) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.text.Text(limit)
}
