// Package config reads termlsp's settings from the user's file, the client and
// a project's file, and decides what each of them may change.
//
// To add a key, add a field to a section of [Settings], then run
// `go test ./internal/config -update`. The field's comment becomes its
// documentation, and its tags say the rest:
//
//	key      the name, where it is not the field's with a small first letter; "-": no key
//	default  the value when nothing sets it; a list's entries are split at commas
//	min, max the range of a number
//	enum     the values of a string, split at commas, strictest first
//	check    the rule in checks that a string, or each entry of a list, must pass
//	project  "lower": a project may set a smaller number, false, or an earlier
//	         enum value; "add": every layer adds to the list; absent: it may not
//	client   "lower": as for a project; "false": a client may not set it; absent: it may
//	private  "true": losing the value could send text where the user did not
//	         mean it to go, so a bad one stops AI requests, or in [History] the history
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
	// How many finished commands a terminal keeps.
	Commands int `default:"40" min:"1" max:"10000" project:"lower"`
	// How many bytes of text a terminal keeps. The oldest go first.
	MaxBytes int `default:"262144" min:"1024" max:"67108864" project:"lower"`
	// How many bytes of output a command keeps, from its head and its tail.
	MaxOutputBytes int `default:"65536" min:"256" max:"8388608" project:"lower"`
}

// AI chooses the model and limits what it is sent. Take the address and the
// key of a request from [AI.Endpoint], never from these fields.
type AI struct {
	// Who answers; `openai` also covers compatible servers. Unset: the provider whose key is in
	// the environment.
	Provider string `enum:"anthropic,openai,ollama,claude-cli" private:"true"`
	// The model's id. Anthropic's also go by `haiku`, `sonnet` and `opus`.
	Model string
	// The address of the provider's API, such as `http://localhost:8080/v1`. Unset: the
	// provider's own.
	BaseURL string `key:"baseUrl" check:"url" private:"true"`
	// The key. Unset: `ANTHROPIC_API_KEY` or `OPENAI_API_KEY`, by provider.
	APIKey string `key:"apiKey" check:"credential"`
	// Whether `termlsp shell` explains a failure unasked, once `ai.provider` is set. False: it
	// offers a key instead.
	AutoHelp bool `default:"true" project:"lower"`
	// How many recent commands a prompt may hold.
	ContextCommands int `default:"20" min:"0" max:"1000" project:"lower"`
	// How many characters of one command's output a prompt may hold.
	MaxOutputChars int `default:"10000" min:"0" max:"1000000" project:"lower"`
	// The model's window in tokens, which prompt and reply together must fit. 0: 4096 for
	// `ollama`, 32000 for the others.
	ContextTokens int `default:"0" min:"0" max:"10000000"`
	// The longest reply, in tokens. 0: by provider.
	MaxTokens int `default:"0" min:"0" max:"1000000"`
	// How long a request may take, in milliseconds.
	TimeoutMs int `default:"120000" min:"1" max:"3600000" project:"lower"`
	// The sampling temperature. Sent only when set: some models refuse it.
	Temperature *float64 `min:"0" max:"2"`
	// The share of likely tokens to sample from. Sent only when set: some models refuse it.
	TopP *float64 `min:"0" max:"1"`
	// Directories, and RE2 patterns on the command line, whose commands never go to a model.
	Exclude []string `check:"exclusion" project:"add" private:"true"`

	// user is what the user's file chose. It is nil when the client left that choice alone.
	user *connection
	// clientKey says that APIKey came from the client.
	clientKey bool
	// chosenIn names a hidden file of the user's that chooses a provider, which may be a local one.
	chosenIn string
	// blocker is the problem that stops requests, if there is one.
	blocker *Problem
}

// Diagnostics says which errors in a command's output reach the editor.
type Diagnostics struct {
	// Whether errors in the output are published as diagnostics.
	Enabled bool `default:"true" project:"lower"`
	// Programs whose errors the editor already shows, by name.
	Ignore []string `project:"add"`
	// More forms of error line to look for.
	Patterns []DiagnosticPattern `project:"add"`
	// Where the paths of a container or another machine are on this one.
	PathMaps []PathMap
}

