package plan

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/console/value"
)

// Duration is how long the step ran.
func (s StepState) Duration() time.Duration { return max(0, s.EndedAt.Sub(s.StartedAt)) }

// Report describes a plan in Markdown: the status of each step, the results, and what to do next.
func (s *State) Report() string {
	var text strings.Builder
	fmt.Fprintf(&text, "## Plan %s: %s\n", s.ID, s.Status)
	if about := cmp.Or(s.Reason.Intent, s.Request); about != "" {
		text.WriteString("\n" + escapeMarkdown(about) + "\n")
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
	text.WriteString("\n" + markdownTable([]string{"step", "status", "time"}, rows))
	for _, step := range s.Steps {
		// If all went well, a result that another step has used was only a means to that step's.
		isIntermediate := s.Status == Succeeded && step.Status == Succeeded && s.isRead(step.ID)
		if body := stepDetails(step); body != "" && !isIntermediate {
			text.WriteString("\n### " + escapeMarkdown(step.ID) + "\n" + body)
		}
	}
	if next := s.NextSteps(); next != nil {
		text.WriteString("\n### Next steps\n\n- " + strings.Join(next, "\n- ") + "\n")
	}
	return text.String()
}

// isRead reports whether any step reads the result of the step with an id.
func (s *State) isRead(id string) bool {
	return slices.ContainsFunc(s.Steps, func(other StepState) bool {
		return slices.Contains(stepsReadBy(other.Action, other.Needs), id)
	})
}

func stepDetails(step StepState) (text string) {
	if step.Repair != nil {
		text += "\nIn its place ran " + codeSpan(step.Repair.Text()) + "\n"
	}
	if step.Error != "" {
		text += "\n" + escapeMarkdown(step.Error) + "\n"
	}
	result := step.Result.Value
	header, rows := value.Rows(result)
	if len(rows) == 0 || result == "" {
		return text
	}
	if outputs, ok := commandOutputs(result); ok {
		return text + outputs
	}
	if _, isList := result.([]any); !isList && header == nil && !webAddress().MatchString(value.Cell(result)) {
		return text + codeBlock(value.Cell(result))
	}
	text += "\n"
	if header != nil {
		text += markdownTable(header, rows[:min(len(rows), maxRows)])
	} else {
		for _, row := range rows[:min(len(rows), maxRows)] {
			text += "- " + markdownCell(strings.Join(row, ", ")) + "\n"
		}
	}
	if more := len(rows) - maxRows; more > 0 {
		text += fmt.Sprintf("\nAnd %d more; `--json` gives all.\n", more)
	}
	return text
}

// commandOutputs formats a result of the console's `run` as what each command printed. It reports
// false for any other result.
func commandOutputs(result any) (text string, ok bool) {
	for _, item := range value.List(result) {
		terminal, named := value.At(item, "terminal")
		output, printed := value.At(item, "output")
		if !named || !printed {
			return "", false
		}
		if output != "" {
			text += "\n" + escapeMarkdown(value.Cell(terminal)) + ":\n" + codeBlock(value.Cell(output))
		}
	}
	return text, true
}

// NextSteps suggests, in Markdown, what to do about a plan that has not succeeded.
func (s *State) NextSteps() (next []string) {
	for _, step := range s.Steps {
		if step.Status == Failed && !s.failureIsHandled(step.ID) && len(step.Fixes) > 0 {
			next = append(next, fmt.Sprintf("For %s, try %s", escapeMarkdown(step.ID), codeSpan(step.Fixes[0])))
		}
	}
	switch resume := codeSpan("termlsp plan resume " + s.ID); s.Status {
	case Succeeded:
		return next
	case Pending, Declined:
		return append(next, "To run it: "+resume)
	default:
		next = append(next, "To go on from where it stopped: "+resume)
	}
	if len(s.undoable()) > 0 {
		next = append(next, "To undo what it did: "+codeSpan("termlsp plan rollback "+s.ID))
	}
	return next
}
