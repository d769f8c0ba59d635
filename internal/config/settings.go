// Package config reads termlsp's settings from the user's file, the client and
// a project's file, and decides what each of them may change.
//
// Start at [Settings], which declares every key, and [Store.For], which merges the sources. A source is
// parsed into a document (toml.go), and that is matched against the keys (keys.go) to give a layer (layer.go).
//
// To add a key, add a field to a section of [Settings], then run
// `go test ./internal/config -update`. The field's comment becomes its
// documentation, and its tags say the rest:
//
//	key      the name, where it is not the field's with a small first letter; "-": no key
//	default  the value when nothing sets it; a list's entries are split at commas
//	min, max the range of a number
//	enum     the values of a string, split at commas, strictest first
//	check    the entry of checks (check.go) that a string, or each entry of a list, must pass
//	project  "lower": a project may set a smaller number, false, or an earlier
//	         enum value; "add": every layer adds to the list; absent: it may not
//	client   "lower": as for a project; "false": a client may not set it; absent: it may
//	private  "true": losing the value could send text where the user did not mean it
//	         to go. A bad one in [AI] stops AI requests, and one in [History] stops the history
//
// A bad value in [Policy] makes every command need a yes, and one in [Browser] every action.
//
// A slice of structs is a list of tables, to which every layer adds. The struct's
// fields take the same tags, and these:
//
//	within   a nested table in which the key is accepted too
//	argv     "true": the list is a program and its arguments, kept word for word
//	client   "false": an entry from the client is dropped if it has this key
//
// Its validate method checks what involves several fields.
package config

// Settings holds every setting, with the layers already merged.
type Settings struct {
	Buffer      Buffer
	AI          AI `key:"ai"`
	Diagnostics Diagnostics
	Fixes       Fixes
	Rerun       Rerun
	Shell       Shell
	History     History
	Run         Run
	Policy      Policy
	MCP         MCP `key:"mcp"`
	Browser     Browser
	Console     Console
}

// Buffer limits what is kept of each terminal.
type Buffer struct {
	// How many finished commands each terminal keeps in memory.
	Commands int `default:"40" min:"1" max:"10000" project:"lower"`
	// How many bytes of text each terminal keeps in memory. The oldest text is dropped first.
	MaxBytes int `default:"262144" min:"1024" max:"67108864" project:"lower"`
	// How many bytes of one command's output are kept. Longer output loses its middle.
	MaxOutputBytes int `default:"65536" min:"256" max:"8388608" project:"lower"`
}

