package browser

import (
	"context"
	"fmt"
	"strings"

	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/console/value"
)

// summaryTokens keeps a summary under 2,000 tokens, by a count that errs on the high side.
const summaryTokens = 1950

// Summary describes the page for a model: its errors, headings, controls, links and text, with secrets masked.
func (p Page) Summary(ctx context.Context) (string, error) {
	return read(ctx, p, Read, "summary", func(a action) (string, error) {
		if err := a.catchUp(); err != nil {
			return "", err
		}
		entries, err := a.gather("outline")
		_, _ = a.cookies(a.ctx) // those of requests are known anyway
		parts := map[string][]string{}
		for _, entry := range entries {
			pair := value.List(entry)
			parts[value.Cell(pair[0])] = append(parts[value.Cell(pair[0])], value.Cell(pair[1]))
		}
		a.journal.mu.Lock()
		for _, problem := range a.journal.problems {
			parts["Errors"] = append(parts["Errors"], strings.Join(strings.Fields(problem.Message), " "))
		}
		a.journal.mu.Unlock()
		return summarize(parts, a.browser.options.Privacy.Masker()), err
	})
}

// summarize gives each part its lines in order, until the text has reached that part's share.
func summarize(parts map[string][]string, redact func(string) string) string {
	var text string
	for _, part := range []struct {
		title string
		upTo  float64
	}{{"Page", 0.15}, {"Errors", 0.25}, {"Headings", 0.35}, {"Controls", 0.65}, {"Links", 0.8}, {"Text", 1}} {
		const roomForCount = 30
		budget, lines := clip.Tokens(int(summaryTokens*part.upTo)-roomForCount), parts[part.title]
		for i, line := range lines {
			if line = fmt.Sprintf("%.160s\n", redact(line)); i == 0 {
				line = "## " + part.title + "\n" + line
			}
			if !budget.Fits(text + line) {
				text += fmt.Sprintf("(%s: %d more)\n", strings.ToLower(part.title), len(lines)-i)
				break
			}
			text += line
		}
	}
	return strings.TrimSuffix(text, "\n")
}
