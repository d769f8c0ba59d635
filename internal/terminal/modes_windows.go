package terminal

// inputModes knows nothing, since a pseudoconsole does not show its modes to its owner.
func (*process) inputModes() (raw, secret bool) { return true, false }
