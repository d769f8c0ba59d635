package config

import (
	"errors"
	"slices"
	"strings"
)

// An entry of diagnostics.ignore is TOOL, or TOOL:KIND. In the second form the tool may be anyTool.
const anyTool = "*"

var problemKinds = []string{"compile", "test", "lint", "runtime", "conflict", "other"}

func checkIgnored(entry, _ string) (string, error) {
	tool, kind, hasKind := strings.Cut(entry, ":")
	if !hasKind {
		return entry, nil
	}
	tool = strings.TrimSpace(tool)
	kind = strings.ToLower(strings.TrimSpace(kind))
	if tool == "" || !slices.Contains(problemKinds, kind) {
		return "", errors.New("must be a tool, or a tool and a kind such as go:compile; the kinds are " +
			strings.Join(problemKinds, ", "))
	}
	return tool + ":" + kind, nil
}

// IgnoresTool reports whether all of a tool's problems are left out.
func (d Diagnostics) IgnoresTool(tool string) bool {
	return slices.ContainsFunc(d.Ignore, func(entry string) bool { return strings.EqualFold(entry, tool) })
}

// IgnoresKind reports whether a tool's problems of one kind are left out. A tool such as "go test" also counts as its
// program.
func (d Diagnostics) IgnoresKind(tool, kind string) bool {
	program, _, _ := strings.Cut(tool, " ")
	return slices.ContainsFunc([]string{tool, tool + ":" + kind, program + ":" + kind, anyTool + ":" + kind}, d.IgnoresTool)
}
