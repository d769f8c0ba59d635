package config

import "cmp"

// Window is the model's window in tokens, whether or not a provider is ready.
func (a AI) Window() int { return cmp.Or(a.ContextTokens, defaultWindow(a.Provider)) }
