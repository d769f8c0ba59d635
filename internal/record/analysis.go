package record

// Analysis is what has been worked out about a command, which may still be running.
type Analysis struct {
	Command   Command
	Fixes     []Fix
	Locations []Location
	// Addresses are those that it has announced so far, while it runs.
	Addresses []string `json:",omitempty"`
	// Verdict is all that the command is known to have checked.
	Verdict []Check
	// Environment is what is known of its shell's variables, as NAME=value, for a rerun in another. An entry
	// with no value says that there are more.
	Environment []string `json:",omitempty"`
}
