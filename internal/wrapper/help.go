package wrapper

import (
	"context"
	"os"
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

// promptState is what the help at the prompt remembers. It is guarded by the wrapper's lock.
type promptState struct {
	failure   *record.Command // the command that has just failed, until the next prompt
	keyAction func() error    // what the fix key does now
	accepted  func() error    // types the fix that the user has said yes to, at the next prompt
	keyIsFree bool            // The shell has no use of its own for the fix key.
	searching bool            // The user is searching the shell's history.
	warnings  []string        // to be shown before the next prompt
	warned    map[string]bool
}

// warn keeps a message for the next prompt, where it spoils no program's screen. Each is shown once.
func (w *wrapper) warn(message string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.prompt.warned[message] {
		w.prompt.warned[message] = true
		w.prompt.warnings = append(w.prompt.warnings, message)
	}
}

func (w *wrapper) screen() *render.Screen {
	cols, _ := w.outer.size()
	return render.New(os.Stdout, cols, true)
}

// onMark acts on a mark in the shell's output, and passes it on. It is called with the terminal locked.
func (w *wrapper) onMark(mark terminal.Marked) {
	w.source.Data(w.directory(), mark.Raw, nil)
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case !mark.Signed:
	case mark.Kind == shellint.Key && mark.Outermost:
		w.prompt.keyIsFree = w.mayTakeKey(mark.Text)
	case mark.Kind == shellint.InputStart && w.prompt.accepted != nil:
		typeFix := w.prompt.accepted
		w.prompt.accepted = nil
		go func() {
			if err := typeFix(); err != nil {
				w.warn("the fix was not typed: " + err.Error())
			}
		}()
	case mark.Kind == shellint.PromptStart:
		failure, warnings := w.prompt.failure, w.prompt.warnings
		w.prompt.failure = nil
		w.prompt.warnings = nil
		w.prompt.searching = false
		if failure != nil || warnings != nil {
			w.out.hold(func(ctx context.Context) { w.help(ctx, failure, warnings, mark.AtLineStart) })
		}
	}
	w.out.add(w.marks.translate(mark))
}

// mayTakeKey judges what the shell has bound the fix key to. The default key may replace only what a shell does
// out of the box. A key that the user has chosen may replace anything but a binding of the user's own.
func (w *wrapper) mayTakeKey(binding string) bool {
	stock := []string{"", "abort", "self-insert", "send-break", "list-expand", "undefined-key", "preset"}
	isChosen := w.shell.FixKey != "ctrl-g"
	return slices.Contains(stock, binding) || isChosen && binding != "user"
}

// help writes what is due before a prompt: any warnings, and a fix or an explanation for a failure.
// ctx ends when the user goes on.
func (w *wrapper) help(ctx context.Context, failure *record.Command, warnings []string, atLineStart bool) {
	screen := w.screen()
	screen.MidLine = !atLineStart
	for _, warning := range warnings {
		screen.Note(warning)
	}
	if failure == nil || isHelpCommand(*failure) {
		return
	}
	settings := w.Settings.For(w.directory())
	fixes := await(ctx, &w.fixWaiter, func(ctx context.Context) ([]record.Fix, error) {
		return w.terminal.Analysis.OfflineFixes(ctx, failure.ID)
	})
	best := slices.IndexFunc(fixes, func(fix record.Fix) bool { return fix.Kind == record.TerminalCommand })
	hasFix := best >= 0
	hasModel := settings.AI.Provider != ""
	if !hasFix && hasModel && failure.Unknown && privacy.FollowsSecretPrompt(w.terminal.Commands(), *failure) {
		screen.Note(`that may be a password, so it goes nowhere; start a question with "? "`)
		return
	}
	isSure := hasFix && fixes[best].Relevance == record.High
	wantsModel := !isSure && hasModel && !quickfix.NeedsNoHelp(*failure) &&
		w.Guard.Check(*failure, privacy.Explainer) == nil
	isExplained := false
	if wantsModel && settings.AI.AutoHelp {
		var hasHint bool
		if isExplained, hasHint = w.explain(ctx, screen, *failure); hasHint {
			return
		}
	}
	if hasFix {
		if settings.Shell.Hints {
			w.hint(screen, failure.ID, fixes[best])
		}
		return
	}
	tally := ""
	if settings.Shell.Hints {
		tally = w.tally(ctx, *failure)
	}
	switch {
	case tally != "" && w.source.HasEditor(failure.Cwd):
		w.offerFirstProblem(screen, *failure, tally)
	case wantsModel && !isExplained:
		w.offerExplanation(screen, failure.ID, tally)
	case tally != "":
		screen.Offer(tally, "termlsp errors", listsThem)
	}
}

