package runner

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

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

// Keys lists the names of the keys that Input takes.
func Keys() []string { return slices.Sorted(maps.Keys(keys)) }

// PreviewInput assesses input as a command line, since a shell may be what reads it: one that the
// command started, or the terminal's own once the command has ended.
func (r *Runner) PreviewInput(input Input) (record.Confirmation, error) {
	e, err := r.find(input.RequestID)
	if err != nil {
		return record.Confirmation{}, err
	}
	run := e.snapshot()
	e.mu.Lock()
	line := e.pendingInput + input.Text
	job := e.job
	t := e.terminal
	e.mu.Unlock()
	if err := input.check(); err != nil {
		return record.Confirmation{}, err
	}
	if !isRunning(run.Command) || t == nil {
		return record.Confirmation{}, record.Refuse(record.Stale, "the command is not running, so nothing reads the input")
	}
	if run.Obstacle != "" { // A running command can have only noIntegration or noPty.
		return record.Confirmation{}, record.Refuse(record.Disabled, "the command runs as a plain process, with no input")
	}
	keyboard := job.Keyboard()
	wantsSecret := keyboard.Secret || secretPrompt().MatchString(lastLine(run.Command.Output)) && t.Status().MidLine
	if err := input.checkReader(line, keyboard, wantsSecret); err != nil {
		return record.Confirmation{}, err
	}

	asked := policy.Request{Line: line, Shell: run.Command.Shell, Cwd: run.Command.Cwd}
	if shellint.IsShell(keyboard.Program) {
		asked.Shell = keyboard.Program
		asked.Cwd = cmp.Or(keyboard.Dir, asked.Cwd)
	}
	question := record.Confirmation{
		RequestID: input.RequestID, Line: line, Cwd: asked.Cwd, Reason: "input for " + shorten(run.Command.Line),
	}
	if strings.TrimSpace(line) != "" {
		question.Assessment = r.options.Analyzer.Assess(asked)
	}
	return question, nil
}

// check refuses an unknown key, and a text that is not what it looks like.
func (input Input) check() error {
	if _, known := keys[input.Key]; !known {
		return record.Refuse(record.Disabled, "key must be one of %s", strings.Join(Keys(), ", "))
	}
	isUnprintable := func(line string) bool { return strings.TrimSpace(line) != "" && !policy.Typeable(line) }
	if slices.ContainsFunc(strings.Split(input.Text, "\n"), isUnprintable) || strings.ContainsAny(input.Text, "\t\r") {
		return record.Refuse(record.Disabled, "the text holds control or invisible characters; name a key instead")
	}
	return nil
}

// checkReader refuses input that the program at the keyboard must not get, or could turn into another line than
// the one that is assessed. line is all that has been typed since the last Enter.
func (input Input) checkReader(line string, keyboard jobs.Keyboard, wantsSecret bool) error {
	isShell := shellint.IsShell(keyboard.Program)
	isEditingKey := !slices.Contains([]string{"enter", "none", "space", "ctrl-c", "ctrl-d"}, input.Key)
	// Outside raw mode, a key may be left over for the terminal's own shell. In raw mode the reader may still be
	// a line editor, as behind ssh. So it counts as a menu only while no more has been typed than one key, such as
	// a shortcut or the space that ticks an item.
	isMenu := keyboard.Raw && !isShell && len(line) <= 1
	switch {
	case wantsSecret && input.Key != "ctrl-c":
		return record.Refuse(record.Disabled, "it asks for a password, which only the person may type")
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
	question, err := r.PreviewInput(input)
	if err != nil {
		return err
	}
	if !gate.Permits(ctx, input.Confirm, question) {
		reasons := strings.Join(question.Assessment.Reasons, "; ")
		return record.Refuse(record.Disabled, "denied: a shell could read this input: %s", reasons)
	}
	pending := lastLine(question.Line)
	switch input.Key {
	case "enter", "ctrl-c":
		pending = ""
	case "space":
		pending += " "
	}
	e.mu.Lock()
	e.pendingInput = pending
	t := e.terminal
	e.mu.Unlock()
	if t == nil {
		return record.Refuse(record.Stale, "the command has ended meanwhile")
	}
	if t.Info().Kind == record.Observed { // An editor may send the keys as a paste, which is not what was assessed.
		return terminal.ErrCannotWrite
	}
	typed := strings.ReplaceAll(input.Text, "\n", "\r") + keys[input.Key]
	return t.Write([]byte(typed)).Err(ctx)
}
