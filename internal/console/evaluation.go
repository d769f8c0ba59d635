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
	ctx            context.Context
	caller         Caller
	dir            string
	variables      map[string]any
	keepsVariables bool
	recent         []target  // its own, so that scripts which run side by side each have their @active
	used           []target  // by this script, the latest last
	unopened       kind      // of an open that has failed since
	executor       *executor // set for a plan's step

	results map[string]string // a step's, as a shell's variables

	value        any
	unsuccessful error

	asking    sync.Mutex
	telling   sync.Mutex // also guards the rest
	errors    []error
	refused   bool
	unsure    bool     // a command of it may have run, though it failed
	private   bool     // it has been at a sensitive origin
	started   []string // the terminals in which send has started a command
	closed    []target
	selectors []plan.Selector
}

func (c *Console) begin(ctx context.Context, caller Caller, dir string, variables map[string]any) *evaluation {
	c.mu.Lock()
	defer c.mu.Unlock()
	return &evaluation{Console: c, ctx: ctx, caller: caller, dir: dir, variables: variables, recent: slices.Clone(c.recent)}
}

func (e *evaluation) result() Result { return Result{e.value, e.errors, e.unsuccessful} }

func tell[T any](e *evaluation, to func(T), news T) {
	e.telling.Lock()
	defer e.telling.Unlock()
	if to != nil {
		to(news)
	}
}

func (e *evaluation) note(format string, args ...any) {
	tell(e, e.caller.OnNote, fmt.Sprintf(format, args...))
}

func (e *evaluation) fail(err error) {
	e.telling.Lock()
	e.errors = append(e.errors, err)
	e.telling.Unlock()
	tell(e, e.caller.OnError, err)
}

// confirm puts one question at a time, however many targets have one.
func (e *evaluation) confirm(ctx context.Context, question record.Confirmation) bool {
	e.asking.Lock()
	defer e.asking.Unlock()
	question.Cwd = cmp.Or(question.Cwd, e.dir)
	yes := ctx.Err() == nil && e.caller.Confirm.Ask(ctx, question)
	e.telling.Lock()
	defer e.telling.Unlock()
	e.refused = e.refused || !yes
	return yes
}

var errCancelled = errors.New("cancelled")

func (e *evaluation) perform(statements []syntax.Statement) {
	succeeded := true
	for _, statement := range statements {
		if e.ctx.Err() != nil {
			break
		} else if statement.IfLastSucceeded && !succeeded {
			continue
		}
		before := len(e.errors)
		e.value, e.unsuccessful = nil, nil
		if err := e.statement(statement); err != nil && e.ctx.Err() == nil {
			e.fail(err)
		}
		succeeded = len(e.errors) == before && e.unsuccessful == nil
	}
	if e.ctx.Err() != nil {
		e.fail(errCancelled)
	}
}

func (e *evaluation) statement(s syntax.Statement) error {
	args, err := e.arguments(s.Head.Args)
	if err != nil {
		return err
	}
	var v any
	alone, shown := s.Assign == "" && s.Stages == nil, false
	if verb, isVerb := named(verbs(), s.Head.Name.Text); !isVerb {
		v = args[0].value
	} else if v, err = e.verb(verb, s.Head.Target, call{evaluation: e, args: args, alone: alone}); err != nil {
		e.value = v
		return err
	} else {
		shown = verb.quiet && alone
	}
	for _, step := range s.Stages {
		stage, _ := named(stages(), step.Name.Text)
		e.unsuccessful = nil // the stage takes an exit code as a value
		if v, shown, err = e.stage(stage, step.Args, v); err != nil {
			return fmt.Errorf("%s: %w", stage.name, err)
		}
	}
	if e.value = v; s.Assign != "" {
		e.assign(s.Assign, v)
	} else if !shown {
		tell(e, e.caller.OnValue, v)
	}
	return nil
}

func (e *evaluation) stage(stage stage, tokens []syntax.Token, v any) (_ any, shown bool, _ error) {
	args, err := e.arguments(tokens)
	if err != nil {
		return nil, false, err
	}
	apply, err := stage.prepare(args)
	if err != nil {
		return nil, false, err
	}
	result, err := apply(e, v)
	if _, sent := result.(delivered); sent {
		return v, true, err
	}
	return result, false, err
}

func (e *evaluation) assign(name string, v any) {
	if e.variables[name] = v; e.keepsVariables {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.Console.variables[name] = v
	}
}

// argument is a word, a string, or a variable's value.
type argument struct {
	value any
	text  string
	bare  bool // it was written without quotes, so it may be a keyword
}

func (a argument) is(keywords ...string) bool {
	return a.bare && slices.Contains(keywords, strings.ToLower(a.text))
}

func literals(tokens []syntax.Token) []argument {
	args := make([]argument, len(tokens))
	for i, token := range tokens {
		args[i] = argument{token.Text, token.Text, token.Kind == syntax.Word}
		if number, err := strconv.ParseFloat(token.Text, 64); err == nil && args[i].bare {
			args[i].value = value.Of(number)
		}
	}
	return args
}

func (e *evaluation) arguments(tokens []syntax.Token) ([]argument, error) {
	args := literals(tokens)
	for i, token := range tokens {
		if token.Kind != syntax.Variable {
			continue
		}
		name, path, _ := syntax.Path(token.Text)
		v, found := e.variables[name]
		if !found {
			return nil, fmt.Errorf("$%s is not set", name)
		}
		for _, part := range path {
			whole := v
			if v, found = value.At(whole, part); !found {
				return nil, fmt.Errorf("%s: %w", token.Text, missing(part, whole))
			}
		}
		args[i] = argument{value: v, text: value.Text(v)}
	}
	return args, nil
}

// missing says what a value has in place of a field or an index.
func missing(name string, v any) error {
	items := value.List(v)
	if _, err := strconv.Atoi(name); err == nil {
		return fmt.Errorf("there is no item %s among %d, which count from 0", name, len(items))
	} else if fields := value.Columns(items); slices.Contains(fields, name) {
		return fmt.Errorf("that is a list; take an item first, as with [0], or use | get %s", name)
	} else if fields != nil {
		return fmt.Errorf("there is no field %q, only %s", name, strings.Join(fields, ", "))
	}
	return fmt.Errorf("there is no field %q; the value has no fields", name)
}
