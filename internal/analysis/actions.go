package analysis

import (
	"context"
	"strings"

	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/record"
)

// Verb says what an action does.
type Verb int

// The verbs. ApplyFix acts on a fix, and the others on a command.
const (
	ApplyFix Verb = iota
	Rerun
	Explain
	ShowOutput
	Dismiss
)

// Action is one entry of the menu that an editor shows for a place in a file.
type Action struct {
	Verb  Verb
	Title string
	Fix   record.Fix // set for ApplyFix
}

// Subject is a command that an editor can offer help with, and its diagnostics at the place asked about.
type Subject struct {
	Command     record.Command
	Diagnostics []problems.Diagnostic
}

// maxSubjects is how many commands get actions for their diagnostics at one place.
const maxSubjects = 3

// SubjectsAt lists the commands that have diagnostics on some lines of a file, which count from 1. The last
// command is listed anywhere while it stands failed.
func (a *Analyzer) SubjectsAt(path string, firstLine, lastLine int) (subjects []Subject) {
	var ids []string
	byCommand := map[string][]problems.Diagnostic{}
	for _, d := range a.board.In(path) {
		if d.Line < firstLine || d.Line > lastLine {
			continue
		}
		if byCommand[d.CommandID] == nil {
			ids = append(ids, d.CommandID)
		}
		byCommand[d.CommandID] = append(byCommand[d.CommandID], d)
	}
	for _, id := range ids {
		if command, err := a.Recall(id); err == nil && len(subjects) < maxSubjects {
			subjects = append(subjects, Subject{Command: command, Diagnostics: byCommand[id]})
		}
	}
	if last, stands := a.failure(); stands && byCommand[last.ID] == nil {
		subjects = append(subjects, Subject{Command: *last})
	}
	return subjects
}

// Actions waits for a subject's fixes, and lists all that can be done about it.
func (a *Analyzer) Actions(ctx context.Context, subject Subject) ([]Action, error) {
	command := subject.Command
	fixes, err := a.FixesOf(ctx, command)
	if err != nil {
		return nil, err
	}
	var actions []Action
	for _, fix := range fixes {
		actions = append(actions, Action{Verb: ApplyFix, Title: fixTitle(fix), Fix: fix})
	}
	add := func(verb Verb, words string) {
		actions = append(actions, Action{Verb: verb, Title: words + Title(command.Line)})
	}
	if command.Ended() && !strings.Contains(command.Line, "\n") {
		add(Rerun, "Rerun ")
	}
	if a.guard.Check(command, privacy.Explainer) == nil {
		add(Explain, "Explain with AI: ")
	}
	if a.guard.Check(command, privacy.Page) == nil {
		add(ShowOutput, "Show the output of ")
	}
	if len(subject.Diagnostics) > 0 {
		add(Dismiss, "Clear the errors of ")
	} else {
		add(Dismiss, "Dismiss the failure of ")
	}
	return actions, nil
}

func fixTitle(fix record.Fix) string {
	switch {
	case fix.Kind != record.TerminalCommand:
		return fix.Title
	case fix.ShouldExecute:
		return "Fix: run " + fix.Line
	}
	return "Fix: type " + fix.Line
}

// Title shortens a command line to fit a menu or a message.
func Title(line string) string {
	const maxChars = 100
	chars := []rune(strings.Join(strings.Fields(line), " "))
	if len(chars) > maxChars {
		return string(chars[:maxChars-1]) + "…"
	}
	return string(chars)
}
