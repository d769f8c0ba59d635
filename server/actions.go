package server

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/server/wire"
)

const quickFixKind = "quickfix"

type editorCommand struct {
	Title     string `json:"title"`
	Command   string `json:"command"`
	Arguments []any  `json:"arguments,omitzero"`
}

type codeAction struct {
	Title       string            `json:"title"`
	Kind        string            `json:"kind"`
	Diagnostics []wire.Diagnostic `json:"diagnostics,omitzero"`
	Command     editorCommand     `json:"command"`
}

type codeActionParams struct {
	TextDocument folder     `json:"textDocument"`
	Range        wire.Range `json:"range"`
	Context      struct {
		Only []string `json:"only"`
	} `json:"context"`
}

// maxSubjects is how many commands get actions at one place.
const maxSubjects = 3

// codeAction offers help with the commands whose diagnostics are on the lines asked about, and
// with the last command while it stands failed.
func (s *server) codeAction(p codeActionParams) (work[[]codeAction], error) {
	var subjects []record.Command
	about := map[string][]wire.Diagnostic{}
	last, failed := s.core.StandingFailure()
	firstLine, lastLine := p.Range.Start.Line, p.Range.End.Line
	if lastLine > firstLine && p.Range.End.Character == 0 { // whole lines are selected up to there
		lastLine--
	}
	for _, d := range s.board.In(s.sourceFile(p.TextDocument.URI)) {
		if line := d.Line - 1; line < firstLine || line > lastLine {
			continue
		}
		if _, command, err := s.core.Recall(d.CommandID); err == nil && about[d.CommandID] == nil && len(subjects) < maxSubjects {
			subjects = append(subjects, command)
		}
		about[d.CommandID] = append(about[d.CommandID], s.diagnostic(d))
	}
	if failed && about[last.ID] == nil {
		subjects = append(subjects, last)
	}
	if only := p.Context.Only; len(only) > 0 && !slices.Contains(only, quickFixKind) && !slices.Contains(only, "") {
		subjects = nil
	}
	return func(ctx context.Context) (actions []codeAction, _ error) {
		for _, command := range subjects {
			fixes, err := s.core.FixesOf(ctx, command)
			if err != nil {
				return nil, err
			}
			for _, action := range s.commandsFor(command, fixes, about[command.ID] != nil) {
				actions = append(actions, codeAction{action.Title, quickFixKind, about[command.ID], action})
			}
		}
		return actions, nil
	}, nil
}

func (s *server) commandsFor(command record.Command, fixes []record.Fix, hasDiagnostics bool) (commands []editorCommand) {
	add := func(title, name, id string) { commands = append(commands, editorCommand{title, name, []any{id}}) }
	for _, fix := range fixes {
		var own editorCommand
		switch {
		case fix.Kind == record.EditorCommand && json.Unmarshal(fix.Action, &own) == nil:
			own.Title = fix.Title
			commands = append(commands, own)
		case fix.Kind == record.Opener:
			add(fix.Title, wire.CommandFix, fix.ID)
		case fix.ShouldExecute:
			add("Fix: run "+fix.Line, wire.CommandFix, fix.ID)
		default:
			add("Fix: type "+fix.Line, wire.CommandFix, fix.ID)
		}
	}
	line := shortened(command.Line)
	if !command.EndedAt.IsZero() && !strings.Contains(command.Line, "\n") {
		add("Rerun "+line, wire.CommandRerun, command.ID)
	}
	if s.core.Check(command, privacy.Explainer) == nil {
		add("Explain with AI: "+line, wire.CommandExplain, command.ID)
	}
	if s.core.Check(command, privacy.Page) == nil {
		add("Show the output of "+line, wire.CommandOutput, command.ID)
	}
	if hasDiagnostics {
		add("Clear the errors of "+line, wire.CommandClear, command.ID)
	} else {
		add("Dismiss the failure of "+line, wire.CommandClear, command.ID)
	}
	return commands
}

func shortened(line string) string {
	const most = 100
	runes := []rune(strings.Join(strings.Fields(line), " "))
	if len(runes) > most {
		return string(runes[:most-1]) + "…"
	}
	return string(runes)
}
