package wrapper

import (
	"context"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/internal/wrapper/render"
	"github.com/termlsp/termlsp/quickfix"
	"github.com/termlsp/termlsp/shellint"
)

// prompt is the state of the help. It is guarded by the wrapper's lock.
type prompt struct {
	failure   *record.Command // the command that has just failed, until the next prompt
	offer     func() error    // what the key does
	deferred  func() error    // what the user has said yes to, for the next prompt
	keyFree   bool
	searching bool
	warnings  []string // to be shown before the next prompt
	warned    map[string]bool
}

// drainTimeout is how long the last command has to be analysed once the shell has ended.
const drainTimeout = 500 * time.Millisecond

// warn keeps a message for the next prompt, where it spoils no program's screen. Each is shown once.
func (w *wrapper) warn(message string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.prompt.warned == nil {
		w.prompt.warned = map[string]bool{}
	}
	if !w.prompt.warned[message] {
		w.prompt.warned[message], w.prompt.warnings = true, append(w.prompt.warnings, message)
	}
}

func (w *wrapper) screen() *render.Screen {
	cols, _ := w.outer.size()
	return render.New(os.Stdout, cols, true)
}

// mark is called with the terminal locked.
func (w *wrapper) mark(mark terminal.Marked) {
	w.source.Data(w.directory(), mark.Raw, nil)
	w.mu.Lock()
	defer w.mu.Unlock()
	p := &w.prompt
	switch {
	case !mark.Own:
	case mark.Kind == shellint.Key && mark.Outermost:
		p.keyFree = w.keyIsFree(mark.Text)
	case mark.Kind == shellint.InputStart && p.deferred != nil:
		deferred := p.deferred
		p.deferred = nil
		go func() {
			if err := deferred(); err != nil {
				w.warn("the fix was not typed: " + err.Error())
			}
		}()
	case mark.Kind == shellint.PromptStart:
		failure, warnings := p.failure, p.warnings
		if p.failure, p.warnings, p.searching = nil, nil, false; failure != nil || warnings != nil {
			w.out.hold(func(ctx context.Context) { w.help(ctx, failure, warnings, mark.AtLineStart) })
		}
	}
	w.out.add(w.marks.translate(mark))
}

// keyIsFree judges what the shell has bound the key to. A key that the user chose for fixes may
// cover one of the shell's own functions; the default only what it does out of the box.
func (w *wrapper) keyIsFree(binding string) bool {
	stock := []string{"", "abort", "self-insert", "send-break", "list-expand", "undefined-key", "preset"}
	return slices.Contains(stock, binding) || binding != "user" && w.key.FixKey != "ctrl-g"
}

func (w *wrapper) help(ctx context.Context, failure *record.Command, warnings []string, atLineStart bool) {
	screen := w.screen()
	screen.MidLine = !atLineStart
	for _, warning := range warnings {
		screen.Note(warning)
	}
	if failure == nil || isOurs(*failure) {
		return
	}
	settings := w.Settings.For(w.directory())
	fixes := w.patience.await(ctx, func(ctx context.Context) ([]record.Fix, error) {
		return w.terminal.Analysis.OfflineFixes(ctx, failure.ID)
	})
	at := slices.IndexFunc(fixes, func(fix record.Fix) bool { return fix.Kind == record.TerminalCommand })
	confident := at >= 0 && fixes[at].Relevance == record.High
	if at < 0 && settings.AI.Provider != "" && failure.Unknown && privacy.FollowsSecretPrompt(w.terminal.Commands(), *failure) {
		screen.Note("that may be a password, so it goes nowhere; start a question with \"? \"")
		return
	}
	if !confident && settings.AI.Provider != "" && !quickfix.Harmless(*failure) {
		if w.explain(ctx, screen, *failure, settings.AI.AutoHelp, at >= 0) {
			return
		}
	}
	if at >= 0 && settings.Shell.Hints {
		fix := fixes[at]
		screen.Hint(fix, w.offer(failure.ID, func() error { return w.apply(fix.ID, false) }, "termlsp fix"))
	}
}

// explain asks the model, or offers to. It reports whether it has given the key a use.
func (w *wrapper) explain(ctx context.Context, screen *render.Screen, failure record.Command, unasked, hasHint bool) bool {
	question, err := w.Assistant.Help(w.terminal, failure)
	unasked = unasked && err == nil // A line that the shell does not know is sent only on request.
	switch {
	case w.Guard.Check(failure, privacy.Explainer) != nil:
		return false
	case !unasked && hasHint:
		return false
	case !unasked:
		suggestion := terminal.Suggestion{Line: ownName() + " explain", Dir: w.directory(), Execute: true}
		screen.Offer(w.offer(failure.ID, func() error { return w.terminal.Type(suggestion).Err(context.Background()) }, "termlsp explain"), "explains this")
		return true
	case ctx.Err() != nil: // the user has gone on
		return false
	}
	box := screen.Box("any key skips")
	answer, err := question.Send(ctx, box.Add)
	box.Close()
	if err != nil && ctx.Err() == nil {
		screen.Note("no help from the model: " + err.Error())
	}
	fixes := question.Suggestions(answer)
	if len(fixes) == 0 {
		return false
	}
	w.terminal.Analysis.ListFixes(failure.ID, fixes)
	screen.Hint(fixes[0], w.offer(failure.ID, func() error { return w.apply(fixes[0].ID, false) }, "termlsp fix"))
	return true
}

// offer gives the key a use, and returns its name; or if the key is not ours, the command that does the same.
func (w *wrapper) offer(commandID string, use func() error, otherwise string) string {
	info := w.terminal.Info()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.prompt.keyFree || info.LastCommandID != commandID {
		return otherwise
	}
	w.prompt.offer = use
	return w.key.FixKeyName()
}

func (w *wrapper) apply(fixID string, execute bool) error {
	return w.Analyzer.Apply(fixID, execute).Err(context.Background())
}

// isOurs reports whether a command only asked termlsp for help, and so is no subject for more.
func isOurs(command record.Command) bool {
	words := strings.Fields(command.Line)
	return len(words) > 1 && strings.Contains(words[0], "termlsp") && slices.Contains([]string{"fix", "explain", "ask", "history"}, words[1])
}
