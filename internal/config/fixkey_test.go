package config

import "testing"

func TestFixKey(t *testing.T) {
	const malformed = "must be ctrl-LETTER, alt-CHARACTER or none"
	for text, want := range map[string]struct{ bytes, name, problem string }{
		"Ctrl + T": {"\x14", "Ctrl-T", ""},
		"alt-é":    {"\x1bé", "Alt-É", ""},
		"alt--":    {"\x1b-", "Alt--", ""},
		"None":     {"", "", ""},
		"g":        {"\a", "Ctrl-G", malformed},
		"ctrl-1":   {"\a", "Ctrl-G", malformed},
		"ctrl-m":   {"\a", "Ctrl-G", "cannot be that key, which terminals send for Enter"},
	} {
		f := newFixture(t, "shell.fixKey = '"+text+"'")
		shell := f.For("").Shell
		equal(t, text, []string{shell.FixKeyBytes(), shell.FixKeyName()}, []string{want.bytes, want.name})
		if want.problem == "" {
			f.wantProblems()
		} else {
			f.wantProblems("config.toml:1: shell.fixKey: " + want.problem)
		}
	}
}