// DiagnosticPattern is a form of error line.
type DiagnosticPattern struct {
	// An RE2 pattern with the named groups `file` and `line`, and any of `column`, `severity`,
	// `message` and `code`. Required.
	Pattern string `check:"location"`
	// The severity, where the line gives none.
	Severity string `default:"error" enum:"error,warning,information,hint"`
}

// PathMap translates printed paths. A leading ~ in To is already expanded.
type PathMap struct {
	// A directory as the output names it. Required.
	From string `check:"path"`
	// The same directory here: absolute, starting with `~/`, or relative to the workspace folder.
	// Required.
	To string `check:"localPath"`
}

// Fixes controls the fixes that need no model.
type Fixes struct {
	// Whether offline fixes are offered.
	Enabled bool `default:"true" project:"lower"`
	// Fixes of your own.
	Rules []FixRule
}

// FixRule offers a command or a URL when its matchers match. It has at least one
// matcher, and exactly one of Command and URL. [ExpandTemplate] fills its templates.
type FixRule struct {
	// An RE2 pattern to find in the command line.
	CommandLineMatcher string `check:"pattern"`
	// How the command must have ended.
	Exit string `default:"error" enum:"error,success,any"`
	// An RE2 pattern to find in the output.
	LineMatcher string `check:"pattern" within:"outputMatcher"`
	// The end of the output from which lines are counted.
	Anchor string `default:"bottom" enum:"top,bottom" within:"outputMatcher"`
	// How many lines to skip at that end.
	Offset int `default:"0" min:"0" max:"1000000" within:"outputMatcher"`
	// How many lines to search.
	Length int `default:"40" min:"1" max:"40" within:"outputMatcher"`
	// A template for the command to offer.
	Command string `check:"command"`
	// A template for the address to offer.
	URL string `key:"url" check:"urlTemplate"`
	// A template for the text shown with the fix.
	Description string `check:"line"`
}

// Shell controls the help at the prompt of `termlsp shell`.
type Shell struct {
	// Whether `termlsp shell` shows the best offline fix after a failure.
	Hints bool `default:"true" project:"lower"`
	// The key that puts that fix on the prompt: `ctrl-LETTER`, `alt-CHARACTER` or `none`.
	FixKey string `default:"ctrl-g" check:"fixKey"`
	// Which lines typed at the prompt go to the model: none, those that start with `? `, or also
	// those that read as a sentence.
	NaturalLanguage string `default:"auto" enum:"off,prefix,auto" project:"lower"`
	// Your own ways to tell a command from a question.
	Classifiers []Classifier
}

// Classifier has either a Pattern and a Kind, or a Program, in whose
// words a leading ~/ is already expanded.
type Classifier struct {
	// An RE2 pattern to find in the typed line.
	Pattern string `check:"pattern"`
	// What a line that matches is.
	Kind string `enum:"command,prompt"`
	// A program and its arguments. It gets the line on stdin, and prints `command` or `prompt`;
	// anything else means no opinion.
	Program []string `argv:"true" client:"false"`
}

// History says what is kept on disk.
type History struct {
	// Whether commands are stored.
	Enabled bool `default:"true" project:"lower" private:"true"`
	// The commands whose output is stored too.
	Output string `default:"failed" enum:"none,failed,all" project:"lower" private:"true"`
	// Directories, and RE2 patterns on the command line, whose commands are never stored.
	Exclude []string `check:"exclusion" project:"add" private:"true"`
	// How many bytes the history may take. The oldest commands go first.
	MaxBytes int `default:"268435456" min:"1048576"`
}

