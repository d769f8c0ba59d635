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

	// inPackage says that path is only a file name, to be looked for in jvmPackage.
	inPackage  bool
	jvmPackage string // such as "com.acme"
}

// confidence is how far a finding can be believed.
type confidence uint8

const (
	certain    confidence = iota
	doubtful              // A log line would look the same.
	lastResort            // It is true, but useless beside any other error, like make's "recipe failed".
)

// finding is one problem that the output reports, before its files have been looked for.
type finding struct {
	// The first of sites that is found on disk is marked, and the others are shown as related to it.
	// The notes are only ever shown as related.
	sites, notes []site
	// stack says that sites are the frames of a stack, so that those in libraries are passed over.
	stack bool

	severity            record.Severity
	confidence          confidence
	message, tool, code string

	// echo is the text after the position. If the source line is the same, the output was a search result.
	echo string
	// directories are where the output said that the tool ran, the likeliest first.
	directories []string
	// goPackage is the import path that the go command named, if any.
	goPackage string
	// follows is the first of several findings about one crash. Only the first of them that is found is reported.
	follows *finding
}

// leader returns the first finding about the same crash, which may be this one.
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
