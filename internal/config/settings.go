// Package config reads termlsp's settings from the user's file, the client and
// a project's file, and decides what each of them may change.
//
// To add a key, add a field to a section of [Settings], then run
// `go test ./internal/config -update`. The field's comment becomes its
// documentation, and its tags say the rest:
//
//	key      the name, where it is not the field's with a small first letter
//	default  the value when nothing sets it; a list's entries are split at commas
//	min, max the range of a number
//	enum     the values of a string, split at commas, strictest first
//	check    the rule in checks that a string, or each entry of a list, must pass
//	project  "lower": a project may set a smaller number, false, or an earlier
//	         enum value; "add": every layer adds to the list; absent: it may not
//	private  "true": losing the value could send text where the user did not
//	         mean it to go, so a bad one stops AI requests
package config

// Settings holds every setting, with the layers already merged.
type Settings struct {
	Buffer Buffer
	AI     AI `key:"ai"`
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
	// blocker is the problem that stops requests, if there is one.
	blocker *Problem
}