// Run controls the commands that agents run.
type Run struct {
	// Whether a client of `termlsp --stdio` may run commands. Starting `termlsp mcp` is its own opt-in,
	// unless a file sets this to false.
	Enabled bool `default:"false" project:"lower"`
	// How long a command may take, in milliseconds, unless its request says otherwise.
	TimeoutMs int `default:"30000" min:"1" max:"86400000" project:"lower"`
	// Whether a command may wait for input. False: it is ended.
	AllowInteractive bool `default:"true" project:"lower"`
	// How many bytes of a command's output an agent gets, from its head and its tail.
	MaxOutputBytes int `default:"65536" min:"256" max:"8388608" project:"lower"`
	// How many commands may start in a minute.
	MaxPerMinute int `default:"1500" min:"1" max:"1000000" project:"lower"`
	// Variables with a secret's name that agents' terminals get all the same.
	PassEnv []string `client:"false"`

	// Forbidden says that the user's file or a project's sets Enabled to false, which no opt-in overrides.
	Forbidden bool `key:"-"`
}

// Policy says which of the commands that agents and suggestions supply need a person's yes.
type Policy struct {
	// The least risk that needs a yes.
	Confirm string `default:"high" enum:"low,medium,high" project:"lower" client:"lower"`
	// Beginnings of commands, such as `git push`, that need no yes. Nothing blocked is allowed.
	Allow []string `client:"false"`
	// Beginnings of commands that always need a yes.
	Ask []string `project:"add"`
	// Beginnings of commands that never run.
	Deny []string `project:"add"`
}

// MCP controls what `termlsp mcp` shows to agents.
type MCP struct {
	// Whether agents may read your own terminals in their workspace.
	UserTerminals bool `default:"true" project:"lower" client:"lower"`
	// Whether agents get a tool that drives a browser.
	Browser bool `default:"false" project:"lower" client:"false"`
}

// Browser says which browser the console drives, and what it may do there.
type Browser struct {
	// The Chromium or Chrome to launch. Unset: the first on PATH.
	Path string `check:"program" client:"false"`
	// The debugging address of a running browser on this machine, such as `127.0.0.1:9222`, to use
	// instead.
	Address string `check:"loopback" client:"false"`
	// Whether the browser is hidden. Without a display it always is.
	Headless bool `default:"false"`
	// The origins whose pages are read without asking: `[SCHEME://]HOST[:PORT]`, where the host may
	// start with `*.`.
	Origins []string `default:"localhost,*.localhost,127.0.0.1,[::1]" check:"origin" client:"false"`
	// Origins at which every action asks, and of which nothing is logged.
	Sensitive []string `check:"origin" project:"add"`
	// Reading a page.
	Read Permission `default:"allow" enum:"deny,ask,allow" project:"lower" client:"lower"`
	// Opening, clicking, typing and scrolling. Submitting a form always asks.
	Change Permission `default:"allow" enum:"deny,ask,allow" project:"lower" client:"lower"`
	// Running a script in a page.
	Script Permission `default:"ask" enum:"deny,ask,allow" project:"lower" client:"lower"`
	// Reading local and session storage.
	Storage Permission `default:"ask" enum:"deny,ask,allow" project:"lower" client:"lower"`
	// Reading cookies.
	Cookies Permission `default:"ask" enum:"deny,ask,allow" project:"lower" client:"lower"`
	// Blocking and stubbing requests.
	Intercept Permission `default:"ask" enum:"deny,ask,allow" project:"lower" client:"lower"`
	// Seeing the tabs that termlsp did not open, in the browser at `browser.address`.
	OtherTabs Permission `default:"ask" enum:"deny,ask,allow" project:"lower" client:"lower"`
	// How many actions there may be in a minute.
	MaxPerMinute int `default:"600" min:"1" max:"1000000" project:"lower"`
}

// Console controls `termlsp console` and plans.
type Console struct {
	// How long a command of the console or of a plan, or a `wait`, may take, in milliseconds.
	TimeoutMs int `default:"600000" min:"1" max:"86400000" project:"lower"`
	// The addresses to which the `webhook` stage may post.
	Webhooks []Webhook `client:"false"`
}

// Webhook is an address with a name.
type Webhook struct {
	// What the stage calls it. Required.
	Name string `check:"line"`
	// Where the value goes, as JSON. Required.
	URL string `key:"url" check:"url"`
}
