package value

import (
	"encoding/csv"
	"slices"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// Cell formats a value for one cell of a table: a string as it is, nil as "", and any other as JSON.
func Cell(v any) string {
	if text, ok := v.(string); ok || v == nil {
		return text
	}
	return JSON(v)
}

// Text is like [Cell], but puts each item of a list on a line of its own.
func Text(v any) string {
	var lines []string
	for _, item := range List(v) {
		lines = append(lines, Cell(item))
	}
	return strings.Join(lines, "\n")
}

// Rows lays a value out as a table. Only a list of objects has a header.
func Rows(v any) (header []string, rows [][]string) {
	items := List(v)
	if allObjects(items) {
		header = Columns(items)
	}
	for _, item := range items {
		var row []string
		if header == nil {
			for _, cell := range List(item) {
				row = append(row, Cell(cell))
			}
		}
		for _, name := range header {
			object := item.(Object)
			cell := ""
			if at := slices.IndexFunc(object, func(f Field) bool { return f.Name == name }); at >= 0 {
				cell = Cell(object[at].Value)
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return header, rows
}

func allObjects(items []any) bool {
	for _, item := range items {
		if _, ok := item.(Object); !ok {
			return false
		}
	}
	return true
}

// CSV formats a value for a spreadsheet, in such a way that no cell is taken for a formula.
func CSV(v any) string {
	header, rows := Rows(v)
	if header != nil {
		rows = slices.Insert(rows, 0, header)
	}
	var text strings.Builder
	writer := csv.NewWriter(&text)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = escapeFormula(cell)
		}
		if len(row) == 0 || len(row) == 1 && row[0] == "" {
			// Readers skip an empty line, so an empty row is written as one quoted cell.
			writer.Flush()
			text.WriteString("\"\"\n")
			continue
		}
		_ = writer.Write(row) // Writing to a Builder cannot fail.
	}
	writer.Flush()
	return text.String()
}

// escapeFormula puts an apostrophe before a character that would start a formula. It does so after a
// semicolon, a tab or a line end too, since some spreadsheets start a new cell there.
func escapeFormula(cell string) string {
	if plainNumber().MatchString(cell) {
		return cell
	}
	var text strings.Builder
	atStart := true
	for _, r := range cell {
		if atStart && strings.ContainsRune("=+-@＝＋－＠", r) {
			text.WriteByte('\'')
		}
		text.WriteRune(r)
		isSeparator := strings.ContainsRune(";\t\r\n", r)
		isPadding := unicode.IsSpace(r) || r == '"'
		atStart = isSeparator || atStart && isPadding
	}
	return text.String()
}

// Table formats a value for a terminal of some width: a list of objects in columns, and any other
// value as text. The function printable must turn a cell's text into one line that is safe to print.
func Table(v any, width int, printable func(string) string) string {
	header, rows := Rows(v)
	if _, lone := v.(Object); lone {
		return Indented(v)
	}
	if header == nil {
		return Text(v)
	}
	rows = slices.Insert(rows, 0, header)
	widths := make([]int, len(header))
	for _, row := range rows {
		for i := range row {
			row[i] = printable(row[i])
			widths[i] = max(widths[i], runewidth.StringWidth(row[i]))
		}
	}
	const gap = "  "
	const minColumnWidth = 6 // A narrower column would show little but its ellipsis.
	total := len(gap) * (len(widths) - 1)
	for i := range widths {
		widths[i] = min(widths[i], width)
		total += widths[i]
	}
	// The widest column gives way until the table fits.
	for ; total > width && slices.Max(widths) > minColumnWidth; total-- {
		widths[slices.Index(widths, slices.Max(widths))]--
	}
	lines := make([]string, len(rows))
	for at, row := range rows {
		for i := range row {
			row[i] = runewidth.FillRight(runewidth.Truncate(row[i], widths[i], "…"), widths[i])
		}
		lines[at] = strings.TrimRight(strings.Join(row, gap), " ")
	}
	return strings.Join(lines, "\n")
}
