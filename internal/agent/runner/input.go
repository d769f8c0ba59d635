package runner

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/agent/gate"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/terminal"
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

// PreviewInput judges input as a command line, since a shell may be what reads it: one that the
// command started, or the terminal's own once the command has ended.
func (r *Runner) PreviewInput(input Input) (record.Confirmation, error) {
	target, err := r.find(input.RequestID)
	if err != nil {
		return record.Confirmation{}, err
	}
	state := target.look()
	target.mu.Lock()
	line, job, t := target.typed+input.Text, target.job, target.terminal
	target.mu.Unlock()
	_, known := keys[input.Key]
	unprintable := func(line string) bool { return strings.TrimSpace(line) != "" && !policy.Typeable(line) }
	switch {
	case !known:
		return record.Confirmation{}, record.Refuse(record.Disabled, "key must be one of %s", strings.Join(Keys(), ", "))
	case slices.ContainsFunc(strings.Split(input.Text, "\n"), unprintable) || strings.ContainsAny(input.Text, "\t\r"):
		return record.Confirmation{}, record.Refuse(record.Disabled, "the text holds control or invisible characters; name a key instead")
	case state.Command == nil || ended(*state.Command) || t == nil:
		return record.Confirmation{}, record.Refuse(record.Stale, "the command is not running, so nothing reads the input")
	case state.Fallback != "":
		return record.Confirmation{}, record.Refuse(record.Disabled, "the command runs as a plain process, with no input")
	}
	lastLine := state.Command.Output[strings.LastIndexByte(state.Command.Output, '\n')+1:]
	keyboard := job.Keyboard()
	if (keyboard.Secret || secretPrompt().MatchString(lastLine) && t.Status().MidLine) && input.Key != "ctrl-c" {
		return record.Confirmation{}, record.Refuse(record.Disabled, "it asks for a password, which only the person may type")
	}
	shell, dir, toShell := state.Command.Shell, state.Command.Cwd, isShell(keyboard.Program)
	if toShell {
		shell, dir = keyboard.Program, cmp.Or(keyboard.Dir, dir)
	}
	// Outside raw mode, a key may be left over for the terminal's own shell.
	edits := !slices.Contains([]string{"enter", "none", "space", "ctrl-c", "ctrl-d"}, input.Key)
	if edits && (len(line) > 1 || toShell || !keyboard.Raw) {
		return record.Confirmation{}, record.Refuse(record.Disabled, "denied: %s could change a command line unseen; it is only for a menu", input.Key)
	} else if toShell && recalls().MatchString(line) {
		return record.Confirmation{}, record.Refuse(record.Disabled, "denied: the shell could expand ! or ^ from its history; use run_command")
	}
	question := record.Confirmation{RequestID: input.RequestID, Line: line, Cwd: dir, Reason: "input for " + brief(state.Command.Line)}
	if strings.TrimSpace(line) != "" {
		question.Assessment = r.analyzer.Assess(policy.Request{Line: line, Shell: shell, Cwd: dir})
	}
	return question, nil
}

var recalls = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\^|![^\s=]`) })

// Send types input, if the policy lets it.
func (r *Runner) Send(ctx context.Context, input Input) error {
	target, err := r.find(input.RequestID)
	if err != nil {
		return err
	}
	if !target.typing.TryLock() { // two halves of a line must not be judged apart
		return record.Refuse(record.Busy, "earlier input is still on its way")
	}
	defer target.typing.Unlock()
	question, err := r.PreviewInput(input)
	if err != nil {
		return err
	}
	if !gate.Permits(ctx, input.Confirm, question) {
		reasons := strings.Join(question.Assessment.Reasons, "; ")
		return record.Refuse(record.Disabled, "denied: a shell could read this input: %s", reasons)
	}
	target.mu.Lock()
	t := target.terminal
	switch target.typed = question.Line[strings.LastIndexByte(question.Line, '\n')+1:]; input.Key {
	case "enter", "ctrl-c":
		target.typed = ""
	case "space":
		target.typed += " "
	}
	target.mu.Unlock()
	typed := []byte(strings.ReplaceAll(input.Text, "\n", "\r") + keys[input.Key])
	if t == nil {
		return record.Refuse(record.Stale, "the command has ended meanwhile")
	}
	if t.Info().Kind == record.Observed { // An editor may send the keys as a paste, which is not what was judged.
		return terminal.ErrOnlyEditorWrites
	}
	return t.Write(typed).Err(ctx)
}
