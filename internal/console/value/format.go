package value

import (
	"encoding/csv"
	"slices"
	"strings"
	"unicode"

	"github.com/mattn/go-runewidth"
)

// Cell is a value as one text: a string as it is, nil as nothing, and any other as JSON.
func Cell(v any) string {
	if text, ok := v.(string); ok || v == nil {
		return text
	}
	return JSON(v)
}

// Text is Cell, but a list has each item on a line.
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
	if !slices.ContainsFunc(items, func(item any) bool { _, ok := item.(Object); return !ok }) {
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
			object, cell := item.(Object), ""
			if at := slices.IndexFunc(object, func(f Field) bool { return f.Name == name }); at >= 0 {
				cell = Cell(object[at].Value)
			}
			row = append(row, cell)
		}
		rows = append(rows, row)
	}
	return header, rows
}

// CSV is a value as a spreadsheet reads it, with no cell that it would take for a formula.
func CSV(v any) string {
	header, rows := Rows(v)
	if header != nil {
		rows = slices.Insert(rows, 0, header)
	}
	var text strings.Builder
	writer := csv.NewWriter(&text)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = inert(cell)
		}
		if len(row) == 0 || len(row) == 1 && row[0] == "" { // readers pass over an empty line
			writer.Flush()
			text.WriteString("\"\"\n")
			continue
		}
		_ = writer.Write(row) // a Builder does not fail
	}
	writer.Flush()
	return text.String()
}

// inert also disarms what follows a semicolon, a tab or a line end, at which some spreadsheets start a cell.
func inert(cell string) string {
	if plain().MatchString(cell) {
		return cell
	}
	var text strings.Builder
	atStart := true
	for _, r := range cell {
		if atStart && strings.ContainsRune("=+-@＝＋－＠", r) {
			text.WriteByte('\'')
		}
		text.WriteRune(r)
		atStart = strings.ContainsRune(";\t\r\n", r) || atStart && (unicode.IsSpace(r) || r == '"')
	}
	return text.String()
}

// Table is a value for a terminal of some width: a list of objects in columns, and any other as text.
// printable must make a text one line.
func Table(v any, width int, printable func(string) string) string {
	header, rows := Rows(v)
	if _, lone := v.(Object); lone {
		return Indented(v)
	} else if header == nil {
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
	const gap, narrowest = "  ", 6
	total := len(gap) * (len(widths) - 1)
	for i := range widths {
		widths[i] = min(widths[i], width)
		total += widths[i]
	}
	for ; total > width && slices.Max(widths) > narrowest; total-- {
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