// AI chooses the model and limits what it is sent. Take the address and the
// key of a request from [AI.Endpoint], never from these fields.
type AI struct {
	// The service that answers AI requests. Use `openai` for a compatible server too. If this is unset,
	// termlsp uses the provider whose key is in the environment.
	Provider string `enum:"anthropic,openai,ollama,claude-cli" private:"true"`
	// The id of the model, which `openai` and `ollama` require. With `anthropic` and `claude-cli` you can also
	// write `haiku` (the default), `sonnet` or `opus`.
	Model string
	// The address of the provider's API, such as `http://localhost:8080/v1`. If this is unset, the provider's
	// usual address is used.
	BaseURL string `key:"baseUrl" check:"url" private:"true"`
	// The API key. If this is unset, it comes from `ANTHROPIC_API_KEY` or `OPENAI_API_KEY`, whichever
	// belongs to the provider.
	APIKey string `key:"apiKey" check:"credential"`
	// Whether `termlsp shell` and plans ask the model about a failure by themselves. They do so only once you
	// have set `ai.provider`. If this is false, `termlsp shell` offers a key to press instead.
	AutoHelp bool `default:"true" project:"lower"`
	// How many recent commands may be sent to the model with a request.
	ContextCommands int `default:"20" min:"0" max:"1000" project:"lower"`
	// How many characters of one command's output may be sent to the model.
	MaxOutputChars int `default:"10000" min:"0" max:"1000000" project:"lower"`
	// The size of the model's context window in tokens. The prompt and the reply together must fit in it.
	// 0 means that termlsp assumes 4096 for `ollama`, and 32000 for the others.
	ContextTokens int `default:"0" min:"0" max:"10000000"`
	// The most tokens that a reply may have. 0 means 8192 for Anthropic's and OpenAI's own APIs and 2048 for other
	// servers, or a quarter of the context window if that is less. `claude-cli` ignores it.
	MaxTokens int `default:"0" min:"0" max:"1000000"`
	// How long a request to the model may take, with its retries, in milliseconds.
	TimeoutMs int `default:"120000" min:"1" max:"3600000" project:"lower"`
	// The sampling temperature. It is sent only if you set it, because some models refuse it.
	Temperature *float64 `min:"0" max:"2"`
	// The share of the likeliest tokens that the model samples from. It is sent only if you set it, because
	// some models refuse it.
	TopP *float64 `min:"0" max:"1"`
	// Commands that are never sent to a model. Each entry is a directory, such as `~/clients`, or an RE2
	// pattern to find in the command line.
	Exclude []string `check:"exclusion" project:"add" private:"true"`

	// user is what the user's file chose. It is nil when the client left that choice alone.
	user *destination
	// clientKey says that APIKey came from the client.
	clientKey bool
	// chosenIn names a hidden file of the user's that chooses a provider, which may be a local one.
	chosenIn string
	// blocker is the problem that stops requests, if there is one.
	blocker *Problem
}

// Diagnostics says which errors in a command's output reach the editor.
type Diagnostics struct {
	// Whether errors in a command's output are shown in the editor as diagnostics.
	Enabled bool `default:"true" project:"lower"`
	// The programs, such as `tsc`, whose errors are not shown. Use it where the editor already shows the same errors.
	// `go:compile` names one kind of a program's errors, and `*:compile` that kind of any program's. The kinds are
	// `compile`, `test`, `lint`, `runtime`, `conflict` and `other`.
	Ignore []string `check:"ignored" project:"add"`
	// Your own patterns for error lines that termlsp does not recognise.
	Patterns []DiagnosticPattern `project:"add"`
	// Translations from the paths that a container or another machine prints to the paths on this machine.
	PathMaps []PathMap
}

// DiagnosticPattern is a form of error line.
type DiagnosticPattern struct {
	// An RE2 pattern that matches the error line (required). It must have the named groups `file` and `line`,
	// and may have `column`, `severity`, `message` and `code`. With `\n` it spans up to 16 lines.
	Pattern string `check:"location"`
	// The severity to use when the line does not give one.
	Severity string `default:"error" enum:"error,warning,information,hint"`
}

// PathMap translates printed paths. A leading ~ in To is already expanded.
type PathMap struct {
	// A directory as it appears in the output (required).
	From string `check:"path"`
	// The same directory on this machine (required). It is absolute, starts with `~/`, or is relative to the
	// workspace folder.
	To string `check:"localPath"`
}

// Fixes controls the fixes that need no model.
type Fixes struct {
	// Whether termlsp offers the fixes that it works out without a model.
	Enabled bool `default:"true" project:"lower"`
	// Your own rules, each of which offers a command or a URL when a command matches it.
	Rules []FixRule
}

// FixRule offers a command or a URL when its matchers match. It has at least one
// matcher, and exactly one of Command and URL. [ExpandTemplate] fills its templates.
type FixRule struct {
	// An RE2 pattern to find in the command line.
	CommandLineMatcher string `check:"pattern"`
	// Whether the rule applies to commands that fail, to those that succeed, or to both.
	Exit string `default:"error" enum:"error,success,any"`
	// An RE2 pattern to find in the output.
	LineMatcher string `check:"pattern" within:"outputMatcher"`
	// The end of the output from which `offset` and `length` count lines.
	Anchor string `default:"bottom" enum:"top,bottom" within:"outputMatcher"`
	// How many lines to skip at that end before the search starts.
	Offset int `default:"0" min:"0" max:"1000000" within:"outputMatcher"`
	// How many lines to search for `lineMatcher`.
	Length int `default:"40" min:"1" max:"40" within:"outputMatcher"`
	// A template for the command to offer.
	Command string `check:"command"`
	// A template for the address to offer.
	URL string `key:"url" check:"urlTemplate"`
	// A template for the text shown with the fix.
	Description string `check:"line"`
}

