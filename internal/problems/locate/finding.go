package locate

import (
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// site is a position as the output spells it.
type site struct {
	path              string
	line              int
	column, endColumn int // from 1, in unit; zero when not given
	unit              unit
	quote             quote
	label             string // what to say when it is shown as related

	inPackage  bool   // path is only a file name, to be looked for in jvmPackage
	jvmPackage string // such as "com.acme"
}

// standing is how far a finding can be believed.
type standing uint8

const (
	certain    standing = iota
	doubtful            // a log line would look the same
	lastResort          // true, but useless beside any other error
)

// finding is one complaint, before its files have been looked for.
type finding struct {
	sites []site // the first that resolves is marked, and the others are related
	notes []site // only ever related
	stack bool   // sites in libraries are passed over

	severity            record.Severity
	standing            standing
	message, tool, code string

	echo        string   // if the source line is this text, the output was a search result
	directories []string // where the output said that the tool ran, likeliest first
	goPackage   string
	follows     *finding // reported only if that one, and those between, do not resolve
}

func (f *finding) leader() *finding {
	if f.follows != nil {
		return f.follows
	}
	return f
}

// severityOf is zero for a word that names no severity.
func severityOf(word string) record.Severity {
	switch strings.ToLower(word) {
	case "error", "fatal", "fatal error", "runtime error", "syntax error", "parse error", "e", "f", "✖", "×":
		return record.Error
	case "warning", "warn", "deprecated", "w", "⚠", "‼":
		return record.Warning
	case "note", "info", "information", "notice", "remark", "i", "n", "c", "r":
		return record.Information
	case "hint", "help", "style":
		return record.Hint
	}
	return 0
}
