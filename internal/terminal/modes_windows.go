package terminal

// inputModes cannot tell, since a pseudoconsole does not show its modes to its owner. It says raw, under which no
// typed key is kept or taken for echoed.
func (*process) inputModes() (raw, secret bool) { return true, false }
