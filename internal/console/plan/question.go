package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// proposal puts some steps to the person, each whole and with the policy's verdict.
func proposal(state *State, steps []*StepState) record.Confirmation {
	var text strings.Builder
	r := state.Reason
	for _, part := range [][2]string{{"intent", r.Intent}, {"targets", r.Targets}, {"access", r.Access}, {"risk, as its author sees it", r.Risk}} {
		if part[1] != "" {
			fmt.Fprintf(&text, "# %s: %s\n", part[0], oneLine(part[1]))
		}
	}
	if slices.ContainsFunc(steps, func(step *StepState) bool { return step.Console != "" && placesOf(state.ancestors(step)) != nil }) {
		text.WriteString("# earlier steps' terminals and tabs open afresh, without their variables, typed text and stubs\n")
	}
	question := record.Confirmation{Reason: fmt.Sprintf("plan %s, %s", state.ID, counted(len(steps), "step"))}
	for _, step := range steps {
		if text.Len() > 0 {
			text.WriteString("\n")
		}
		text.WriteString(heading(step) + listed("", step.Action))
		if step.Rollback != nil {
			text.WriteString(listed("undo ", *step.Rollback))
		}
		text.WriteString(warnings(step.Assessment))
		question.Assessment = question.Assessment.And(gravest(step.Assessment))
	}
	question.Line, question.Assessment.RequiresConfirmation = strings.TrimSuffix(text.String(), "\n"), true
	return question
}

func undoing(state *State, steps []*StepState) record.Confirmation {
	question := record.Confirmation{Reason: fmt.Sprintf("to roll back %s of plan %s", counted(len(steps), "step"), state.ID)}
	for _, step := range steps {
		question.Line += "undo " + step.ID + "\n" + listed("", *step.Rollback) + warnings(step.undoing)
		question.Assessment = question.Assessment.And(gravest(step.undoing))
	}
	question.Line, question.Assessment.RequiresConfirmation = strings.TrimSuffix(question.Line, "\n"), true
	return question
}

// gravest is a verdict with its reasons only if they call for care.
func gravest(verdict record.Assessment) record.Assessment {
	if !verdict.RequiresConfirmation && verdict.Risk < record.HighRisk {
		verdict.Reasons = nil
	}
	return verdict
}

func warnings(verdict record.Assessment) (text string) {
	for _, reason := range gravest(verdict).Reasons {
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
	return strings.TrimSpace(fmt.Sprintf("%s (%s) %s", step.ID, strings.Join(notes, "; "), oneLine(step.Description))) + "\n"
}

// listed indents every line, so that none can pass for another step's heading.
func listed(prefix string, action Action) string {
	mark := "$ "
	if action.Console != "" {
		mark = "> "
	}
	return "  " + prefix + mark + strings.ReplaceAll(action.Text(), "\n", "\n    ") + "\n"
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func counted(count int, noun string) string {
	if count != 1 {
		noun += "s"
	}
	return fmt.Sprint(count, " ", noun)
}
