package loop

import (
	"context"
	"slices"

	"github.com/termlsp/termlsp/internal/assist"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/record"
)

// proposal is a model's patch that the user has been shown, and has yet to apply.
type proposal struct {
	assist.Mending
	commandID string
}

// Mend checks that a model may be asked to mend a problem, and returns the slow part. That gives the patch as a diff,
// and keeps it for Proposed.
func (l *Loop) Mend(commandID, problemID string) (title string, ask func(context.Context) (string, error), _ error) {
	command, problem, err := l.Problem(commandID, problemID)
	if err != nil {
		return "", nil, err
	}
	question, err := l.Assistant.Mend(command, problem.Location, l.Board.Text)
	if err != nil {
		return "", nil, err
	}
	return headline(problem), func(ctx context.Context) (string, error) {
		mending, err := question.Send(ctx)
		if err != nil {
			return "", err
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		l.proposal = &proposal{Mending: mending, commandID: command.ID}
		return mending.Diff, nil
	}, nil
}

// Proposed returns the last patch as an edit of the files as the user sees them now.
func (l *Loop) Proposed() (record.Edit, error) {
	l.mu.Lock()
	last := l.proposal
	l.mu.Unlock()
	if last == nil {
		return record.Edit{}, record.Refuse(record.CommandNotFound, "no patch is waiting; mend a problem with AI first")
	}
	return last.Edit()
}

// proposedAt returns the last patch if it is for one of some diagnostics, or changes their file.
func (l *Loop) proposedAt(path string, diagnostics []problems.Diagnostic) (edit record.Edit, isThere bool) {
	l.mu.Lock()
	last := l.proposal
	l.mu.Unlock()
	if last == nil || len(l.Board.Shown(last.commandID)) == 0 {
		return edit, false
	}
	edit, err := last.Edit()
	isOfLast := func(d problems.Diagnostic) bool { return d.CommandID == last.commandID }
	isForMark := slices.ContainsFunc(diagnostics, isOfLast)
	isForFile := slices.ContainsFunc(edit.Changes, func(change record.Change) bool { return change.Path == path })
	return edit, err == nil && (isForMark || isForFile && len(diagnostics) == 0)
}
