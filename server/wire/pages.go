package wire

// Methods that the server sends about web pages.
const (
	// The local addresses that running commands have printed, or the ones that are
	// [watched](browser.md#from-the-editor), have changed.
	PageDidChange = "page/didChange"
)

// PagesParams list them all.
type PagesParams struct {
	// The newest is last.
	Pages []Page `json:"pages"`
}

// Page is an address that `termlsp.watchPage` can open.
type Page struct {
	URL string `json:"url"`
	// Of the command that has printed it, while that runs.
	CommandLine string `json:"commandLine,omitzero"`
	TerminalID  string `json:"terminalId,omitzero"`
	// Whether a tab shows it, whose errors become diagnostics.
	Watched bool `json:"watched"`
}
