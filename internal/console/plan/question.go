package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// runQuestion asks whether some steps may run. It shows each in full, with the policy's verdict.
func runQuestion(state *State, steps []*StepState) record.Confirmation {
	var text strings.Builder
	comment := func(label, content string) {
		if content != "" {
			fmt.Fprintf(&text, "# %s: %s\n", label, oneLine(content))
		}
	}
	comment("intent", state.Reason.Intent)
	comment("targets", state.Reason.Targets)
	comment("access", state.Reason.Access)
	comment("risk, as its author sees it", state.Reason.Risk)
	reopensPlaces := func(step *StepState) bool {
		return step.Console != "" && openPlaces(state.ancestors(step)) != nil
	}
	if slices.ContainsFunc(steps, reopensPlaces) {
		text.WriteString("# earlier steps' terminals and tabs open afresh, " +
			"without their variables, typed text and stubs\n")
	}
	question := record.Confirmation{Reason: fmt.Sprintf("plan %s, %s", state.ID, plural(len(steps), "step"))}
	for _, step := range steps {
		if text.Len() > 0 {
			text.WriteString("\n")
		}
		text.WriteString(heading(step) + formatAction("", step.Action))
		if step.Rollback != nil {
			text.WriteString(formatAction("undo ", *step.Rollback))
		}
		text.WriteString(warnings(step.Assessment))
		question.Assessment = question.Assessment.And(withoutMildReasons(step.Assessment))
	}
	question.Line = strings.TrimSuffix(text.String(), "\n")
	question.Assessment.RequiresConfirmation = true
	return question
}

// rollbackQuestion asks whether some steps may be undone.
func rollbackQuestion(state *State, steps []*StepState) record.Confirmation {
	reason := fmt.Sprintf("to roll back %s of plan %s", plural(len(steps), "step"), state.ID)
	question := record.Confirmation{Reason: reason}
	for _, step := range steps {
		question.Line += "undo " + step.ID + "\n" + formatAction("", *step.Rollback) + warnings(step.rollbackAssessment)
		question.Assessment = question.Assessment.And(withoutMildReasons(step.rollbackAssessment))
	}
	question.Line = strings.TrimSuffix(question.Line, "\n")
	question.Assessment.RequiresConfirmation = true
	return question
}

// withoutMildReasons drops the reasons of a harmless verdict, so that the real warnings stand out.
func withoutMildReasons(verdict record.Assessment) record.Assessment {
	if !verdict.RequiresConfirmation && verdict.Risk < record.HighRisk {
		verdict.Reasons = nil
	}
	return verdict
}

func warnings(verdict record.Assessment) (text string) {
	for _, reason := range withoutMildReasons(verdict).Reasons {
		text += "  ! " + oneLine(reason) + "\n"
	}
	return text
}

func heading(step *StepState) string {
	notes := []string{step.Assessment.Risk.String() + " risk"}
	if len(step.Needs) > 0 {
		notes = append(notes, "after "+strings.Join(step.Needs, ", "))
	}
	if step.When != nil {
		notes = append(notes, "if "+step.When.String())
	}
	line := fmt.Sprintf("%s (%s) %s", step.ID, strings.Join(notes, "; "), oneLine(step.Description))
	return strings.TrimSpace(line) + "\n"
}

// formatAction indents every line, so that none can pass for another step's heading.
func formatAction(prefix string, action Action) string {
	mark := "$ "
	if action.Console != "" {
		mark = "> "
	}
	return "  " + prefix + mark + strings.ReplaceAll(action.Text(), "\n", "\n    ") + "\n"
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// plural gives "1 step" or "2 steps".
func plural(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
