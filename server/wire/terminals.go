package wire

// Methods that the client sends about terminals.
const (
	// Starts a shell on a PTY of the server's.
	TerminalCreate = "terminal/create"
	// Opens a terminal whose PTY is the editor's. Given a shell, the editor starts `launch` and feeds the bytes.
	TerminalObserve = "terminal/observe"
	// Passes an observed terminal's output, in any chunks.
	TerminalFeed = "terminal/feed"
	// Records a whole command of an observed terminal.
	TerminalReport = "terminal/report"
	// Starts a command whose boundaries the editor knows. Its output is fed, and unsigned marks in it are ignored.
	TerminalBeginCommand = "terminal/beginCommand"
	// Ends the command that `terminal/beginCommand` started.
	TerminalEndCommand = "terminal/endCommand"
	// Sends keystrokes, unchanged. For an observed terminal the server asks the editor, with `terminal/sendText`.
	TerminalWrite = "terminal/write"
	// Changes a terminal's size.
	TerminalResize = "terminal/resize"
	// Hangs up on a managed terminal's shell, or forgets an observed terminal, and frees its windows.
	TerminalClose = "terminal/close"
	// Lists the open terminals, oldest first.
	TerminalList = "terminal/list"
	// Makes a terminal the active one.
	TerminalDidFocus = "terminal/didFocus"
	// Tells what is selected in a terminal.
	TerminalDidChangeSelection = "terminal/didChangeSelection"
	// Returns the selection, and the command that it came from.
	TerminalSelection = "terminal/selection"
	// Returns the newest text, prompts included.
	TerminalBuffer = "terminal/buffer"
	// Returns the newest finished commands, oldest first.
	TerminalCommands = "terminal/commands"
	// Returns the newest finished command, or null.
	TerminalLastCommand = "terminal/lastCommand"
	// Describes a terminal for a model: redacted, and without private or excluded commands.
	TerminalContext = "terminal/context"
	// Starts `terminal/didWriteData` in one format. Both may be on at once.
	TerminalSubscribe = "terminal/subscribe"
	// Stops one format, or without `format` both.
	TerminalUnsubscribe = "terminal/unsubscribe"
)

// Methods that the server sends about terminals.
const (
	// A terminal has opened.
	TerminalDidOpen = "terminal/didOpen"
	// A terminal's state, directory or last command has changed.
	TerminalDidChange = "terminal/didChange"
	// A terminal has ended, and its id is no longer known.
	TerminalDidClose = "terminal/didClose"
	// A command has started. It is sent exactly once.
	TerminalDidStartCommand = "terminal/didStartCommand"
	// A command has ended. It is sent exactly once, also for a command that ends the shell.
	TerminalDidExecuteCommand = "terminal/didExecuteCommand"
	// A batch of output, for a subscriber.
	TerminalDidWriteData = "terminal/didWriteData"
	// Asks the editor to type into an observed terminal.
	TerminalSendText = "terminal/sendText"
)

// CreateParams describe a managed terminal.
type CreateParams struct {
	// A name on PATH or a path. By default `$SHELL`.
	Shell string `json:"shell,omitzero"`
	// With arguments that name a script or a command, the shell has no integration.
	Args []string `json:"args,omitzero"`
	// By default the workspace root, from which a relative path is taken.
	Cwd string `json:"cwd,omitzero"`
	// Added to the server's own environment.
	Env  map[string]string `json:"env,omitzero"`
	Name string            `json:"name,omitzero"`
	Cols int               `json:"cols,omitzero" range:"1,2000" default:"120"`
	Rows int               `json:"rows,omitzero" range:"1,1000" default:"30"`
	// The client's emulator shows this terminal and answers its queries. The client gets `raw`
	// data from the first byte, and the shell waits when it falls behind.
	Display bool `json:"display,omitzero"`
}

// ObserveParams describe an observed terminal.
type ObserveParams struct {
	Shell string   `json:"shell,omitzero"`
	Args  []string `json:"args,omitzero"`
	Cwd   string   `json:"cwd,omitzero"`
	Name  string   `json:"name,omitzero"`
	Cols  int      `json:"cols,omitzero" range:"1,2000" default:"120"`
	Rows  int      `json:"rows,omitzero" range:"1,1000" default:"30"`
	// The terminal's own process. With it, a `termlsp shell` in there takes this terminal's place even if no output
	// is fed.
	PID int `json:"pid,omitzero"`
}

// ObservedTerminal is a Terminal, with how to start its shell if one was named.
type ObservedTerminal struct {
	Terminal
	Launch *Launch `json:"launch,omitzero"`
}

