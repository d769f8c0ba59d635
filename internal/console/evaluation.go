package console

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/console/plan"
	"github.com/termlsp/termlsp/internal/console/syntax"
	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/record"
)

// evaluation is one script as it runs.
type evaluation struct {
	*Console
	ctx    context.Context
	caller Caller
	dir    string
	locals map[string]any // the variables as this script sees them

	// These are set only for a plan's step.
	executor *executor
	results  map[string]string // the results of earlier steps, as variables for a shell

	// These are guarded by the console's lock. Each script has its own, so that those which run side by side
	// each have their @active.
	recent []target // starts as the console's sharedRecent
	used   []target // the targets that this script has used, the latest last

	failedOpens  kind  // the kinds whose last open has failed, and of which no other has been used since
	value        any   // of the last statement
	unsuccessful error // as in Result

	confirmMu sync.Mutex // allows one question at a time
	stateMu   sync.Mutex // guards the rest, and is held while the caller is told something
	failures  []error
	refused   bool     // The policy or the person has said no.
	unsure    bool     // A command may have run, though it has failed.
	private   bool     // The script has been at a sensitive origin.
	started   []string // the ids of the terminals in which send has started a command
	closed    []target
	selectors []plan.Selector
}

func (c *Console) newEvaluation(ctx context.Context, caller Caller, dir string, variables map[string]any) *evaluation {
	return &evaluation{Console: c, ctx: ctx, caller: caller, dir: dir, locals: variables, recent: c.recentTargets()}
}

// emit calls one of the caller's functions, unless that is nil.
func emit[T any](e *evaluation, callback func(T), event T) {
	e.stateMu.Lock()
	defer e.stateMu.Unlock()
	if callback != nil {
		callback(event)
	}
}

func (e *evaluation) note(format string, args ...any) {
	emit(e, e.caller.OnNote, fmt.Sprintf(format, args...))
}

func (e *evaluation) fail(err error) {
	e.stateMu.Lock()
	e.failures = append(e.failures, err)
	e.stateMu.Unlock()
	emit(e, e.caller.OnError, err)
}

// set raises one of the flags that stateMu guards.
func (e *evaluation) set(flag *bool) {
	e.stateMu.Lock()
	defer e.stateMu.Unlock()
	*flag = true
}

// confirm puts one question at a time, however many targets have one.
func (e *evaluation) confirm(ctx context.Context, question record.Confirmation) record.Answer {
	e.confirmMu.Lock()
	defer e.confirmMu.Unlock()
	question.Cwd = cmp.Or(question.Cwd, e.dir)
	answer := record.Unanswered
	if ctx.Err() == nil {
		answer = e.caller.Confirm.Ask(ctx, question)
	}
	if !answer.Yes() {
		e.set(&e.refused)
	}
	return answer
}

var errCancelled = errors.New("cancelled")

func (e *evaluation) runStatements(statements []syntax.Statement) {
	succeeded := true
	for _, statement := range statements {
		if e.ctx.Err() != nil {
			break
		}
		if statement.IfLastSucceeded && !succeeded {
			continue
		}
		failuresBefore := len(e.failures)
		e.value = nil
		e.unsuccessful = nil
		if err := e.runStatement(statement); err != nil && e.ctx.Err() == nil {
			e.fail(err)
		}
		succeeded = len(e.failures) == failuresBefore && e.unsuccessful == nil
	}
	if e.ctx.Err() != nil {
		e.fail(errCancelled)
	}
}

func (e *evaluation) runStatement(s syntax.Statement) error {
	args, err := e.expand(s.Head.Args)
	if err != nil {
		return err
	}
	v := args.at(0).value // A statement with no verb starts with a plain value.
	shown := false
	if verb, isVerb := findWord(verbs(), s.Head.Name.Text); isVerb {
		alone := s.Assign == "" && s.Stages == nil
		v, err = e.runVerb(verb, s.Head.Target, call{evaluation: e, args: args, alone: alone})
		if err != nil {
			e.value = v
			return err
		}
		shown = verb.quiet && alone
	}
	for _, step := range s.Stages {
		stage, _ := findWord(stages(), step.Name.Text)
		e.unsuccessful = nil // A stage takes an exit code as a value, so it is no failure any more.
		result, err := e.runStage(stage, step.Args, v)
		if err != nil {
			return fmt.Errorf("%s: %w", stage.name, err)
		}
		_, shown = result.(delivered)
		if !shown {
			v = result
		}
	}
	e.value = v
	if s.Assign != "" {
		e.assign(s.Assign, v)
	} else if !shown {
		emit(e, e.caller.OnValue, v)
	}
	return nil
}

func (e *evaluation) runStage(stage stage, tokens []syntax.Token, v any) (any, error) {
	args, err := e.expand(tokens)
	if err != nil {
		return nil, err
	}
	apply, err := stage.prepare(args)
	if err != nil {
		return nil, err
	}
	return apply(e, v)
}

// assign sets a variable. Later scripts see it too, unless this one is a plan's step.
func (e *evaluation) assign(name string, v any) {
	e.locals[name] = v
	if e.executor == nil {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.variables[name] = v
	}
}

// argument is a word, a string, or a variable's value.
type argument struct {
	value any
	text  string
	bare  bool // It was written without quotes, so it may be a keyword.
}

func (a argument) is(keywords ...string) bool {
	return a.bare && slices.Contains(keywords, strings.ToLower(a.text))
}

type arguments []argument

// at returns an empty argument for one that was left out.
func (args arguments) at(i int) argument {
	if i < 0 || i >= len(args) {
		return argument{}
	}
	return args[i]
}

func (args arguments) texts() (texts []string) {
	for _, arg := range args {
		texts = append(texts, arg.text)
	}
	return texts
}

// literals takes tokens as they are written, without looking up any variable.
func literals(tokens []syntax.Token) arguments {
	args := make(arguments, len(tokens))
	for i, token := range tokens {
		args[i] = argument{value: token.Text, text: token.Text, bare: token.Kind == syntax.Word}
		if number, err := strconv.ParseFloat(token.Text, 64); err == nil && args[i].bare {
			args[i].value = value.Of(number)
		}
	}
	return args
}

// expand is like literals, but gives each variable its value.
func (e *evaluation) expand(tokens []syntax.Token) (arguments, error) {
	args := literals(tokens)
	for i, token := range tokens {
		if !isVariable(token) {
			continue
		}
		name, path, _ := syntax.Path(token.Text)
		v, found := e.locals[name]
		if !found {
			return nil, fmt.Errorf("$%s is not set", name)
		}
		for _, part := range path {
			inner, found := value.At(v, part)
			if !found {
				return nil, fmt.Errorf("%s: %w", token.Text, missingError(part, v))
			}
			v = inner
		}
		args[i] = argument{value: v, text: value.Text(v)}
	}
	return args, nil
}

// missingError says what a value has in place of a field or an index.
func missingError(name string, v any) error {
	items := value.List(v)
	if _, err := strconv.Atoi(name); err == nil {
		return fmt.Errorf("there is no item %s among %d, which count from 0", name, len(items))
	}
	switch fields := value.Columns(items); {
	case slices.Contains(fields, name):
		return fmt.Errorf("that is a list; take an item first, as with [0], or use | get %s", name)
	case fields != nil:
		return fmt.Errorf("there is no field %q, only %s", name, strings.Join(fields, ", "))
	}
	return fmt.Errorf("there is no field %q; the value has no fields", name)
}
