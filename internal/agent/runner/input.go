package runner

import (
	"cmp"
	"context"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/agent/audit"
	"github.com/termlsp/termlsp/internal/agent/gate"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/jobs"
	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// Input is what an agent types into a command that it has started: a text, then a key.
type Input struct {
	RequestID, Text, Key string
	Confirm              record.Confirmer
}

var keys = map[string]string{
	"enter": "\r", "none": "", "ctrl-c": "\x03", "ctrl-d": "\x04", "escape": "\x1b", "tab": "\t", "space": " ",
	"up": "\x1b[A", "down": "\x1b[B", "right": "\x1b[C", "left": "\x1b[D",
}

// arrows are the keys that a program can ask to have other codes.
var arrows = []string{"up", "down", "right", "left"}

// Keys lists the names of the keys that Input takes.
func Keys() []string { return slices.Sorted(maps.Keys(keys)) }

// PreviewInput returns what a person would be asked about some input.
func (r *Runner) PreviewInput(input Input) (record.Confirmation, error) {
	e, err := r.find(input.RequestID)
	if err != nil {
		return record.Confirmation{}, err
	}
	question, _, err := e.assessInput(input)
	return question, err
}

// assessInput judges input as a command line if a shell may read it, and otherwise as a text for the program that does.
func (e *execution) assessInput(input Input) (question record.Confirmation, isForShell bool, err error) {
	run := e.snapshot()
	e.mu.Lock()
	line := e.pendingInput + input.Text
	job := e.job
	t := e.terminal
	discardsUnread := e.unreadFile != ""
	e.mu.Unlock()
	if err := input.check(); err != nil {
		return question, false, err
	}
	if !isRunning(run.Command) || t == nil {
		return question, false, errNotRunning
	}
	if run.Obstacle != "" || e.request.Piped { // A running command's obstacle can be only noIntegration or noPty.
		return question, false, record.Refuse(record.Disabled, "the command runs as a plain process, with no input")
	}
	keyboard := job.Keyboard()
	wantsSecret := keyboard.Secret || secretPrompt().MatchString(promptOf(run.Command.Output)) && t.Status().MidLine
	if wantsSecret && input.Key != "ctrl-c" {
		return question, false, record.Refuse(record.Disabled, "it asks for a password, which only the person may type")
	}

	isTooLong := func(line string) bool { return len(line) > maxLineBytes() }
	if !keyboard.Raw && slices.ContainsFunc(strings.Split(line, "\n"), isTooLong) {
		return question, false, record.Refuse(record.Limit,
			"the terminal would cut a line of over %d bytes; give it to the program in a file", maxLineBytes())
	}

	dir := cmp.Or(keyboard.Dir, run.Command.Cwd)
	asked := policy.Request{Line: asGivenTo(keyboard.Program, line), Shell: agentShell, Cwd: dir}
	isForShell = shellMayRead(*run.Command, job, discardsUnread)
	if isForShell {
		if err := input.checkForShell(line, keyboard); err != nil {
			return question, true, err
		}
		asked.Line = line
		asked.Shell = run.Command.Shell
		if shellint.IsShell(keyboard.Program) {
			asked.Shell = keyboard.Program
		}
	}
	question = record.Confirmation{
		RequestID: input.RequestID, Line: line, Cwd: asked.Cwd, Reason: "input for " + shorten(run.Command.Line),
	}
	if strings.TrimSpace(line) != "" {
		question.Assessment = e.runner.options.Analyzer.Assess(asked)
	}
	return question, isForShell, nil
}

// maxLineBytes is the longest line that a terminal takes while it is not raw.
func maxLineBytes() int {
	if runtime.GOOS == "linux" {
		return 4095
	}
	return 1023
}

var errNotRunning = record.Refuse(record.Stale, "the command is not running, so nothing reads the input")

// check refuses an unknown key, and a text that is not what it looks like.
func (input Input) check() error {
	if _, known := keys[input.Key]; !known {
		return record.Refuse(record.Disabled, "key must be one of %s", strings.Join(Keys(), ", "))
	}
	isUnprintable := func(line string) bool { return strings.TrimSpace(line) != "" && !policy.Typeable(line) }
	lines := strings.Split(strings.ReplaceAll(input.Text, "\t", " "), "\n")
	if slices.ContainsFunc(lines, isUnprintable) || strings.Contains(input.Text, "\r") {
		return record.Refuse(record.Disabled, "the text holds control or invisible characters; name a key instead")
	}
	return nil
}

// checkForShell refuses input that a shell could turn into another line than the one that is assessed. line is all
// that has been typed since the last Enter.
func (input Input) checkForShell(line string, keyboard jobs.Keyboard) error {
	isShell := shellint.IsShell(keyboard.Program)
	isEditingKey := !slices.Contains([]string{"enter", "none", "space", "ctrl-c", "ctrl-d"}, input.Key)
	// Outside raw mode, a key may be left over for the terminal's own shell. In raw mode the reader may still be
	// a line editor, as behind ssh. So it counts as a menu only while no more has been typed than one key, such as
	// a shortcut or the space that ticks an item.
	isMenu := keyboard.Raw && !isShell && len(line) <= 1
	switch {
	case strings.Contains(input.Text, "\t"):
		return record.Refuse(record.Disabled, "denied: a tab could complete a command line unseen; use spaces")
	case isEditingKey && !isMenu:
		return record.Refuse(record.Disabled,
			"denied: %s could change a command line unseen; it is only for a menu", input.Key)
	case isShell && historyExpansion().MatchString(line):
		return record.Refuse(record.Disabled, "denied: the shell could expand ! or ^ from its history; use run_command")
	}
	return nil
}

var historyExpansion = lazy.Regexp(`(?m)^\^|![^\s=]`)

// Send types input, if the policy lets it.
func (r *Runner) Send(ctx context.Context, input Input) error {
	e, err := r.find(input.RequestID)
	if err != nil {
		return err
	}
	if !e.sending.TryLock() { // Two halves of a line must not be assessed apart.
		return record.Refuse(record.Busy, "earlier input is still on its way")
	}
	defer e.sending.Unlock()
	question, isForShell, err := e.assessInput(input)
	if err != nil {
		return err
	}
	denied := "denied"
	if isForShell {
		denied += ", since a shell could read this input"
	}
	switch decision, answer := gate.Decide(ctx, input.Confirm, question); decision {
	case audit.Blocked:
		reasons := strings.Join(question.Assessment.Reasons, "; ")
		return record.Refuse(record.Disabled, "%s: only the user may type it: %s", denied, reasons)
	case audit.Declined:
		return record.Refuse(record.Disabled, "%s: %v", denied, gate.DeclinedError(question.Assessment, answer, false))
	}
	pending := lastLine(question.Line)
	switch input.Key {
	case "enter", "ctrl-c":
		pending = ""
	case "space":
		pending += " "
	}
	sent, err := e.typeInput(input, pending, isForShell)
	if err != nil {
		return err
	}
	return sent.Err(ctx)
}

// typeInput types input that has been allowed, unless its reader is no longer the one that it was judged for. pending
// is what then has no Enter after it.
func (e *execution) typeInput(input Input, pending string, isForShell bool) (sent terminal.Receipt, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	t := e.terminal
	if t == nil || e.isInputClosed {
		return sent, errNotRunning
	}
	if t.Info().Kind == record.Observed { // An editor may send the keys as a paste, which is not what was assessed.
		return sent, terminal.ErrCannotWrite
	}
	// The file is written first. If the program still has the terminal after that, the shell is sure to find it.
	if e.unreadFile != "" {
		if err := os.WriteFile(e.unreadFile, []byte("typed"), 0o600); err != nil {
			return sent, err
		}
		e.wasTypedInto = true
	}
	if !isForShell && shellMayRead(record.Command{}, e.job, true) {
		return sent, record.Refuse(record.Stale, "the program that the input was for has ended meanwhile")
	}
	key := keys[input.Key]
	if slices.Contains(arrows, input.Key) && t.Status().AppArrows {
		key = strings.Replace(key, "[", "O", 1)
	}
	e.pendingInput = pending
	return t.Write([]byte(strings.ReplaceAll(input.Text, "\n", "\r") + key)), nil
}

// closeInput lets no more input through, and reports whether the shell has been asked to discard any.
func (e *execution) closeInput() bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.isInputClosed = true
	return e.wasTypedInto
}