// Launch is how to start a shell with its integration.
type Launch struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
	// To be added to the editor's own environment.
	Env map[string]string `json:"env"`
}

// TerminalParams name a terminal.
type TerminalParams struct {
	TerminalID string `json:"terminalId" need:"true"`
}

// ActiveParams name a terminal, or leave it to be the active one.
type ActiveParams struct {
	TerminalID string `json:"terminalId,omitzero"`
}

// FeedParams carry output.
type FeedParams struct {
	TerminalID string `json:"terminalId" need:"true"`
	Data       []byte `json:"data" need:"true"`
}

// ReportParams describe a finished command.
type ReportParams struct {
	TerminalID  string `json:"terminalId" need:"true"`
	CommandLine string `json:"commandLine"`
	Cwd         string `json:"cwd"`
	ExitCode    *int   `json:"exitCode"`
	// It may hold escapes.
	Output string `json:"output"`
}

// BeginCommandParams describe a command that starts.
type BeginCommandParams struct {
	TerminalID  string `json:"terminalId" need:"true"`
	CommandLine string `json:"commandLine"`
	Cwd         string `json:"cwd"`
	// Whether no program's output can have forged the line, as when VS Code calls it trusted. A rerun then runs it,
	// where it would otherwise only type it.
	Vouched bool `json:"vouched,omitzero"`
}

// EndCommandParams give a command's end.
type EndCommandParams struct {
	TerminalID string `json:"terminalId" need:"true"`
	ExitCode   *int   `json:"exitCode"`
}

// WriteParams carry keystrokes, as either text or data.
type WriteParams struct {
	TerminalID string  `json:"terminalId,omitzero"`
	Text       *string `json:"text,omitzero"`
	Data       []byte  `json:"data,omitzero"`
}

// ResizeParams give a new size.
type ResizeParams struct {
	TerminalID string `json:"terminalId" need:"true"`
	Cols       int    `json:"cols" need:"true" range:"1,2000"`
	Rows       int    `json:"rows" need:"true" range:"1,1000"`
}

// TerminalsResult lists terminals.
type TerminalsResult struct {
	Terminals []Terminal `json:"terminals"`
}

// SelectionParams carry a selection, or null for none.
type SelectionParams struct {
	TerminalID string  `json:"terminalId" need:"true"`
	Text       *string `json:"text"`
}

// Selection is what is selected in a terminal.
type Selection struct {
	Text      *string `json:"text"`
	CommandID string  `json:"commandId,omitzero"`
}

// TextParams ask for a limited amount of text.
type TextParams struct {
	TerminalID string `json:"terminalId,omitzero"`
	// In Unicode code points.
	MaxChars int `json:"maxChars,omitzero" range:"1,9007199254740991" default:"16000"`
}

// BufferResult is a terminal's newest text.
type BufferResult struct {
	Text      string `json:"text"`
	Truncated bool   `json:"truncated"`
}

// CommandsParams ask for a terminal's commands.
type CommandsParams struct {
	TerminalID string `json:"terminalId,omitzero"`
	// By default, all that are kept.
	Limit *int `json:"limit,omitzero" range:"0,9007199254740991"`
}

// CommandsResult lists commands.
type CommandsResult struct {
	Commands []Command `json:"commands"`
}

// Context is a terminal as a model may see it.
type Context struct {
	Terminal  Terminal  `json:"terminal"`
	Selection Selection `json:"selection"`
	// At most `ai.contextCommands`, running ones included, each within `ai.maxOutputChars`.
	Commands  []Command `json:"commands"`
	GitBranch string    `json:"gitBranch,omitzero"`
	// All of it as one text, within `maxChars`.
	Markdown string `json:"markdown"`
}

// SubscribeParams choose a terminal's data.
type SubscribeParams struct {
	TerminalID string `json:"terminalId" need:"true"`
	// `raw`, the default, is every byte but the nonce. `text` has no escapes; a line that is
	// redrawn after it was sent is sent again when it ends.
	Format string `json:"format,omitzero" enum:"raw,text"`
}

// DataParams carry output to a subscriber, as either data or text.
type DataParams struct {
	TerminalID string `json:"terminalId"`
	Data       []byte `json:"data,omitzero"`
	Text       string `json:"text,omitzero"`
	// How much was lost just before this batch, because the client fell behind.
	DroppedBytes int64 `json:"droppedBytes,omitzero"`
}

// SendTextParams give the editor something to type.
type SendTextParams struct {
	TerminalID string `json:"terminalId"`
	Text       string `json:"text"`
	// Whether to press Enter after it.
	Execute bool `json:"execute"`
}
