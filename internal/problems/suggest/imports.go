package suggest

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file finds the place for a line that a tool only names.

// addInclude puts a header after the first that the file has, since a later one may be under a condition.
func addInclude(source *Source, header string) []record.Edit {
	if source == nil {
		return nil
	}
	isInclude := func(line string) bool { return strings.HasPrefix(line, "#include") }
	at := slices.IndexFunc(source.Lines, isInclude) + 1
	for at > 0 && at < len(source.Lines) && isInclude(source.Lines[at]) {
		at++
	}
	return addLine(source, at, "#include "+header)
}

var (
	forgottenModule = lazy.Regexp(`(?i)did you forget to import '([\w.]+)'`)
	// pythonPreamble is what has to stay at the top of a module: comments, its docstring and imports of the future.
	pythonPreamble = lazy.Regexp(`^(?:(?:[ \t]*\n)*(?:#.*|[ru]?(?:"""(?s:.*?)"""|'''(?s:.*?)'''|".*"|'.*').*|` +
		`from __future__ import (?:\((?s:.*?)\))?.*)\n)*\n*`)
)

// missingImport reads Python's "Did you forget to import 'os'?".
func missingImport(report Report) []record.Edit {
	if !strings.Contains(report.Message, "forget to import") {
		return nil
	}
	module := forgottenModule().FindStringSubmatch(report.Message)
	source := report.Open("")
	if module == nil || source == nil {
		return nil
	}
	preamble := pythonPreamble().FindString(strings.Join(source.Lines, "\n"))
	return addLine(source, strings.Count(preamble, "\n"), "import "+module[1])
}

// addLine inserts a line at an index, unless the file has it already.
func addLine(source *Source, index int, line string) []record.Edit {
	if slices.Contains(source.Lines, line) {
		return nil
	}
	return editOf(line, source.ReplaceLines(index+1, 0, []string{line})...)
}
