package plan

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"

	"github.com/termlsp/termlsp/internal/console/value"
)

// How much of one result a report shows.
const (
	maxRows  = 30
	maxChars = 200
)

// Duration is how long the step ran.
func (s StepState) Duration() time.Duration { return max(0, s.EndedAt.Sub(s.StartedAt)) }

// Report tells in Markdown how a plan has fared, what it gave and what to do next.
func (s *State) Report() string {
	var text strings.Builder
	fmt.Fprintf(&text, "## Plan %s: %s\n", s.ID, s.Status)
	if about := cmp.Or(s.Reason.Intent, s.Request); about != "" {
		text.WriteString("\n" + escaped(about) + "\n")
	}
	var rows [][]string
	for _, step := range s.Steps {
		var took string
		if !step.EndedAt.IsZero() {
			took = step.Duration().Round(time.Millisecond).String()
		}
		status := string(step.Status)
		if step.Repair != nil && step.Status == Succeeded {
			status = "repaired"
		}
		rows = append(rows, []string{step.ID, status, took})
	}
	text.WriteString("\n" + table([]string{"step", "status", "time"}, rows))
	for _, step := range s.Steps {
		feeds := slices.ContainsFunc(s.Steps, func(other StepState) bool { return slices.Contains(reads(other.Action, other.Needs), step.ID) })
		if body := details(step); body != "" && (step.Status != Succeeded || !feeds || s.Status != Succeeded) {
			text.WriteString("\n### " + escaped(step.ID) + "\n" + body)
		}
	}
	if next := s.NextSteps(); next != nil {
		text.WriteString("\n### Next steps\n\n- " + strings.Join(next, "\n- ") + "\n")
	}
	return text.String()
}

func details(step StepState) (text string) {
	if step.Repair != nil {
		text += "\nIn its place ran " + code(step.Repair.Text()) + "\n"
	}
	if step.Error != "" {
		text += "\n" + escaped(step.Error) + "\n"
	}
	result := step.Result.Value
	header, rows := value.Rows(result)
	if _, isList := result.([]any); len(rows) == 0 || result == "" {
		return text
	} else if outputs, ok := outputsOf(result); ok {
		return text + outputs
	} else if !isList && header == nil && !address().MatchString(value.Cell(result)) {
		return text + fenced(value.Cell(result))
	}
	text += "\n"
	if header != nil {
		text += table(header, rows[:min(len(rows), maxRows)])
	} else {
		for _, row := range rows[:min(len(rows), maxRows)] {
			text += "- " + cell(strings.Join(row, ", ")) + "\n"
		}
	}
	if more := len(rows) - maxRows; more > 0 {
		text += fmt.Sprintf("\nAnd %d more; `--json` gives all.\n", more)
	}
	return text
}

// outputsOf shows a list of commands by what they printed.
func outputsOf(result any) (text string, ok bool) {
	for _, item := range value.List(result) {
		terminal, named := value.At(item, "terminal")
		output, printed := value.At(item, "output")
		if !named || !printed {
			return "", false
		} else if output != "" {
			text += "\n" + escaped(value.Cell(terminal)) + ":\n" + fenced(value.Cell(output))
		}
	}
	return text, true
}

// NextSteps suggests, in Markdown, what to do about a plan that has not succeeded.
func (s *State) NextSteps() (next []string) {
	for _, step := range s.Steps {
		if step.Status == Failed && !s.handled(step.ID) && len(step.Fixes) > 0 {
			next = append(next, fmt.Sprintf("For %s, try %s", escaped(step.ID), code(step.Fixes[0])))
		}
	}
	switch resume := code("termlsp plan resume " + s.ID); s.Status {
	case Succeeded:
		return next
	case Pending, Declined:
		return append(next, "To run it: "+resume)
	default:
		next = append(next, "To go on from where it stopped: "+resume)
	}
	if len(s.undoable()) > 0 {
		next = append(next, "To undo what it did: "+code("termlsp plan rollback "+s.ID))
	}
	return next
}

func table(header []string, rows [][]string) string {
	rows = slices.Concat([][]string{header, make([]string, len(header))}, rows)
	widths := slices.Repeat([]int{3}, len(header))
	for at, row := range rows {
		rows[at] = make([]string, len(row))
		for i := range row {
			rows[at][i] = cell(row[i])
			widths[i] = min(max(widths[i], runewidth.StringWidth(rows[at][i])), 40)
		}
	}
	var text strings.Builder
	for at, row := range rows {
		for i := range row {
			if at == 1 {
				row[i] = strings.Repeat("-", widths[i])
			}
			row[i] = runewidth.FillRight(row[i], widths[i])
		}
		text.WriteString("| " + strings.Join(row, " | ") + " |\n")
	}
	return text.String()
}

var (
	address = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^https?://[^\s<>|]+$`) })
	// An underscore within a word is no emphasis.
	markup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("[\\\\`*\\[\\]<|&~]|\\b_|_\\b|^[#>+-](?: |$)") })
)

// cell makes a link of an address, and leaves any other text text.
func cell(text string) string {
	if address().MatchString(text) {
		return "<" + text + ">"
	}
	return escaped(runewidth.Truncate(oneLine(text), maxChars, "…"))
}

func escaped(text string) string { return markup().ReplaceAllString(oneLine(text), `\$0`) }

func ticksFor(text string, least int) string {
	ticks := strings.Repeat("`", least)
	for strings.Contains(text, ticks) {
		ticks += "`"
	}
	return ticks
}

func code(text string) string {
	if text = strings.ReplaceAll(text, "\n", " "); strings.Contains(text, "`") {
		text = " " + text + " "
	}
	return ticksFor(text, 1) + text + ticksFor(text, 1)
}

// fenced keeps the end of a long text, where the outcome is.
func fenced(text string) string {
	lines := strings.Split(text, "\n")
	if cut := len(lines) - maxRows; cut > 0 {
		lines = append([]string{fmt.Sprintf("[%s left out]", counted(cut, "line"))}, lines[cut:]...)
	}
	for i := range lines {
		lines[i] = runewidth.Truncate(lines[i], 10*maxChars, "…")
	}
	text = strings.Join(lines, "\n")
	return "\n" + ticksFor(text, 3) + "\n" + text + "\n" + ticksFor(text, 3) + "\n"
}
