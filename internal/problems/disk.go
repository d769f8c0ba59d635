package problems

import (
	"io"
	"os"
	"strings"
	"unicode/utf8"
)

// maxFileBytes bounds the memory for one file. It is more than package locate reads, so no mark lies beyond it.
const maxFileBytes = 16 << 20

// byteOrderMark may start a file on disk. Editors do not count it as part of the first line.
const byteOrderMark = "\ufeff"

// stamp tells versions of a file apart. That of a missing file is zero.
type stamp struct{ modified, size int64 }

// isEmptyFile is true for a moment while an editor saves a file in place.
func (s stamp) isEmptyFile() bool { return s.modified != 0 && s.size == 0 }

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{modified: info.ModTime().UnixNano(), size: info.Size()}
}

// readLines returns nil for anything but a regular file that can be read.
func readLines(path string) []string {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	opened, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer opened.Close()
	text, _ := io.ReadAll(io.LimitReader(opened, maxFileBytes)) // Lines that were not read count as changed.
	lines := splitLines(strings.TrimPrefix(string(text), byteOrderMark))
	for i, line := range lines {
		lines[i] = toUTF8(line)
	}
	return lines
}

// toUTF8 reads a line that is not UTF-8 as Latin-1, as editors do, so that it equals their copy.
func toUTF8(line string) string {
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
