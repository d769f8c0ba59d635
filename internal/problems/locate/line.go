package locate

import (
	"slices"
	"strings"
)

// This file lets other packages ask about one line of output, without a look at the disk.

// CutLabel splits a line after the label that a runner puts before each line of its tool, such as "[INFO] ".
func CutLabel(line string) (label, rest string) {
	width := decorationWidth([]byte(line))
	return line[:width], line[width:]
}

// Frame returns the place in a frame of a stack that comes innermost first. The text has no indentation.
func Frame(text string) (path string, line int, isFrame bool) {
	s, tool := parseFrame(text)
	return s.path, s.line, tool != ""
}

// IsLibraryPath reports whether a path, by its spelling alone, leads to other people's code.
func IsLibraryPath(path string) bool {
	path = strings.ReplaceAll(path, `\`, "/")
	return installed.matches(path) || slices.ContainsFunc(strings.Split(path, "/"), isLibraryDir)
}
