package wire

import "encoding/json"

// Methods that the client sends to provide fixes of its own.
const (
	// Adds a provider, in place of any with its id. It is asked about each command that it matches.
	QuickFixRegister = "quickFix/register"
	// Removes a provider.
	QuickFixUnregister = "quickFix/unregister"
)

// Methods that the server sends about fixes.
const (
	// A command has offline fixes. It comes again, with the whole list, when a provider adds to them.
	QuickFixDidFind = "quickFix/didFind"
	// Asks a provider for its fixes. `quickFix/provide` waits 300 ms for the answer; after 10 s it is cancelled.
	QuickFixResolve = "quickFix/resolve"
)

// FoundParams list a command's fixes, best first.
type FoundParams struct {
	CommandID  string `json:"commandId"`
	TerminalID string `json:"terminalId"`
	Fixes      []Fix  `json:"fixes"`
}

// RegisterParams describe a provider.
type RegisterParams struct {
	ID string `json:"id" need:"true"`
	// A pattern to find in the command line.
	CommandLineMatcher string `json:"commandLineMatcher"`
	// `error` (the default), `success` or `any`.
	Exit          string         `json:"exit,omitzero"`
	OutputMatcher *OutputMatcher `json:"outputMatcher,omitzero"`
}

// OutputMatcher searches some lines of the output: each alone, and then all joined.
type OutputMatcher struct {
	LineMatcher string `json:"lineMatcher" need:"true"`
	// The end from which lines are counted: `top`, or `bottom` (the default).
	Anchor string `json:"anchor,omitzero"`
	// How many lines to skip at that end.
	Offset int `json:"offset,omitzero"`
	// How many lines to search: at most 40, which is the default.
	Length int `json:"length,omitzero"`
}

// ProviderParams name a provider.
type ProviderParams struct {
	ID string `json:"id" need:"true"`
}

// ResolveParams tell a provider what matched.
type ResolveParams struct {
	// The provider's.
	ID          string `json:"id"`
	CommandID   string `json:"commandId"`
	CommandLine string `json:"commandLine"`
	// The whole match, and then its groups.
	CommandLineMatch []string     `json:"commandLineMatch"`
	OutputMatch      *OutputMatch `json:"outputMatch,omitzero"`
}

// OutputMatch is what an output matcher found.
type OutputMatch struct {
	// The whole match, and then its groups.
	RegexMatch []string `json:"regexMatch"`
	// The lines that were searched.
	OutputLines []string `json:"outputLines"`
}

// Resolved is a provider's answer.
type Resolved struct {
	// The first 20 count.
	Fixes []ProvidedFix `json:"fixes"`
}

// ProvidedFix has one of terminalCommand, uri and command, which decides its kind.
type ProvidedFix struct {
	Title       string `json:"title,omitzero"`
	Description string `json:"description,omitzero"`
	// `high`, `medium` (the default) or `low`.
	Relevance       string `json:"relevance,omitzero"`
	TerminalCommand string `json:"terminalCommand,omitzero"`
	// false keeps it from running unseen; true does not overrule the server.
	ShouldExecute *bool  `json:"shouldExecute,omitzero"`
	URI           string `json:"uri,omitzero"`
	// An LSP Command.
	Command json.RawMessage `json:"command,omitzero"`
}
