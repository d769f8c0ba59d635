// Package app builds termlsp's parts and joins them, once, for every face: the language server, the MCP server,
// the wrapper and the subcommands. A face takes an [App], and only converts between it and its own medium.
package app

import (
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/agent/runner"
	"github.com/termlsp/termlsp/internal/analysis"
	"github.com/termlsp/termlsp/internal/assist"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/console"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/history"
	"github.com/termlsp/termlsp/internal/link"
	"github.com/termlsp/termlsp/internal/loop"
	"github.com/termlsp/termlsp/internal/pages"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/sys/workspace"
)

// Role says what a process is for, and so which parts it has.
type Role int

// The roles. Each has the parts of the one before it.
const (
	// Bare keeps nothing, as `termlsp doctor` and a lone question do not.
	Bare Role = iota
	// Owner has one terminal and stores its history, as `termlsp shell` and `termlsp run` do.
	Owner
	// AgentSidecar also sees others' terminals, and runs commands unless the settings forbid it.
	AgentSidecar
	// EditorSidecar is the same for an editor, but runs commands only if the settings allow it.
	EditorSidecar
)

// Options say how a face wants the program built. All but Settings may be left out.
type Options struct {
	Role     Role
	Settings *config.Store
	// Warn hears that the history cannot be kept.
	Warn func(message string)
	// Listener hears of the terminals' events, and Editor types into those that are the editor's own.
	Listener core.Listener
	Editor   core.Editor
	// OnFixes and OnProblems hear of a command's fixes and a file's diagnostics, whenever they change.
	OnFixes    func(record.Command, []record.Fix)
	OnProblems func(path string, diagnostics []problems.Diagnostic)
	// OnStatus hears how an editor's newest check stands. With it, the app has a Loop.
	OnStatus func(loop.Status)
	// OnPages hears which local addresses an editor can offer to watch. With it, the app has Pages.
	OnPages func([]pages.Page)
	// Explains says that the process lives long enough to explain a failure by what has changed since a pass.
	Explains bool
	// Console says where the console works.
	Console console.Place
}

// App is the whole program below the faces.
type App struct {
	Settings  *config.Store
	Workspace *workspace.Workspace
	Guard     *privacy.Guard
	Analyzer  *analysis.Analyzer
	Core      *core.Core
	Assistant *assist.Assistant

	// Only a sidecar has these.
	Board   *problems.Board
	Links   *link.Hub
	Runner  *runner.Runner
	Console *console.Console
	Loop    *loop.Loop
	Pages   *pages.List

	history *history.Store
}

// New builds the parts for a role. It opens no file and no socket: a sidecar calls Listen when it is ready.
func New(options Options) *App {
	a := &App{Settings: options.Settings, Workspace: &workspace.Workspace{}}
	a.Guard = privacy.New(privacy.Process(), a.Settings, a.Workspace.Root)
	if options.Role >= Owner {
		a.history = history.Open(history.DefaultPath(), func(err error) {
			if options.Warn != nil {
				options.Warn(err.Error())
			}
		})
	}
	isSidecar := options.Role >= AgentSidecar
	if isSidecar {
		a.Board = problems.New(func(path string, diagnostics []problems.Diagnostic) {
			if options.OnProblems != nil {
				options.OnProblems(path, diagnostics)
			}
		})
	}
	a.Analyzer = analysis.New(analysis.Options{
		Settings: a.Settings, Workspace: a.Workspace, Guard: a.Guard,
		History: a.history, Board: a.Board, OnFixes: options.OnFixes,
	})
	var onStartUp func([]string)
	if options.Role == Owner { // A sidecar's shells may be an agent's, with any environment.
		onStartUp = assist.AdoptStartUp
	}
	a.Core = core.New(core.Options{
		Settings: a.Settings, Workspace: a.Workspace, Guard: a.Guard,
		Analyzer: a.Analyzer, Listener: options.Listener, Editor: options.Editor, OnStartUp: onStartUp,
	})
	a.Assistant = &assist.Assistant{
		Settings: a.Settings, Workspace: a.Workspace, Guard: a.Guard, Analyzer: a.Analyzer, Core: a.Core,
	}
	if options.Explains {
		a.Analyzer.Observe(a.Assistant)
	}
	if isSidecar {
		a.addSidecar(options)
	}
	if options.OnStatus != nil {
		a.Loop = &loop.Loop{
			Settings: a.Settings, Guard: a.Guard, Board: a.Board, Analyzer: a.Analyzer, Core: a.Core,
			Assistant: a.Assistant, OnStatus: options.OnStatus,
		}
		a.Analyzer.Observe(a.Loop)
	}
	if options.OnPages != nil {
		a.Pages = &pages.List{Browser: a.Console.Browser(), OnChange: options.OnPages}
		a.Analyzer.Observe(a.Pages)
	}
	return a
}

func (a *App) addSidecar(options Options) {
	role := link.Agent
	mayRun := func(settings config.Run) bool { return !settings.Forbidden }
	if options.Role == EditorSidecar {
		role = link.Editor
		mayRun = func(settings config.Run) bool { return settings.Enabled }
	}
	a.Links = link.NewHub(a.Core, a.Guard, role)
	a.Runner = runner.New(runner.Options{
		Settings: a.Settings, Workspace: a.Workspace, Guard: a.Guard, Analyzer: a.Analyzer, Core: a.Core,
		Enabled: mayRun,
	})
	a.Console = console.New(console.Options{
		Settings: a.Settings, Workspace: a.Workspace, Guard: a.Guard, Analyzer: a.Analyzer, Core: a.Core,
		Assistant: a.Assistant, Runner: a.Runner, Place: options.Console,
	})
}

// Listen lets a sidecar hear of others' terminals: of the open ones through links, and of the rest through the
// journal. warn is as for link.Hub.Listen.
func (a *App) Listen(warn func(string)) error {
	a.Analyzer.FollowJournal()
	return a.Links.Listen(warn)
}

// historyTimeout is how long the last commands have to be stored.
const historyTimeout = time.Second

// Close ends the runs, the browser and the terminals, and stores what is left. It may be called again.
func (a *App) Close() {
	if a.Links != nil {
		a.Links.Close() // The socket goes first, since a client may kill us while the runs end.
		var closing sync.WaitGroup
		closing.Go(a.Runner.Close)
		closing.Go(a.Console.Close)
		closing.Wait()
	}
	a.Core.Close()
	if a.history != nil {
		a.history.Close(timeouts.Limit(historyTimeout))
	}
	if a.Board != nil {
		a.Board.Close()
	}
}
