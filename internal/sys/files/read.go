package files

import (
	"io"
	"os"
	"strings"
)

// Head returns at most limit bytes from the start of a regular file. Any other file gives "", since
// opening a FIFO or a device could block.
func Head(path string, limit int64) string {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	var text strings.Builder
	_, _ = io.Copy(&text, io.LimitReader(file, limit)) // What was read is still of use.
	return text.String()
}

// maxTextBytes is more than a source file or a manifest holds, and less than is slow to read.
const maxTextBytes = 1 << 20

// Text returns the first mebibyte of a text file, without a byte order mark.
func Text(path string) string { return strings.TrimPrefix(Head(path, maxTextBytes), "\ufeff") }