const listsThem = "has the list"

// tally counts a failure's errors, or is empty if it has none.
func (w *wrapper) tally(ctx context.Context, failure record.Command) string {
	found := await(ctx, &w.problemWaiter, func(ctx context.Context) ([]record.Location, error) {
		analysis, err := w.terminal.Analysis.Result(ctx, failure)
		return analysis.Locations, err
	})
	if failure.WasStopped() || !problems.HasErrors(found) {
		return ""
	}
	return problems.Tally(found)
}

// offerFirstProblem has the fix key take the editor there.
func (w *wrapper) offerFirstProblem(screen *render.Screen, failure record.Command, tally string) {
	show := func() error {
		if !w.source.Show(failure) {
			return record.Refuse(record.TerminalNotFound, "the editor has closed")
		}
		return nil
	}
	if key := w.bindKey(failure.ID, show, ""); key != "" {
		screen.Offer(tally, key, "goes to the first in your editor")
	} else {
		screen.Offer(tally, "termlsp errors", listsThem)
	}
}

// explain asks the model about a failure. hasHint says that its answer has given the fix key a use.
func (w *wrapper) explain(ctx context.Context, screen *render.Screen, failure record.Command) (isDone, hasHint bool) {
	question, err := w.Assistant.Help(w.terminal, failure)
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
	w.terminal.Analysis.ListFixes(failure.ID, fixes)
	w.hint(screen, failure.ID, fixes[0])
	return true, true
}

// hint shows a fix, and has the fix key type it.
func (w *wrapper) hint(screen *render.Screen, commandID string, fix record.Fix) {
	typeFix := func() error { return w.apply(fix.ID, false) }
	screen.Hint(fix, w.bindKey(commandID, typeFix, "termlsp fix"))
}

// offerExplanation has the fix key run `termlsp explain`, and says so.
func (w *wrapper) offerExplanation(screen *render.Screen, commandID, tally string) {
	line := shellint.Quote("sh", ProgramName()) + " explain"
	suggestion := terminal.Suggestion{Line: line, Dir: w.directory(), Execute: true}
	run := func() error { return w.terminal.Type(suggestion).Err(context.Background()) }
	screen.Offer(tally, w.bindKey(commandID, run, "termlsp explain"), "explains this")
}

// bindKey gives the fix key an action, and returns the key's name. If the key is the shell's, or another command
// has run since, it returns fallback, which names the command that does the same.
func (w *wrapper) bindKey(commandID string, action func() error, fallback string) string {
	info := w.terminal.Info()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.prompt.keyIsFree || info.LastCommandID != commandID {
		return fallback
	}
	w.prompt.keyAction = action
	return w.shell.FixKeyName()
}

func (w *wrapper) apply(fixID string, execute bool) error {
	return w.Analyzer.Apply(fixID, execute).Err(context.Background())
}

// isHelpCommand reports whether a command only asked termlsp for help, and so needs no help itself.
func isHelpCommand(command record.Command) bool {
	words := strings.Fields(command.Line)
	subcommands := []string{"fix", "explain", "ask", "history", "errors", "scan"}
	return len(words) > 1 && strings.Contains(words[0], "termlsp") && slices.Contains(subcommands, words[1])
}