// Rerun says when an editor's sidecar repeats a check by itself.
type Rerun struct {
	// Whether saving a file in the editor reruns the last build, test or linter. Only your own file can switch it on,
	// since an editor may have its settings from the project.
	OnSave bool `default:"false" project:"lower" client:"lower"`
}

// Shell controls the help at the prompt of `termlsp shell`.
type Shell struct {
	// Whether `termlsp shell` shows the best offline fix after a failure, or else counts its errors.
	Hints bool `default:"true" project:"lower"`
	// The key that puts the suggested fix on your prompt. Write `ctrl-LETTER`, `alt-CHARACTER` or `none`.
	FixKey string `default:"ctrl-g" check:"fixKey"`
	// Which lines that you type at the prompt are sent to the model as questions. `off` sends none, `prefix`
	// sends those that start with `? `, and `auto` also sends those that read as a sentence.
	NaturalLanguage string `default:"auto" enum:"off,prefix,auto" project:"lower"`
	// Your own patterns or programs that decide whether a typed line is a command or a question.
	Classifiers []Classifier
}

// Classifier has either a Pattern and a Kind, or a Program, in whose
// words a leading ~/ is already expanded.
type Classifier struct {
	// An RE2 pattern to find in the typed line.
	Pattern string `check:"pattern"`
	// How a matching line is treated. `command` runs it, and `prompt` sends it to the model.
	Kind string `enum:"command,prompt"`
	// A program and its arguments. It gets the line on standard input, and prints `command` or `prompt`.
	// If it prints anything else, it is passed over.
	Program []string `argv:"true" client:"false"`
}

// History says what is kept on disk.
type History struct {
	// Whether commands are stored in the history on disk.
	Enabled bool `default:"true" project:"lower" private:"true"`
	// Which commands are stored together with their output.
	Output string `default:"failed" enum:"none,failed,all" project:"lower" private:"true"`
	// Commands that are never stored. Each entry is a directory, such as `~/clients`, or an RE2 pattern to
	// find in the command line.
	Exclude []string `check:"exclusion" project:"add" private:"true"`
	// How many bytes the history may take on disk. The oldest commands are deleted first.
	MaxBytes int `default:"268435456" min:"1048576"`
}

// Run controls the commands that agents run.
type Run struct {
	// Whether a client of `termlsp --stdio` may run commands. `termlsp mcp` may run them without this,
	// unless your file or a project's sets it to false.
	Enabled bool `default:"false" project:"lower"`
	// After how many milliseconds an agent's command is ended, unless the agent asks for another limit.
	TimeoutMs int `default:"7200000" min:"1" max:"86400000" project:"lower"`
	// Whether an agent's command may wait for input. If this is false, a command that waits is ended.
	AllowInteractive bool `default:"true" project:"lower"`
	// How many bytes of a command's output an agent gets at once. Over MCP that is also at most about 10 KB.
	MaxOutputBytes int `default:"65536" min:"256" max:"8388608" project:"lower"`
	// How many commands agents may start in one minute.
	MaxPerMinute int `default:"1500" min:"1" max:"1000000" project:"lower"`
	// Environment variables to keep in agents' terminals. Any other whose name suggests a secret, such as
	// `GITHUB_TOKEN`, is removed there.
	PassEnv []string `client:"false"`

	// Forbidden says that the user's file or a project's sets Enabled to false, which no opt-in overrides.
	Forbidden bool `key:"-"`
}

