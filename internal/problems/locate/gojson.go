package locate

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"strings"
)

// This file turns the events of `go test -json` back into the text that they hold.

const goTestAction = `"Action":"`

func isGoTestEvent(line []byte) bool {
	startsAsOne := hasPrefix(line, `{"Time":"`) || hasPrefix(line, `{"ImportPath":"`)
	return startsAsOne && bytes.Contains(line, []byte(goTestAction))
}

// goTestOutput returns an event's text, which may be empty. Its label keeps the packages apart, which print at once.
func goTestOutput(line []byte) []byte {
	var event struct{ Package, ImportPath, Output string }
	if err := json.Unmarshal(line, &event); err != nil {
		return line
	}
	text := strings.ReplaceAll(strings.TrimSuffix(event.Output, "\n"), "\n", " ")
	stream := crc32.ChecksumIEEE([]byte(event.Package + event.ImportPath))
	return fmt.Appendf(nil, "go-%d | %s", stream, text)
}

func goTestOutputs(text string) string {
	lines := bytes.Split([]byte(text), newline)
	for i, line := range lines {
		if isGoTestEvent(line) {
			lines[i] = goTestOutput(line)
		}
	}
	return string(bytes.Join(lines, newline))
}
