package problems

import (
	"io"
	"os"
	"strings"
	"unicode/utf8"
)

const maxFileBytes = 16 << 20

// stamp tells versions of a file apart. That of a missing file is zero.
type stamp struct{ modified, size int64 }

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{info.ModTime().UnixNano(), info.Size()}
}

func readLines(path string) []string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	opened, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer opened.Close()
	text, _ := io.ReadAll(io.LimitReader(opened, maxFileBytes)) // lines that were not read count as changed
	lines := splitLines(strings.TrimPrefix(string(text), "\ufeff"))
	for i, line := range lines {
		lines[i] = decoded(line)
	}
	return lines
}

// decoded reads a line that is not UTF-8 as Latin-1, as editors do, so that it equals their copy.
func decoded(line string) string {
	if utf8.ValidString(line) {
		return line
	}
	runes := make([]rune, len(line))
	for i := range runes {
		runes[i] = rune(line[i])
	}
	return string(runes)
}

func splitLines(text string) []string {
	return strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
}
