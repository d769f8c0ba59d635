package suggest

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file reads the help of rustc and clippy that shows lines as they would be:
//
//	help: consider borrowing here
//	   |
//	12 |     show(&name);
//	   |          +
//
// A row's sign says that the line is removed (-), new (+), changed (~), or the same but for what is marked below (|).

// blockEdits returns an edit for each of the alternatives under one help. problem is the error's own snippet.
func (s rustSection) blockEdits(source *Source, problem rustSection) (edits []record.Edit) {
	if s.path != "" {
		problem = rustSection{}
	}
	var rows []rustLine
	for _, row := range s.rows {
		if row.number != 0 || row.sign == "" {
			rows = append(rows, row)
			continue
		}
		switch {
		case len(rows) == 0 || rows[0].number == 0:
		case row.text != "" && len(rows) == 1:
			edits = append(edits, editOf(sentence(s.help), markedLine(source, rows[0], row.text)...)...)
		case row.text == "" && (!saysToRemove().MatchString(s.help) || slices.ContainsFunc(rows, removes)):
			edits = append(edits, editOf(sentence(s.help), changedLines(source, rows, problem)...)...)
		}
		rows = nil
	}
	return edits
}

// saysToRemove matches help of which a block with only new lines cannot be the whole. clippy may hide the rest.
var saysToRemove = lazy.Regexp(`\b(?:replac|remov|mov)(?:e|ing)\b`)

func removes(row rustLine) bool { return row.sign == "-" || row.sign == "~" }

// markedLine takes a line with + under what is inserted, or with ~ under what has replaced something.
func markedLine(source *Source, row rustLine, marks string) []record.Change {
	line, exists := source.line(row.number)
	if !exists || strings.Trim(marks, " +~") != "" {
		return nil
	}
	var kept []string
	from := 0
	for cell := indentation(marks); cell < len(marks); cell += indentation(marks[cell:]) {
		kept = append(kept, withoutSpace(row.text[from:offsetOfCell(row.text, cell)]))
		cell = runAt(marks, cell, "+~").end
		from = offsetOfCell(row.text, cell)
	}
	end := withoutSpace(row.text[from:])
	old := withoutSpace(line)
	isCurrent := strings.Join(kept, "")+end == old
	if strings.Contains(marks, "~") {
		isCurrent = strings.HasPrefix(old, kept[0]) && strings.HasSuffix(old, end)
	}
	if !isCurrent {
		return nil
	}
	return source.rewrite(row.number, 1, []string{row.text})
}

func changedLines(source *Source, rows []rustLine, problem rustSection) []record.Change {
	first := rows[0].number
	rows = withoutEllipses(source, rows)
	var shown []string
	for _, row := range rows {
		if row.sign != "-" {
			shown = append(shown, row.text)
		}
	}
	if slices.ContainsFunc(rows, func(row rustLine) bool { return row.sign == "~" }) {
		count, isClear := replacedLines(source, rows, shown, problem)
		if !isClear {
			return nil
		}
		return source.rewrite(first, count, shown)
	}
	count := 0
	for _, row := range rows {
		if row.sign == "+" {
			continue
		}
		if !source.shows(first+count, row.text) {
			return nil
		}
		count++
	}
	if count == 0 && problem.line == first && problem.lastLine() > first {
		return nil // New lines that replace a whole item look just like ones that are put before it.
	}
	return source.rewrite(first, count, shown)
}

// withoutEllipses fills in the unchanged lines that rustc has left out. It returns nil if it cannot.
func withoutEllipses(source *Source, rows []rustLine) (whole []rustLine) {
	const maxShift = 8 // A row's number is the one that its line would have after the change.
	for i, row := range rows {
		if row.sign != "" {
			whole = append(whole, row)
			continue
		}
		if i == 0 || i+1 == len(rows) || rows[i-1].sign != "|" || rows[i+1].sign != "|" {
			return nil
		}
		above, below := rows[i-1], rows[i+1]
		var fitting []int
		for shift := -maxShift; shift <= maxShift; shift++ {
			if source.shows(above.number+shift, above.text) && source.shows(below.number+shift, below.text) {
				fitting = append(fitting, shift)
			}
		}
		if len(fitting) != 1 {
			return nil
		}
		for number := above.number + 1; number < below.number; number++ {
			text := strings.ReplaceAll(source.Lines[number+fitting[0]-1], "\t", "    ")
			whole = append(whole, rustLine{number: number, sign: "|", text: text})
		}
	}
	return whole
}

// replacedLines works out how many lines some changed ones stand for, which rustc does not say. They must open and
// close as many brackets, hold the unchanged rows, and reach to the error's end. Of those, the most alike are meant.
func replacedLines(source *Source, rows []rustLine, shown []string, problem rustSection) (count int, isClear bool) {
	const maxRemoved = 40
	first := rows[0].number
	least := 1
	if problem.line >= first && problem.line < first+len(shown) {
		least = problem.lastLine() - first + 1
	}
	best := 0
	for tried := least; tried <= len(shown)+maxRemoved && first-1+tried <= len(source.Lines); tried++ {
		old := source.Lines[first-1 : first-1+tried]
		if balance(old) != balance(shown) || !holdsUnchanged(old, rows) {
			continue
		}
		switch distance := unlikeness(old, shown); {
		case count == 0 || distance < best:
			count = tried
			best = distance
			isClear = true
		case distance == best && strings.TrimSpace(old[len(old)-1]) != "":
			isClear = false
		}
	}
	return count, isClear
}

// lastLine returns the line on which the error of a snippet ends.
func (s rustSection) lastLine() int {
	last := s.line
	for i, row := range s.rows {
		if i > 0 && row.number == 0 && strings.Contains(row.text, "_^") {
			last = max(last, s.rows[i-1].number)
		}
	}
	return last
}

func holdsUnchanged(lines []string, rows []rustLine) bool {
	for _, row := range rows {
		if row.sign != "|" {
			continue
		}
		at := slices.IndexFunc(lines, func(line string) bool { return withoutSpace(line) == withoutSpace(row.text) })
		if at < 0 {
			return false
		}
		lines = lines[at+1:]
	}
	return true
}

// balance is how many more brackets some lines open than they close.
func balance(lines []string) (open int) {
	for _, line := range lines {
		for i, bracket := range "([{" {
			open += strings.Count(line, string(bracket)) - strings.Count(line, ")]}"[i:i+1])
		}
	}
	return open
}

var token = lazy.Regexp(`\w+|\S`)

// unlikeness counts the tokens that only one of two texts has.
func unlikeness(some, others []string) (count int) {
	surplus := map[string]int{}
	for _, word := range token().FindAllString(strings.Join(some, " "), -1) {
		surplus[word]++
	}
	for _, word := range token().FindAllString(strings.Join(others, " "), -1) {
		surplus[word]--
	}
	for _, n := range surplus {
		count += max(n, -n)
	}
	return count
}
