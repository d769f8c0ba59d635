package config

import (
	"strconv"
	"strings"
	"unicode"
)

// Problem is something wrong in the settings. It never holds a setting's value.
type Problem struct {
	Source  string // a file's path, or "client settings"
	Line    int    // from 1; 0 when there is none
	Key     string // empty when the problem is the whole source's
	Message string
	Warning bool // true for an entry that is ignored although it is well formed
}

// String gives `source:line: key: message`, without the parts that are missing.
func (p Problem) String() string {
	text := p.Source
	if p.Line > 0 {
		text += ":" + strconv.Itoa(p.Line)
	}
	if p.Key != "" {
		text += ": " + p.Key
	}
	return printable(text + ": " + p.Message)
}

// printable keeps a stranger's project file from writing escapes to the user's terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

// displayName shortens and cleans a name that the user wrote, for a message.
func displayName(name string) string {
	const longest = 60
	if len(name) > longest {
		name = name[:longest] + "…"
	}
	return printable(name)
}
