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

// openTerminal gives the terminal that has the name already, if there is one.
func (e *evaluation) openTerminal(name string) (target, error) { return e.openTerminalIn(name, e.dir) }

func (e *evaluation) openTerminalIn(name, dir string) (target, error) {
	if name = strings.TrimSpace(name); name == "" {
		return target{}, errors.New("a terminal needs a name")
	}
	e.opening.Lock()
	defer e.opening.Unlock()
	all := e.terminalTargets()
	if at := slices.IndexFunc(all, func(t target) bool { return t.own && strings.EqualFold(t.name, name) }); at >= 0 {
		return all[at], nil
	}
	t, err := e.options.Runner.Open(e.ctx, name, "", dir)
	if err != nil {
		return target{}, err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.terminals = append(slices.DeleteFunc(e.terminals, isOver), t)
	return target{kind: terminals, id: t.ID(), name: name, place: dir, own: true, terminal: t}, nil
}

func isOver(t *core.Terminal) bool { return t.Info().State == record.Exited }

func closeTerminal(c call) (any, error) {
	if !c.own && c.several {
		return nil, nil
	} else if !c.own {
		return nil, errors.New("it is your own terminal, which the console does not close")
	}
	row := c.row()
	c.shut(c.target)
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
	if !c.EndedAt.IsZero() {
		took = c.EndedAt.Sub(c.StartedAt)
	}
	return value.Fields("terminal", terminal, "commandLine", c.Line, "exitCode", c.ExitCode, "output", c.Output, "durationMs", took.Milliseconds(),
		"cwd", c.Cwd, "truncated", c.OmittedBytes > 0, "id", c.ID, "terminalId", c.TerminalID)
}

func (c call) start(line string, timeout time.Duration) runner.Await {
	request := runner.Request{Line: line, TerminalID: c.id, Reason: "in the terminal " + c.label(), Timeout: timeout, Confirm: c.confirm, Env: c.resultsIn(line)}
	if timeout == 0 {
		request.Yield = time.Nanosecond // which lifts the runner's own timeout
	}
	return c.options.Runner.Start(request)
}

func run(c call) (any, error) {
	if strings.TrimSpace(c.args[0].text) == "" {
		return nil, errors.New("the command is empty")
	}
	turn, _ := c.turns.LoadOrStore(c.id, make(chan struct{}, 1))
	select {
	case turn.(chan struct{}) <- struct{}{}:
		defer func() { <-turn.(chan struct{}) }()
	case <-c.ctx.Done():
		return nil, c.ctx.Err()
	}
	output := c.stream()
	ran, err := c.start(c.args[0].text, c.timeout())(c.ctx, runner.Wait{OnText: output.write})
	output.flush()
	if ran.Command == nil {
		return nil, errors.Join(err, c.refusal(ran))
	}
	result := commandValue(c.name, *ran.Command)
	if fault := c.refusal(ran); err != nil || fault != nil {
		return result, errors.Join(err, fault)
	}
	return result, c.ending(*ran.Command)
}

// refusal says why a run has not come to its own end, or returns nil.
func (e *evaluation) refusal(ran record.Run) error {
	if ran.MayHaveRun {
		e.telling.Lock()
		e.unsure = true
		e.telling.Unlock()
	}
	switch ran.Status {
	case record.Denied:
		e.telling.Lock()
		defer e.telling.Unlock()
		e.refused = true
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

// ending tells of a command that has not succeeded.
func (c call) ending(command record.Command) error {
	var fault error
	switch {
	case command.Failed():
		fault = fmt.Errorf("exit code %d", *command.ExitCode)
	case command.EndedAt.IsZero():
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
	fixes, _ := e.options.Analyzer.FixesOf(e.ctx, command) // the failure stands without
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

// toEnd is how long a command gets after a key that usually ends it.
const toEnd = 3 * time.Second

func send(c call) (any, error) {
	input := runner.Input{Text: c.args[0].text, Key: "enter", Confirm: c.confirm}
	isKey := c.args[0].is(runner.Keys()...)
	if isKey {
		input.Text, input.Key = "", strings.ToLower(input.Text)
	}
	if active := c.options.Runner.Active(c.id); len(active) > 0 {
		if command, found := latest(c.terminal); found {
			c.mu.Lock()
			c.sent[c.id] = cursor{command.ID, buffer.Length(command.Output, command.OmittedBytes)}
			c.mu.Unlock()
		}
		input.RequestID = active[0]
		err := c.options.Runner.Send(c.ctx, input)
		if err == nil && (input.Key == "ctrl-c" || input.Key == "ctrl-d") { // so that the next statement finds the prompt
			_, err = c.options.Runner.Wait(c.ctx, active[0], runner.Wait{Yield: timeouts.Limit(toEnd)})
		}
		return nil, err
	} else if isKey || strings.TrimSpace(input.Text) == "" {
		return nil, errors.New("nothing that the console has started runs there, so nothing would read the key")
	}
	ran, err := c.start(input.Text, 0)(c.ctx, runner.Wait{Pattern: regexp.MustCompile("")}) // until it has started
	if err = errors.Join(err, c.refusal(ran)); err != nil || ran.Command == nil {
		return nil, err
	}
	c.telling.Lock()
	defer c.telling.Unlock()
	c.started = append(c.started, c.id)
	return commandValue(c.name, *ran.Command), nil
}

// latest is the command that runs, or else the last.
func latest(t *core.Terminal) (_ record.Command, found bool) {
	all := t.Running()
	if len(all) == 0 {
		all = t.Commands()
	}
	if len(all) == 0 {
		return record.Command{}, false
	}
	return all[len(all)-1], true
}

// shared is latest, but refuses what may not go to a model if it could get there.
func (c call) shared() (record.Command, error) {
	command, _ := latest(c.terminal)
	if c.executor != nil && !c.own && command.ID != "" {
		return c.options.Guard.Release(command, privacy.Model)
	}
	return command, nil
}

func terminalOutput(c call) (any, error) {
	command, err := c.shared()
	return command.Output, err
}

func problemValue(source string, severity record.Severity, message, file string, line, count int) value.Object {
	word := map[record.Severity]string{record.Error: "error", record.Warning: "warning", record.Information: "note", record.Hint: "note"}[severity]
	return value.Fields("source", source, "severity", word, "message", message, "file", file, "line", map[bool]any{true: line}[line > 0], "count", count)
}

func terminalErrors(c call) (any, error) {
	command, err := c.shared()
	if err != nil {
		return nil, err
	}
	locations, err := c.options.Analyzer.LocationsOf(c.ctx, command)
	problems := []any{}
	for _, l := range locations {
		problems = append(problems, problemValue(c.name, l.Severity, l.Message, c.relative(l.Path), l.Line, 1))
	}
	if len(problems) == 0 && command.Failed() {
		lastLine := command.Output[strings.LastIndexByte(command.Output, '\n')+1:]
		problems = append(problems, problemValue(c.name, record.Error, strings.TrimSuffix(fmt.Sprintf("exit code %d: %s", *command.ExitCode, lastLine), ": "), "", 0, 1))
	}
	return problems, err
}
