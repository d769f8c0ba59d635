package terminal

import (
	"log/slog"
	"maps"
	"os"
	"runtime/debug"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// hangUpTimeout is how long a shell is waited for after a hang-up. It is enough to save its history.
const hangUpTimeout = time.Second

// Spawn says how to start the shell of a managed terminal.
type Spawn struct {
	Env map[string]string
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
	// Suspended, when set, is called when the shell has stopped itself, which goes on afterwards.
	Suspended func()
}

// Create starts a shell on a PTY of our own. Nothing is read from it until Start.
func Create(options Options, spawn Spawn) (*Terminal, error) {
	if options.Shell == "" {
		options.Shell = DefaultShell()
	}
	env, nonce := environment(spawn, options.Cwd), shellint.NewNonce()
	lookup := func(name string) (string, bool) { value, set := env[name]; return value, set }
	launch, err := Prepare(options.Shell, options.Args, spawn.Line, options.Cwd, nonce, lookup)
	if err != nil {
		return nil, err
	}
	inbox := openInbox(launch)
	maps.Copy(env, launch.Env)
	if spawn.HistoryFile != "" {
		env["HISTFILE"], env[shellint.HistoryVariable] = spawn.HistoryFile, spawn.HistoryFile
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
	t := newTerminal(kind, options)
	t.nonce, t.process, t.onlyLine, t.info.PID = nonce, started, spawn.Line, started.pid()
	t.inbox = inbox
	if !launch.Integrated {
		t.info.State = record.Running // no mark will ever say more
	}
	if !spawn.Displayed {
		t.screen.Reply = func(answer string) { _ = started.keys.add([]byte(answer), maxAnswers) } // nobody is reading the earlier ones
	}
	t.announced = t.info
	return t, nil
}

// Start follows the shell until it ends.
func (t *Terminal) Start() {
	if t.onlyLine != "" {
		t.mu.Lock()
		own := t.sessions[0]
		own.nonce, own.trusted = t.nonce, true
		t.begin(own, t.onlyLine)
		own.run.awaitingStart = true
		t.mu.Unlock()
	}
	go func() { t.end(t.process.follow(t.consume)) }()
}

func (t *Terminal) consume(data []byte) {
	defer func() { // a fault of ours must not stop the reading, or the shell would hang
		if fault := recover(); fault != nil {
			slog.Error("cannot follow a terminal's output", "fault", fault, "stack", string(debug.Stack()))
		}
	}()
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
	for _, entry := range os.Environ() {
		if name, value, found := strings.Cut(entry, "="); found && name != "" && (spawn.Withheld == nil || !spawn.Withheld(name)) {
			env[name] = value
		}
	}
	outers := []string{
		"COLUMNS", "LINES", "VSCODE_INJECTION", "VSCODE_NONCE",
		shellint.NonceVariable, shellint.KeyVariable, shellint.AskVariable, shellint.InboxVariable,
	}
	for _, name := range outers {
		delete(env, name)
	}
	if env["PWD"] = cwd; spawn.Outer == nil {
		env["TERM"], env["TERM_PROGRAM"] = "xterm-256color", "termlsp"
		delete(env, "TERM_PROGRAM_VERSION")
	}
	maps.Copy(env, spawn.Env)
	return env
}
