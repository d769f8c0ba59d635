// Package console runs a small language over terminals and browser tabs, and performs plans' steps.
//
// Start at [Console.Evaluate]. A script is checked (check.go) and then run by an evaluation (evaluation.go).
// The language is two tables: the verbs in verbs.go, whose work is in terminals.go, tabs.go and wait.go, and the
// stages in stages.go, whose work goes on in filter.go and deliver.go. targets.go finds what a verb acts on.
// executor.go, assess.go and planning.go are the console as package plan sees it.
package console

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/agent/runner"
	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/assist"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/console/browser"
	"github.com/termlsp/termlsp/internal/console/plan"
	"github.com/termlsp/termlsp/internal/console/syntax"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/workspace"
)

// Options are what a console works with.
type Options struct {
	Settings  *config.Store
	Workspace *workspace.Workspace
	Guard     *privacy.Guard
	Analyzer  *analysis.Analyzer
	Core      *core.Core
	Assistant *assist.Assistant
	Runner    *runner.Runner
	Place
}

// Place says where a console works.
type Place struct {
	Dir      string // where terminals open and files are written; the workspace's root if empty
	Host     string // the terminal in which the console itself runs
	Headless bool   // The browser is hidden.
}

// Console keeps variables, terminals and tabs from one script to the next. It is safe for concurrent use.
type Console struct {
	options  Options
	browser  *browser.Browser
	runSlots sync.Map   // has a channel for each terminal's id, so that runs which share a terminal take turns
	openMu   sync.Mutex // keeps two terminals from getting one name

	mu           sync.Mutex
	variables    map[string]any
	terminals    []*core.Terminal  // those that it has opened
	sharedRecent []target          // the targets that any script has used, the latest last
	lastSend     map[string]cursor // by the terminal's id
}

// New returns a console with no terminals and no browser.
func New(options Options) *Console {
	c := &Console{options: options, variables: map[string]any{}, lastSend: map[string]cursor{}}
	c.browser = browser.New(browser.Options{
		Settings: func() config.Browser { return c.settings().Browser },
		Privacy:  options.Guard,
		Headless: options.Headless,
		NewLog: func() (browser.Log, error) {
			tab, err := options.Core.OpenTab(c.Dir())
			if err != nil {
				return nil, err
			}
			return tab, nil
		},
	})
	return c
}

// Browser is the one that the console's tabs are in.
func (c *Console) Browser() *browser.Browser { return c.browser }

// Dir is where the console works.
func (c *Console) Dir() string { return cmp.Or(c.options.Dir, c.options.Workspace.Root()) }

func (c *Console) settings() config.Settings { return c.options.Settings.For(c.Dir()) }

func (c *Console) timeout() time.Duration {
	return time.Duration(c.settings().Console.TimeoutMs) * time.Millisecond
}

// Redactor returns a function that masks the secrets that are known now.
func (c *Console) Redactor() func(string) string { return c.options.Guard.Masker() }

// mayStore reports whether a line that ran in a directory may be kept on the disk.
func (c *Console) mayStore(line, dir string) bool {
	return c.options.Guard.Check(record.Command{Line: line, Cwd: dir}, privacy.History) == nil
}

// ForHistory returns a statement without its secrets, and reports whether it may be kept on the disk at all.
func (c *Console) ForHistory(statement string) (masked string, mayStore bool) {
	typesPassword := strings.Contains(statement, "type") && strings.Contains(strings.ToLower(statement), "pass")
	if !c.mayStore(statement, c.Dir()) || typesPassword {
		return "", false
	}
	return c.options.Guard.Mask(statement), true
}

// Close ends the browser. The terminals end with their runner.
func (c *Console) Close() { c.browser.Close() }

// Caller is whoever gives a script. Any of its functions may be nil. Those whose names start with On are
// called one at a time.
type Caller struct {
	Confirm record.Confirmer
	// OnText gets whole lines of output as they come.
	OnText func(string)
	// OnValue gets the value of each statement, unless it went to a variable, a file or OnText.
	OnValue func(any)
	// OnNote gets a few words on what a statement with nothing to show has done.
	OnNote  func(string)
	OnError func(error)
	OnPlan  func(plan.Event)
	// OnImage gets each screenshot that an agent takes, with a line about it.
	OnImage func(Screenshot)
	// Copy reaches the clipboard where no program does.
	Copy func(text string) bool
	// Agent says that a model reads the result. It gets only tabs, and no cookies.
	Agent bool
}

// Result is what came of a script.
type Result struct {
	Value  any     // of the last statement that ran
	Errors []error // of statements, and of single targets
	// Unsuccessful is the command, if any, for which the last statement counts as failed although it had no error.
	Unsuccessful error
}

// Evaluate runs a script. Its error is a *syntax.Error, and then nothing has run.
func (c *Console) Evaluate(ctx context.Context, script string, caller Caller) (Result, error) {
	c.mu.Lock()
	variables := maps.Clone(c.variables)
	c.mu.Unlock()
	statements, err := compile(script, slices.Collect(maps.Keys(variables)), caller.mode())
	if err != nil && (caller.Agent || !isSentence(script)) {
		return Result{}, err
	}
	e := c.newEvaluation(ctx, caller, c.Dir(), variables)
	if err != nil {
		e.runSentence(script, err)
	} else {
		e.runStatements(statements)
	}
	return Result{Value: e.value, Errors: e.failures, Unsuccessful: e.unsuccessful}, nil
}

func (c Caller) mode() mode {
	if c.Agent {
		return forAgent
	}
	return forPerson
}

// runSentence makes a plan of a text that is no script. Without a model, it reports the text's fault as a script,
// since a script may be what was meant.
func (e *evaluation) runSentence(request string, scriptErr error) {
	var err error
	e.value, err = e.runPlan(request, true)
	if refusal, ok := errors.AsType[*record.Refusal](err); ok && refusal.Reason == record.NoProvider {
		if fault, ok := errors.AsType[*syntax.Error](scriptErr); ok {
			fault.Message += "; a sentence would become a plan, but: " + refusal.Message
			err = fault
		}
	}
	if err != nil {
		e.fail(err)
	}
}
