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
		// Learn the cookies before masking. If that fails, those that were in requests are still known.
		_, _ = a.cookies(a.ctx)
		parts := map[string][]string{}
		for _, entry := range entries {
			pair := value.List(entry)
			parts[value.Cell(pair[0])] = append(parts[value.Cell(pair[0])], value.Cell(pair[1]))
		}
		a.messages.mu.Lock()
		for _, problem := range a.messages.problems {
			parts["Errors"] = append(parts["Errors"], strings.Join(strings.Fields(problem.Message), " "))
		}
		a.messages.mu.Unlock()
		return summarize(parts, a.browser.options.Privacy.Masker()), err
	})
}

// summaryParts share the budget. A part may fill the summary up to its fraction, so that what an
// earlier part leaves unused goes to the next. Controls get the most, since a model acts on them.
var summaryParts = []struct {
	title string
	upTo  float64
}{
	{title: "Page", upTo: 0.15},
	{title: "Errors", upTo: 0.25},
	{title: "Headings", upTo: 0.35},
	{title: "Controls", upTo: 0.65},
	{title: "Links", upTo: 0.8},
	{title: "Text", upTo: 1},
}

// summarize gives each part its lines in order, until the text has reached that part's share.
func summarize(parts map[string][]string, redact func(string) string) string {
	const reservedTokens = 30 // They leave room for the line that says how many more there are.
	var text string
	for _, part := range summaryParts {
		budget := clip.Tokens(int(summaryTokens*part.upTo) - reservedTokens)
		lines := parts[part.title]
		for i, line := range lines {
			line = fmt.Sprintf("%.160s\n", redact(line))
			if i == 0 {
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