// Policy says which of the commands that agents and suggestions supply need a person's yes.
type Policy struct {
	// The lowest risk at which you are asked to confirm a command. `low` asks about every command.
	Confirm string `default:"high" enum:"low,medium,high" project:"lower" client:"lower"`
	// Commands that run without confirmation. Each entry is the start of a command, such as `git push`.
	// A command that termlsp blocks stays blocked.
	Allow []string `client:"false"`
	// Commands that always need confirmation. Each entry is the start of a command.
	Ask []string `project:"add"`
	// Commands that are always refused. Each entry is the start of a command.
	Deny []string `project:"add"`
}

// MCP controls what `termlsp mcp` shows to agents.
type MCP struct {
	// Whether an agent may read the terminals that you yourself use in its workspace.
	UserTerminals bool `default:"true" project:"lower" client:"lower"`
	// Whether agents get a tool that drives a browser.
	Browser bool `default:"false" project:"lower" client:"false"`
}

// Browser says which browser the console drives, and what it may do there.
type Browser struct {
	// The Chromium or Chrome program to launch. If this is unset, the first one on `PATH` is used.
	Path string `check:"program" client:"false"`
	// The debugging address of a browser that is already running on this machine, such as `127.0.0.1:9222`.
	// If you set it, termlsp uses that browser and launches none.
	Address string `check:"loopback" client:"false"`
	// Whether the browser runs without a window. It always does where there is no display.
	Headless bool `default:"false"`
	// The sites whose pages may be read without asking you. Write each as `[SCHEME://]HOST[:PORT]`, where the
	// host may start with `*.`. Your list replaces the default one.
	Origins []string `default:"localhost,*.localhost,127.0.0.1,[::1]" check:"origin" client:"false"`
	// The sites on which you are asked before every action, and of which nothing is logged. Write them as
	// in `browser.origins`.
	Sensitive []string `check:"origin" project:"add"`
	// Whether termlsp may read a page.
	Read Permission `default:"allow" enum:"deny,ask,allow" project:"lower" client:"lower"`
	// Whether termlsp may open pages, click, type and scroll. Even with `allow`, it asks before it submits a form.
	Change Permission `default:"allow" enum:"deny,ask,allow" project:"lower" client:"lower"`
	// Whether termlsp may run a script in a page.
	Script Permission `default:"ask" enum:"deny,ask,allow" project:"lower" client:"lower"`
	// Whether termlsp may read a page's local and session storage.
	Storage Permission `default:"ask" enum:"deny,ask,allow" project:"lower" client:"lower"`
	// Whether termlsp may read cookies.
	Cookies Permission `default:"ask" enum:"deny,ask,allow" project:"lower" client:"lower"`
	// Whether termlsp may block a page's requests, or answer them itself.
	Intercept Permission `default:"ask" enum:"deny,ask,allow" project:"lower" client:"lower"`
	// Whether termlsp may see the tabs that it did not open, in the browser at `browser.address`.
	OtherTabs Permission `default:"ask" enum:"deny,ask,allow" project:"lower" client:"lower"`
	// How many browser actions are allowed in one minute.
	MaxPerMinute int `default:"600" min:"1" max:"1000000" project:"lower"`
}

// Console controls `termlsp console` and plans.
type Console struct {
	// How long a command or a `wait` may take in `termlsp console` or in a plan, in milliseconds.
	TimeoutMs int `default:"600000" min:"1" max:"86400000" project:"lower"`
	// The addresses to which the console's `webhook` stage may post.
	Webhooks []Webhook `client:"false"`
}

// Webhook is an address with a name.
type Webhook struct {
	// The name that you give to the `webhook` stage to choose this address (required).
	Name string `check:"line"`
	// The address to which the value is posted as JSON (required).
	URL string `key:"url" check:"url"`
}
