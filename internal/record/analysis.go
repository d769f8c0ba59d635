package record

// Analysis is what has been worked out about a command, which may still be running.
type Analysis struct {
	Command   Command
	Fixes     []Fix
	Locations []Location
	// Build counts how often the command has started afresh, as a watcher does.
	Build int
}
