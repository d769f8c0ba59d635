package console

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/agent/runner"
	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// openTerminal opens a terminal of the console's own, or returns the one that has the name already.
func (e *evaluation) openTerminal(name, dir string) (target, error) {
	name = strings.TrimSpace(name)
	if name == "" {
		return target{}, errors.New("a terminal needs a name")
	}
	e.openMu.Lock()
	defer e.openMu.Unlock()
	for _, t := range e.terminalTargets() {
		if t.own && strings.EqualFold(t.name, name) {
			return t, nil
		}
	}
	t, err := e.options.Runner.Open(e.ctx, name, "", dir)
	if err != nil {
		return target{}, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.terminals = append(slices.DeleteFunc(e.terminals, hasExited), t)
	return target{kind: terminals, id: t.ID(), name: name, location: dir, own: true, terminal: t}, nil
}

func hasExited(t *core.Terminal) bool { return t.Info().State == record.Exited }

func closeTerminal(c call) (any, error) {
	if !c.own && c.several {
		return nil, nil
	}
	if !c.own {
		return nil, errors.New("it is your own terminal, which the console does not close")
	}
	row := c.row()
	c.noteClosed(c.target)
	ended, left := c.options.Runner.CloseTerminal(c.terminal)
	if len(ended) > 0 {
		c.note("%s: ended %s", c.label(), ended)
	}
	if len(left) > 0 {
		c.note("%s: left running %s", c.label(), left)
	}
	return row, nil
}

// commandValue is the protocol's Command, with the terminal's name.
func commandValue(terminal string, c record.Command) value.Object {
	took := time.Since(c.StartedAt)
	if c.Ended() {
		took = c.EndedAt.Sub(c.StartedAt)
	}
	return value.Fields(
		"terminal", terminal, "commandLine", c.Line, "exitCode", c.ExitCode, "output", c.Output,
		"durationMs", took.Milliseconds(), "cwd", c.Cwd, "truncated", c.OmittedBytes > 0,
		"id", c.ID, "terminalId", c.TerminalID)
}

// start has the runner start a line in the call's terminal. A timeout of 0 lets it run for as long as it likes.
func (c call) start(line string, timeout time.Duration) runner.Await {
	request := runner.Request{
		Line: line, TerminalID: c.id, Env: c.resultsIn(line),
		Reason: "in the terminal " + c.label(), Timeout: timeout, Confirm: c.confirm,
	}
	if timeout == 0 {
		request.Yield = time.Nanosecond // Any yield lifts the runner's own timeout.
	}
	return c.options.Runner.Start(request)
}

func run(c call) (any, error) {
	if strings.TrimSpace(c.args[0].text) == "" {
		return nil, errors.New("the command is empty")
	}
	stored, _ := c.runSlots.LoadOrStore(c.id, make(chan struct{}, 1))
	slot := stored.(chan struct{})
	select {
	case slot <- struct{}{}:
		defer func() { <-slot }()
	case <-c.ctx.Done():
		return nil, c.ctx.Err()
	}
	output := c.stream()
	await := c.start(c.args[0].text, c.timeout())
	ran, err := await(c.ctx, runner.Wait{OnText: output.write})
	output.flush()
	err = errors.Join(err, c.runError(ran))
	if ran.Command == nil {
		return nil, err
	}
	result := commandValue(c.name, *ran.Command)
	if err != nil {
		return result, err
	}
	return result, c.checkSuccess(*ran.Command)
}

// runError says why a run has not come to its own end, or returns nil. It notes what a plan must know of that.
func (e *evaluation) runError(ran record.Run) error {
	if ran.MayHaveRun {
		e.set(&e.unsure)
	}
	switch ran.Status {
	case record.Denied:
		e.set(&e.refused)
		return errors.New(ran.Message)
	case record.TimedOut:
		message := fmt.Sprintf("it was ended after %v (console.timeoutMs); start what runs on with send", e.timeout())
		if len(ran.Ended) > 0 {
			message += "; ended: " + ran.Ended.String()
		}
		if len(ran.Left) > 0 {
			message += "; left running: " + ran.Left.String()
		}
		return errors.New(message)
	case record.Failed:
		return errors.New(ran.Message)
	}
	return nil
}

// checkSuccess returns an [unsuccessful] for a command that has failed or is waiting, and tells the caller.
func (c call) checkSuccess(command record.Command) error {
	var fault error
	switch {
	case command.Failed():
		fault = fmt.Errorf("exit code %d", *command.ExitCode)
	case !command.Ended():
		fault = errors.New("it waits for input; answer with send")
	default:
		return nil
	}
	if c.alone {
		remark := fault.Error()
		if fixes := c.fixesFor(command); fixes != nil {
			remark += "; fix: " + fixes[0]
		}
		c.note("%s: %s", c.label(), remark)
	}
	return unsuccessful{fault}
}

func (e *evaluation) fixesFor(command record.Command) (lines []string) {
	fixes, _ := e.options.Analyzer.FixesOf(e.ctx, command) // The failure is reported even without fixes.
	for _, fix := range fixes {
		if fix.Kind == record.TerminalCommand {
			lines = append(lines, fix.Line)
		}
	}
	return lines
}

// cursor is how much a command had printed when it was last typed into.
type cursor struct {
	commandID string
	length    int64
}

// stopTimeout is how long a command has to end after a key that usually ends it.
const stopTimeout = 3 * time.Second

// send types into the command that the console has started in a terminal, or else starts one and does not wait.
func send(c call) (any, error) {
	input := runner.Input{Text: c.args[0].text, Key: "enter", Confirm: c.confirm}
	if c.args[0].is(runner.Keys()...) {
		input.Key = strings.ToLower(input.Text)
		input.Text = ""
	}
	if active := c.options.Runner.Active(c.id); len(active) > 0 {
		input.RequestID = active[0]
		return nil, c.sendInput(input)
	}
	if strings.TrimSpace(input.Text) == "" {
		return nil, errors.New("nothing that the console has started runs there, so nothing would read the key")
	}
	await := c.start(input.Text, 0)
	ran, err := await(c.ctx, runner.Wait{Pattern: regexp.MustCompile("")}) // This matches as soon as it has started.
	err = errors.Join(err, c.runError(ran))
	if err != nil || ran.Command == nil {
		return nil, err
	}
	c.stateMu.Lock()
	defer c.stateMu.Unlock()
	c.started = append(c.started, c.id)
	return commandValue(c.name, *ran.Command), nil
}

func (c call) sendInput(input runner.Input) error {
	if command, found := latestCommand(c.terminal); found {
		c.mu.Lock()
		c.lastSend[c.id] = cursor{commandID: command.ID, length: buffer.Length(command.Output, command.OmittedBytes)}
		c.mu.Unlock()
	}
	err := c.options.Runner.Send(c.ctx, input)
	if err == nil && (input.Key == "ctrl-c" || input.Key == "ctrl-d") { // The next statement should find the prompt.
		_, err = c.options.Runner.Wait(c.ctx, input.RequestID, runner.Wait{Yield: timeouts.Limit(stopTimeout)})
	}
	return err
}

// latestCommand returns the command that is running, or else the last one.
func latestCommand(t *core.Terminal) (_ record.Command, found bool) {
	all := t.Running()
	if len(all) == 0 {
		all = t.Commands()
	}
	if len(all) == 0 {
		return record.Command{}, false
	}
	return all[len(all)-1], true
}

// visibleCommand returns the latest command of the call's terminal. A plan's results may reach a model, so a plan
// gets a command of the person's only as a model may have it.
func (c call) visibleCommand() (record.Command, error) {
	command, _ := latestCommand(c.terminal)
	if c.executor != nil && !c.own && command.ID != "" {
		return c.options.Guard.Release(command, privacy.Model)
	}
	return command, nil
}

func terminalOutput(c call) (any, error) {
	command, err := c.visibleCommand()
	return command.Output, err
}

func problemValue(source string, severity record.Severity, message, file string, line, count int) value.Object {
	names := map[record.Severity]string{
		record.Error: "error", record.Warning: "warning", record.Information: "note", record.Hint: "note",
	}
	var lineOrNil any
	if line > 0 {
		lineOrNil = line
	}
	return value.Fields(
		"source", source, "severity", names[severity], "message", message,
		"file", file, "line", lineOrNil, "count", count)
}

func terminalErrors(c call) (any, error) {
	command, err := c.visibleCommand()
	if err != nil {
		return nil, err
	}
	locations, err := c.options.Analyzer.LocationsOf(c.ctx, command)
	problems := []any{}
	for _, l := range locations {
		problems = append(problems, problemValue(c.name, l.Severity, l.Message, c.relative(l.Path), l.Line, 1))
	}
	if len(problems) == 0 && command.Failed() {
		message := strings.TrimSuffix(fmt.Sprintf("exit code %d: %s", *command.ExitCode, lastLine(command.Output)), ": ")
		problems = append(problems, problemValue(c.name, record.Error, message, "", 0, 1))
	}
	return problems, err
}
