package wire

import "encoding/json"

// Methods that the client sends for fixes and assistance.
const (
	// Returns a command's fixes, best first. If the model fails, the others still come, with `aiError`.
	QuickFixProvide = "quickFix/provide"
	// Types a fix at its terminal's prompt, which must be untouched (else `busy`) and in the directory that the fix
	// was made for (else `stale`).
	QuickFixApply = "quickFix/apply"
	// Explains a command, else a text, else the terminal's selection, else its newest command.
	AssistExplain = "assist/explain"
	// Answers a question about a terminal. The commands in the answer come as fixes.
	AssistAsk = "assist/ask"
	// Returns what `assist/explain` would send, and sends nothing. It needs no provider.
	AssistPreview = "assist/preview"
	// Decides whether a line is a command or a question, as `termlsp shell` does at its prompt.
	InputClassify = "input/classify"
	// Searches the stored commands that ran in the workspace, newest first.
	HistorySearch = "history/search"
)

// Methods that the server sends for fixes and assistance.
const (
	// A piece of a reply, for a request that gave a `partialResultToken`. The pieces add up to its `markdown`,
	// unless their start [turns out to be thinking](ai-providers.md#replies-and-retries).
	Progress = "$/progress"
)

// ProvideParams ask for fixes.
type ProvideParams struct {
	CommandID string `json:"commandId" need:"true"`
	// Whether to ask the model too.
	AI bool `json:"ai,omitzero"`
}

// FixesResult lists fixes.
type FixesResult struct {
	Fixes   []Fix  `json:"fixes"`
	AIError string `json:"aiError,omitzero"`
}

// ApplyParams choose a fix.
type ApplyParams struct {
	FixID string `json:"fixId" need:"true"`
	// Whether to run it. A fix of high risk, or with a placeholder, is only ever inserted.
	Execute bool `json:"execute,omitzero"`
}

// Token is a string or a number that the client chooses.
type Token = json.RawMessage

// ExplainParams say what to explain.
type ExplainParams struct {
	CommandID          string `json:"commandId,omitzero"`
	Text               string `json:"text,omitzero"`
	TerminalID         string `json:"terminalId,omitzero"`
	PartialResultToken Token  `json:"partialResultToken,omitzero"`
}

// Explanation is a model's reply.
type Explanation struct {
	Markdown string `json:"markdown"`
}

// AskParams put a question.
type AskParams struct {
	Prompt             string `json:"prompt" need:"true"`
	TerminalID         string `json:"terminalId,omitzero"`
	PartialResultToken Token  `json:"partialResultToken,omitzero"`
}

// Answer is a model's reply, with the commands that it suggests.
type Answer struct {
	Markdown string `json:"markdown"`
	Fixes    []Fix  `json:"fixes"`
}

// Preview is a prompt, unsent.
type Preview struct {
	Messages []Message `json:"messages"`
}

// Message is one part of a prompt.
type Message struct {
	// `system` or `user`.
	Role    string `json:"role"`
	Content string `json:"content"`
}

// ProgressParams carry a piece of a reply.
type ProgressParams struct {
	Token Token `json:"token"`
	Value Piece `json:"value"`
}

// Piece is some of a reply's text.
type Piece struct {
	Text string `json:"text"`
}

// ClassifyParams give a line.
type ClassifyParams struct {
	Input      string `json:"input"`
	TerminalID string `json:"terminalId,omitzero"`
}

// Classification says what a line is.
type Classification struct {
	// `command` or `prompt`.
	Kind string `json:"kind"`
}

// HistoryParams choose stored commands.
type HistoryParams struct {
	// Words that must all be in the line or its stored output.
	Query string `json:"query,omitzero"`
	// Only those that ran in this very directory.
	Cwd    string `json:"cwd,omitzero"`
	Failed bool   `json:"failed,omitzero"`
	Limit  int    `json:"limit,omitzero" range:"1,1000" default:"50"`
}
