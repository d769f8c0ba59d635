package assist

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/assist/patch"
	"github.com/termlsp/termlsp/internal/assist/prompt"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/problems/suggest"
	"github.com/termlsp/termlsp/internal/record"
)

// MendQuestion asks for a patch that mends one problem.
type MendQuestion struct {
	Question
	command record.Command
	read    func(path string) string
}

// Mending is a model's patch that has fitted the files.
type Mending struct {
	Diff string // masked, with the model's reason above it
	// Edit fits the patch again, to the files as they are by then.
	Edit func() (record.Edit, error)
}

// MaySend says why a file may not go to a model, or returns nil.
func (a *Assistant) MaySend(path string) error {
	if policy.HoldsSecrets(path) {
		return record.Refuse(record.Disabled, "%s may hold secrets, so it goes to no model", filepath.Base(path))
	}
	return a.Guard.CheckDir(filepath.Dir(path), privacy.Model)
}

// Mend prepares the question. read returns a file as the user sees it.
func (a *Assistant) Mend(
	command record.Command, problem record.Location, read func(string) string,
) (*MendQuestion, error) {
	v := a.view(a.Core.TerminalOf(command.ID))
	v.focus = &command
	v.commands = nil // The room is better spent on the source.
	v.audience = privacy.Explainer
	write := func(scene prompt.Scene, budget clip.Budget) prompt.Prompt {
		places := []record.Place{problem.Place}
		for _, related := range problem.Related {
			places = append(places, related.Place)
		}
		places = slices.DeleteFunc(places, func(place record.Place) bool {
			return a.MaySend(place.Path) != nil || isIgnored(place.Path)
		})
		return prompt.Mend(scene, prompt.Problem{
			Message: a.Guard.Mask(problem.Message), Places: places, Dir: command.Cwd, Read: read, Redact: a.Guard.Masker(),
		}, budget)
	}
	question := Question{view: v, write: write, mayBorrow: true, showsChanges: true}
	q := &MendQuestion{Question: question, command: command, read: read}
	for _, err := range []error{q.CheckModel(), v.check(), a.MaySend(problem.Path)} {
		if err != nil {
			return nil, err
		}
	}
	return q, nil
}

// Send asks the model, and checks its patch against the files.
func (q *MendQuestion) Send(ctx context.Context) (Mending, error) {
	reply, err := q.Question.Send(ctx, nil)
	if err != nil {
		return Mending{}, err
	}
	reason, _, _ := strings.Cut(reply, "```")
	reason, _, _ = strings.Cut(reason, "--- ")
	parsed, err := patch.Parse(reply)
	if errors.Is(err, patch.ErrNone) {
		err = fmt.Errorf("the model gave no patch: %s", analysis.Title(reply))
	} else if err == nil && parsed.Adds(prompt.Mask) {
		err = errors.New("the patch would write over a secret, which the model has not seen")
	}
	var files []patch.Fitted
	if err == nil {
		files, err = q.fit(parsed)
	}
	if err != nil {
		return Mending{}, record.Refuse(record.ProviderError, "%v", err)
	}
	mask := q.view.assistant.Guard.Masker() // The diff goes to a file.
	var diff strings.Builder
	for line := range strings.Lines(strings.TrimSpace(reason)) {
		diff.WriteString("# " + strings.TrimSpace(line) + "\n")
	}
	for _, f := range files {
		before, after := strings.Join(f.Source.Lines, "\n"), strings.Join(f.After, "\n")
		diff.WriteString(prompt.Diff(f.Source.Path, q.command.Cwd, mask(before), mask(after)))
	}
	return Mending{Diff: diff.String(), Edit: func() (record.Edit, error) { return q.edit(parsed) }}, nil
}

func (q *MendQuestion) edit(parsed patch.Patch) (record.Edit, error) {
	edit := record.Edit{Title: "Apply the AI's patch"}
	files, err := q.fit(parsed)
	if err != nil {
		return edit, record.Refuse(record.Stale, "%v", err)
	}
	for _, f := range files {
		edit.Changes = append(edit.Changes, f.Changes...)
	}
	return edit, nil
}

func (q *MendQuestion) fit(parsed patch.Patch) ([]patch.Fitted, error) {
	sources := map[string]*suggest.Source{}
	return parsed.Fit(func(name string) (*suggest.Source, error) {
		path, err := q.resolve(name)
		if err == nil && sources[path] == nil {
			sources[path] = suggest.NewSource(path, q.read(path))
		}
		return sources[path], err
	})
}

// resolve finds a file that the patch names. The prompt's names start where the command ran.
func (q *MendQuestion) resolve(name string) (string, error) {
	a := q.view.assistant
	path := name
	if !filepath.IsAbs(name) {
		path = filepath.Join(q.command.Cwd, name)
		if _, err := os.Stat(path); err != nil {
			path = filepath.Join(a.Workspace.Root(), name)
		}
	}
	path, isInside := a.Workspace.Folders().Respell(path)
	if !isInside || slices.Contains(strings.Split(filepath.ToSlash(path), "/"), ".git") {
		return "", fmt.Errorf("the patch reaches outside the workspace, to %.100q", name)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("the patch does not apply: there is no file %.100q", name)
	}
	return path, a.MaySend(path)
}
