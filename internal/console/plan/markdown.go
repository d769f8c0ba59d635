package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mattn/go-runewidth"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// These limits keep a report readable in a terminal. The option --json gives the whole results.
const (
	maxRows        = 30 // rows of a table, or lines of a code block
	maxCellWidth   = 200
	maxLineWidth   = 2000 // in a code block
	maxPaddedWidth = 40   // A longer cell sticks out, instead of widening its column.
	minColumnWidth = 3    // Markdown wants three dashes under a heading.
)

// markdownTable pads the columns, so that the table can also be read as plain text.
func markdownTable(header []string, rows [][]string) string {
	const separatorRow = 1
	rows = slices.Concat([][]string{header, make([]string, len(header))}, rows)
	widths := slices.Repeat([]int{minColumnWidth}, len(header))
	for at, row := range rows {
		rows[at] = make([]string, len(row))
		for i := range row {
			rows[at][i] = markdownCell(row[i])
			widths[i] = min(max(widths[i], runewidth.StringWidth(rows[at][i])), maxPaddedWidth)
		}
	}
	var text strings.Builder
	for at, row := range rows {
		for i := range row {
			if at == separatorRow {
				row[i] = strings.Repeat("-", widths[i])
			}
			row[i] = runewidth.FillRight(row[i], widths[i])
		}
		text.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	return text.String()
}

var (
	webAddress = lazy.Regexp(`^https?://[^\s<>|]+$`)
	// markup matches what Markdown would interpret. That leaves out an underscore within a word.
	markup = lazy.Regexp("[\\\\`*\\[\\]<|&~]|\\b_|_\\b|^[#>+-](?: |$)")
)

// markdownCell makes a link of a web address, and escapes any other text.
func markdownCell(text string) string {
	if webAddress().MatchString(text) {
		return "<" + text + ">"
	}
	return escapeMarkdown(runewidth.Truncate(oneLine(text), maxCellWidth, "…"))
}

func escapeMarkdown(text string) string { return markup().ReplaceAllString(oneLine(text), `\$0`) }

// backticks returns a run of at least so many backticks that the text does not hold.
func backticks(text string, least int) string {
	ticks := strings.Repeat("`", least)
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	return ticks
}

func codeSpan(text string) string {
	text = strings.ReplaceAll(text, "\n", " ")
	if strings.Contains(text, "`") {
		text = " " + text + " "
	}
	return backticks(text, 1) + text + backticks(text, 1)
}

// codeBlock keeps only the end of a long text, since that is where a command says how it went.
func codeBlock(text string) string {
	lines := strings.Split(text, "\n")
	if cut := len(lines) - maxRows; cut > 0 {
		lines = append([]string{fmt.Sprintf("[%s left out]", plural(cut, "line"))}, lines[cut:]...)
	}
	for i := range lines {
		lines[i] = runewidth.Truncate(lines[i], maxLineWidth, "…")
	}
	text = strings.Join(lines, "\n")
	return "\n" + backticks(text, 3) + "\n" + text + "\n" + backticks(text, 3) + "\n"
}
