package terminal

import (
	"maps"
	"os"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/shellint"
)

// hangUpTimeout is how long a shell is waited for after a hang-up. It is enough to save its history.
const hangUpTimeout = time.Second

// Spawn says how to start the shell of a managed or a wrapped terminal.
type Spawn struct {
	Env map[string]string
	// Inherited, when set, is the environment to start from, in place of this process's.
	Inherited []string
	// Withheld, when set, chooses variables of ours that the shell does not get.
	Withheld func(name string) bool
	// Displayed says that an emulator shows the terminal, and answers its queries.
	Displayed bool
	// Line, when set, is the one command that the shell runs.
	Line string
	// Stdin, when set, takes the PTY's place as the shell's standard input.
	Stdin *os.File
	// HistoryFile, when set, keeps what is typed out of the user's own history.
	HistoryFile string
	// Outer, when set, is the terminal that this one is wrapped in. The PTY takes its modes and
	// size, and the environment goes on describing it.
	Outer *os.File
	// Suspended, when set, is called when the shell has stopped itself. The shell goes on when it returns.
	Suspended func()
}

// Create starts a shell on a PTY of our own. Nothing is read from it until Start.
func Create(options Options, spawn Spawn, host Host) (*Terminal, error) {
	if options.Shell == "" {
		options.Shell = shellint.DefaultProgram()
	}
	env := environment(spawn, options.Cwd)
	lookup := func(name string) (string, bool) {
		value, isSet := env[name]
		return value, isSet
	}
	nonce := shellint.NewNonce()
	launch, err := Prepare(options.Shell, options.Args, spawn.Line, options.Cwd, nonce, lookup)
	if err != nil {
		return nil, err
	}
	inbox := openInbox(launch)
	maps.Copy(env, launch.Env)
	if spawn.HistoryFile != "" {
		env["HISTFILE"] = spawn.HistoryFile
		env[shellint.HistoryVariable] = spawn.HistoryFile
	}
	started, err := startProcess(launch, options, env, spawn)
	if err != nil {
		inbox.close()
		return nil, record.Refuse(record.SpawnFailed, "cannot start the shell %q: %v", options.Shell, cause(err))
	}

	kind := record.Managed
	if spawn.Outer != nil {
		kind = record.Wrapped
	}
	options.PID = started.pid()
	t := newLocal(kind, options, host)
	t.nonce = nonce
	t.port = started
	t.inbox = inbox
	t.onlyLine = spawn.Line
	if !launch.Integrated { // No mark will ever say more.
		t.info.State = record.Running
		t.announced = t.info
	}
	if !spawn.Displayed {
		t.screen.Reply = func(answer string) {
			_ = started.keys.add([]byte(answer), maxWaitingReplyBytes) // It fails only if nobody reads the answers.
		}
	}
	return t.terminal(), nil
}

// Start follows the shell of a terminal from Create or Follow until it ends.
func (t *Local) Start() {
	if t.onlyLine != "" {
		t.beginOnlyLine()
	}
	go func() {
		exitCode := t.port.follow(func(data []byte) {
			panics.Recover(func() { t.consume(data) }) // If the reading stopped, the shell would hang.
		})
		t.end(exitCode)
	}()
}

// beginOnlyLine starts the command now, so that there is one even if a start-up file ends the shell.
func (t *Local) beginOnlyLine() {
	t.mu.Lock()
	defer t.mu.Unlock()
	own := t.own()
	own.nonce = t.nonce
	own.trusted = true
	t.begin(own, t.onlyLine)
	own.run.awaitingStart = true
}

func (t *Local) consume(data []byte) {
	t.Feed(data)
	t.mu.Lock()
	pace := t.watcher.Pace
	t.mu.Unlock()
	if pace != nil {
		pace()
	}
}

// environment is ours, less what describes the terminal that we were started from.
func environment(spawn Spawn, cwd string) map[string]string {
	env := map[string]string{}
	inherited := spawn.Inherited
	if inherited == nil {
		inherited = os.Environ()
	}
	for _, entry := range inherited {
		name, value, found := strings.Cut(entry, "=")
		if found && name != "" && (spawn.Withheld == nil || !spawn.Withheld(name)) {
			env[name] = value
		}
	}
	ofOuterTerminal := []string{
		shellint.NonceVariable, shellint.KeyVariable, shellint.AskVariable, shellint.InboxVariable,
		shellint.PaneVariable,
	}
	if spawn.Inherited == nil { // Otherwise the shell is to run that terminal's own script, which needs these.
		ofOuterTerminal = append(ofOuterTerminal, "COLUMNS", "LINES", "VSCODE_INJECTION", "VSCODE_NONCE")
	}
	for _, name := range ofOuterTerminal {
		delete(env, name)
	}
	env["PWD"] = cwd
	if spawn.Outer == nil {
		env["TERM"] = "xterm-256color"
		env["TERM_PROGRAM"] = "termlsp"
		delete(env, "TERM_PROGRAM_VERSION")
	}
	maps.Copy(env, spawn.Env)
	return env
}
