package wrapper

import (
	"context"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/internal/wrapper/render"
	"github.com/termlsp/termlsp/quickfix"
	"github.com/termlsp/termlsp/shellint"
)

// help writes what is due before a prompt: any warnings, and a fix or an explanation for a failure.
// ctx ends when the user goes on.
func (o *owner) help(ctx context.Context, screen *render.Screen, due due) {
	for _, warning := range due.warnings {
		screen.Note(warning)
	}
	failure := due.failure
	if failure == nil || isHelpCommand(*failure) {
		return
	}
	settings := o.Settings.For(o.directory())
	fixes := await(ctx, &o.fixWaiter, func(ctx context.Context) ([]record.Fix, error) {
		return o.terminal.Analysis.OfflineFixes(ctx, failure.ID)
	})
	best := slices.IndexFunc(fixes, func(fix record.Fix) bool { return fix.Kind == record.TerminalCommand })
	hasFix := best >= 0
	hasModel := settings.AI.Provider != ""
	if !hasFix && hasModel && failure.Unknown && privacy.FollowsSecretPrompt(o.terminal.Commands(), *failure) {
		screen.Note(`that may be a password, so it goes nowhere; start a question with "? "`)
		return
	}
	isSure := hasFix && fixes[best].Relevance == record.High
	wantsModel := !isSure && hasModel && !quickfix.NeedsNoHelp(*failure) &&
		o.Guard.Check(*failure, privacy.Explainer) == nil
	isExplained := false
	if wantsModel && settings.AI.AutoHelp {
		if due.beforeModel != nil {
			due.beforeModel()
		}
		var hasHint bool
		if isExplained, hasHint = o.explain(ctx, screen, *failure); hasHint {
			return
		}
	}
	if hasFix {
		if settings.Shell.Hints {
			o.hint(screen, failure.ID, fixes[best])
		}
		return
	}
	tally := ""
	if settings.Shell.Hints {
		tally = o.tally(ctx, *failure)
	}
	switch {
	case tally != "" && o.source.HasEditor(failure.Cwd):
		o.offerFirstProblem(screen, *failure, tally)
	case wantsModel && !isExplained:
		o.offerExplanation(screen, *failure, tally)
	case tally != "":
		screen.Offer(tally, "termlsp errors", listsThem)
	}
}

const listsThem = "has the list"

// tally counts a failure's errors, or is empty if it has none.
func (o *owner) tally(ctx context.Context, failure record.Command) string {
	found := await(ctx, &o.problemWaiter, func(ctx context.Context) ([]record.Location, error) {
		analysis, err := o.terminal.Analysis.Result(ctx, failure)
		return analysis.Locations, err
	})
	if failure.WasStopped() || !problems.HasErrors(found) {
		return ""
	}
	return problems.Tally(found)
}

// offerFirstProblem has the fix key take the editor there.
func (o *owner) offerFirstProblem(screen *render.Screen, failure record.Command, tally string) {
	show := func() error {
		if !o.source.Show(failure) {
			return record.Refuse(record.TerminalNotFound, "the editor has closed")
		}
		return nil
	}
	if key := o.bindKey(failure.ID, show, ""); key != "" {
		screen.Offer(tally, key, "goes to the first in your editor")
	} else {
		screen.Offer(tally, "termlsp errors", listsThem)
	}
}

// explain asks the model about a failure. hasHint says that its answer has given the fix key a use.
func (o *owner) explain(ctx context.Context, screen *render.Screen, failure record.Command) (isDone, hasHint bool) {
	question, err := o.Assistant.Help(o.terminal, failure)
	if err != nil { // A line that the shell does not know is sent only on request.
		return false, false
	}
	if ctx.Err() != nil {
		return true, false
	}
	box := screen.Box("any key skips")
	answer, err := question.Send(ctx, box.Add)
	box.Close()
	if err != nil && ctx.Err() == nil {
		screen.Note("no help from the model: " + err.Error())
	}
	fixes := question.Suggestions(answer)
	if len(fixes) == 0 {
		return true, false
	}
	o.terminal.Analysis.ListFixes(failure.ID, fixes)
	o.hint(screen, failure.ID, fixes[0])
	return true, true
}

// hint shows a fix, and has the fix key type it.
func (o *owner) hint(screen *render.Screen, commandID string, fix record.Fix) {
	typeFix := func() error { return o.apply(fix.ID, false) }
	screen.Hint(fix, o.bindKey(commandID, typeFix, "termlsp fix"))
}

// offerExplanation has the fix key run `termlsp explain`, and says so.
func (o *owner) offerExplanation(screen *render.Screen, failure record.Command, tally string) {
	line := shellint.Quote("sh", ProgramName()) + " explain"
	suggestion := terminal.Suggestion{Line: line, Dir: failure.EndCwd, ParentID: failure.ParentID, Execute: true}
	run := func() error { return o.terminal.Type(suggestion).Err(context.Background()) }
	screen.Offer(tally, o.bindKey(failure.ID, run, "termlsp explain"), "explains this")
}

// bindKey gives the fix key an action, and returns the key's name. If the key is the shell's, or another command
// has run since, it returns fallback, which names the command that does the same.
func (o *owner) bindKey(commandID string, action func() error, fallback string) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.mayTakeKey() || o.prompt.lastEnded != commandID {
		return fallback
	}
	o.prompt.keyAction = action
	return o.shell.FixKeyName()
}

func (o *owner) apply(fixID string, execute bool) error {
	return o.Analyzer.Apply(fixID, execute).Err(context.Background())
}

// isHelpCommand reports whether a command only asked termlsp for help, and so needs no help itself.
func isHelpCommand(command record.Command) bool {
	words := strings.Fields(command.Line)
	subcommands := []string{"fix", "explain", "ask", "history", "errors", "scan"}
	return len(words) > 1 && strings.Contains(words[0], "termlsp") && slices.Contains(subcommands, words[1])
}
