package wire

// Methods that the server sends about builds, tests and linters.
const (
	// The newest check has begun or ended, or has reported more. A check is a command of the user's that runs a
	// compiler, a test runner or a linter.
	CheckDidChange = "check/didChange"
)

// CheckStatus says how the newest check stands.
type CheckStatus struct {
	// `running`, `passed`, `failed` or `stopped`. It is `none` once the user has cleared the check's problems.
	State string `json:"state"`
	// A few words for a status line, such as `running`, `3 failed`, `2 errors` or `passed`.
	Text        string `json:"text"`
	CommandID   string `json:"commandId"`
	CommandLine string `json:"commandLine"`
}
