package suggest

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file finds the place for a line that a tool only names.

var (
	blockComment = lazy.Regexp(`(?s)/\*.*?\*/`)
	directive    = lazy.Regexp(`^\s*#\s*(\w+)\s*(\w*)`)
)

// addInclude puts a header after the first ones that are under no condition, or else at the top.
func addInclude(source *Source, header string) []record.Edit {
	if source == nil {
		return nil
	}
	code := blockComment().ReplaceAllStringFunc(strings.Join(source.Lines, "\n"), func(comment string) string {
		return strings.Repeat("\n", strings.Count(comment, "\n"))
	})
	at, depth := 0, 0
	last := make([]string, 3)
	for i, line := range strings.Split(code, "\n") {
		m := directive().FindStringSubmatch(line)
		if at > 0 && (m == nil || m[1] != "include") {
			break
		}
		switch {
		case m == nil:
			continue
		case strings.HasPrefix(m[1], "if"):
			depth++
		case m[1] == "endif",
			m[1] == "define" && last[1] == "ifndef" && last[2] == m[2] && strings.HasSuffix(source.Path, "h"):
			depth = max(0, depth-1) // A header's guard is no condition.
		case m[1] == "include" && depth == 0:
			at = i + 1
		}
		last = m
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
