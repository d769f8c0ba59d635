package analysis

import (
	"context"
	"io"

	"github.com/termlsp/termlsp/internal/problems/locate"
	"github.com/termlsp/termlsp/internal/problems/logs"
	"github.com/termlsp/termlsp/internal/record"
)

// ReadLog makes a command of a log, in a terminal from core.OpenLog, and waits for its problems. Only the lines that
// may matter reach the terminal, which could not play a gigabyte in good time.
func (t *Tracker) ReadLog(ctx context.Context, title string, log io.Reader) (record.Analysis, error) {
	settings := t.analyzer.settings.For(t.terminal.Info().Cwd)
	scanner := locate.NewScanner(t.analyzer.patternsOf(settings.Diagnostics))
	scanner.IgnoresRestarts = true // A CI job's next step does not make up for the last.
	exitCode, err := logs.Read(log, scanner.Line)
	if err != nil {
		return record.Analysis{}, err
	}
	return t.Result(ctx, t.terminal.Local.Report(title, "", exitCode, scanner.Text()))
}
