package loop

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/problems/narrow"
	"github.com/termlsp/termlsp/internal/record"
)

// Verb says what an action does.
type Verb int

// The verbs, in the order of a menu.
const (
	ApplyEdit Verb = iota
	Autofix
	ApplyFix
	RerunTest
	RerunFailed
	Rerun
	Mend
	Explain
	ShowOutput
	Dismiss
)

// Action is one entry of the menu that an editor shows for a place in a file.
type Action struct {
	Verb                 Verb
	Title                string
	CommandID, ProblemID string // ProblemID is empty for an action on the whole command.
	Diagnostics          []problems.Diagnostic

	Fix         record.Fix  // for ApplyFix
	Edit        record.Edit // for ApplyEdit
	IsPreferred bool        // It is the one edit that the problem's tool has suggested.
}

// Place is some lines of a file, which count from 1.
type Place struct {
	Path        string
	First, Last int
	// Cursor is given the first line's text, and returns how many of its bytes come before the cursor.
	Cursor func(line string) int
}

// These keep a menu short. A helper's line may be marked for many tests.
const (
	maxCommands = 3
	maxTests    = 8
)

// subject is a command that an editor can offer help with, and its diagnostics at the place asked about.
type subject struct {
	record.Command
	diagnostics []problems.Diagnostic
}

// ActionsAt takes the edits at once, as the editor's text is now, and returns the slow part that adds the others.
func (l *Loop) ActionsAt(place Place) func(context.Context) ([]Action, error) {
	diagnostics := l.diagnosticsAt(place)
	actions := editActions(diagnostics)
	if edit, isThere := l.proposedAt(place.Path, diagnostics); isThere {
		actions = slices.Insert(actions, 0, Action{
			Verb: ApplyEdit, Title: edit.Title, Edit: edit,
			Diagnostics: diagnostics, IsPreferred: true, // Helix sorts by these.
		})
	}
	subjects := l.subjectsOf(diagnostics)
	return func(ctx context.Context) ([]Action, error) {
		for _, s := range subjects {
			fixes, err := l.Analyzer.FixesOf(ctx, s.Command)
			if err != nil {
				return nil, err
			}
			actions = append(actions, l.commandActions(s, fixes)...)
		}
		return actions, nil
	}
}

// diagnosticsAt puts first those under the cursor.
func (l *Loop) diagnosticsAt(place Place) []problems.Diagnostic {
	var under, beside []problems.Diagnostic
	for _, d := range l.Board.In(place.Path) {
		switch cursor := place.Cursor(d.Text); {
		case d.Line < place.First || d.Line > place.Last:
		case d.Line == place.First && d.Start <= cursor && cursor <= d.End:
			under = append(under, d)
		default:
			beside = append(beside, d)
		}
	}
	return append(under, beside...)
}

func editActions(diagnostics []problems.Diagnostic) (actions []Action) {
	for _, d := range diagnostics {
		for _, edit := range d.Edits {
			at := slices.IndexFunc(actions, func(other Action) bool { return slices.Equal(other.Edit.Changes, edit.Changes) })
			if at < 0 {
				at = len(actions)
				actions = append(actions, Action{Verb: ApplyEdit, Title: edit.Title, Edit: edit, IsPreferred: len(d.Edits) == 1})
			}
			actions[at].Diagnostics = append(actions[at].Diagnostics, d)
		}
	}
	return actions
}

// subjectsOf lists the commands of some diagnostics. Where there are none, it has the last command while that
// stands failed.
func (l *Loop) subjectsOf(diagnostics []problems.Diagnostic) (subjects []subject) {
	if failure, stands := l.Analyzer.StandingFailure(); stands && len(diagnostics) == 0 {
		return []subject{{Command: failure}}
	}
	for _, d := range diagnostics {
		if at := slices.IndexFunc(subjects, func(s subject) bool { return s.ID == d.CommandID }); at >= 0 {
			subjects[at].diagnostics = append(subjects[at].diagnostics, d)
		} else if command, err := l.Analyzer.Recall(d.CommandID); err == nil && len(subjects) < maxCommands {
			subjects = append(subjects, subject{Command: command, diagnostics: []problems.Diagnostic{d}})
		}
	}
	return subjects
}

func (l *Loop) commandActions(s subject, fixes []record.Fix) (actions []Action) {
	var first problems.Diagnostic
	if len(s.diagnostics) > 0 {
		first = s.diagnostics[0]
	}
	add := func(verb Verb, title string, about problems.Diagnostic) *Action {
		actions = append(actions, Action{
			Verb: verb, Title: title, CommandID: s.ID, ProblemID: about.ID, Diagnostics: s.diagnostics,
		})
		return &actions[len(actions)-1]
	}
	isListed := func(title string) bool {
		return slices.ContainsFunc(actions, func(action Action) bool { return action.Title == title })
	}
	for _, d := range s.diagnostics {
		if line, ok := narrow.Fix(s.Command, d.Location); ok && !isListed(fixTitle(line, l.mayRun(s.Command, line))) {
			add(Autofix, fixTitle(line, l.mayRun(s.Command, line)), d)
		}
	}
	for _, fix := range fixes {
		title := fix.Title
		if fix.Kind == record.TerminalCommand {
			title = fixTitle(fix.Line, fix.ShouldExecute)
		}
		add(ApplyFix, title, problems.Diagnostic{}).Fix = fix
	}
	line := analysis.Title(s.Line)
	if s.Ended() {
		tests := l.testsToRerun(s)
		for _, d := range tests {
			add(RerunTest, "Rerun the test "+d.Test, d)
		}
		if len(tests) > 0 {
			failed := l.failedWith(s.Command, tests[0].Subject.Checker)
			if _, ok := narrow.Tests(s.Command, failed); ok && len(failed) > 1 {
				add(RerunFailed, fmt.Sprintf("Rerun the %d failed tests", len(failed)), tests[0])
			}
		}
		if !s.IsLog() && !s.IsPage() && !strings.Contains(s.Line, "\n") {
			add(Rerun, "Rerun "+line, problems.Diagnostic{})
		}
	}
	if l.Assistant.HasModel(s.Command) && l.Guard.Check(s.Command, privacy.Explainer) == nil {
		if first.ID != "" && l.Assistant.MaySend(first.Path) == nil {
			add(Mend, "Mend with AI: "+headline(first), first)
		}
		add(Explain, "Explain with AI: "+line, problems.Diagnostic{})
	}
	if l.Guard.Check(s.Command, privacy.Page) == nil {
		add(ShowOutput, "Show the output of "+line, first)
	}
	if first.ID != "" {
		add(Dismiss, "Clear the errors of "+line, problems.Diagnostic{})
	} else {
		add(Dismiss, "Dismiss the failure of "+line, first)
	}
	return actions
}

// testsToRerun returns a diagnostic for each test at the place that can be run alone.
func (l *Loop) testsToRerun(s subject) (tests []problems.Diagnostic) {
	for _, d := range s.diagnostics {
		isListed := slices.ContainsFunc(tests, func(other problems.Diagnostic) bool { return other.Test == d.Test })
		if isListed || len(tests) == maxTests {
			continue
		}
		if _, ok := narrow.Tests(s.Command, []record.Location{d.Location}); ok {
			tests = append(tests, d)
		}
	}
	return tests
}

func fixTitle(line string, runs bool) string {
	if runs {
		return "Fix: run " + line
	}
	return "Fix: type " + line
}

func headline(d problems.Diagnostic) string {
	const maxChars = 60
	first, _, _ := strings.Cut(d.Message, "\n")
	return analysis.Shorten(first, maxChars)
}
