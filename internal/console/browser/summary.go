package browser

import (
	"context"
	"fmt"
	"strings"

	"github.com/termlsp/termlsp/internal/assist/clip"
)

// summaryTokens keeps a summary under 2,000 tokens, by a count that errs on the high side.
const summaryTokens = 1950

// Summary describes the page for a model: its errors, headings, controls, links and text, with secrets masked.
func (p Page) Summary(ctx context.Context) (string, error) {
	return read(ctx, p, Read, "summary", func(a action) (string, error) {
		if err := a.catchUp(); err != nil {
			return "", err
		}
		entries, err := a.describe(anyFrame, "outline")
		parts := map[string][]summaryLine{}
		for _, entry := range entries {
			part := field(entry, "part")
			parts[part] = append(parts[part], summaryLine{field(entry, "selector"), field(entry, "text")})
		}
		a.messages.mu.Lock()
		for _, problem := range a.messages.problems {
			text := strings.Join(strings.Fields(problem.Message), " ")
			parts["Errors"] = append(parts["Errors"], summaryLine{text: text})
		}
		a.messages.mu.Unlock()
		return summarize(parts, a.browser.options.Privacy.Masker()), err
	})
}

// summaryLine is a line of a summary. It has no text if it was too far down to be worth describing.
type summaryLine struct{ selector, text string }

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
func summarize(parts map[string][]summaryLine, redact func(string) string) string {
	const reservedTokens = 30 // They leave room for the line that says how many more there are.
	var text string
	for _, part := range summaryParts {
		budget := clip.Tokens(int(summaryTokens*part.upTo) - reservedTokens)
		lines := parts[part.title]
		for i, described := range lines {
			line := described.format(redact)
			if i == 0 {
				line = "## " + part.title + "\n" + line
			}
			if described.text == "" || !budget.Fits(text+line) {
				text += fmt.Sprintf("(%s: %d more)\n", strings.ToLower(part.title), len(lines)-i)
				break
			}
			text += line
		}
	}
	return strings.TrimSuffix(text, "\n")
}

// format masks a line, and shortens it after its selector. The two are masked together, since only the selector may
// show that the text is a secret, as in "#api-key: 12345".
func (l summaryLine) format(redact func(string) string) string {
	const maxText = 140
	text, isIntact := strings.CutPrefix(redact(l.selector+l.text), l.selector)
	if !isIntact {
		text = " [REDACTED]"
	}
	return strings.TrimRight(fmt.Sprintf("%s%.*s", l.selector, maxText, text), " ") + "\n"
}
