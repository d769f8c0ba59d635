package footprint

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// releaseProgram unmaps the program's read-only pages. Those still in use come back from the page cache.
func releaseProgram() {
	program, _ := os.Executable() // If this or the next call fails, nothing is released.
	smaps, _ := os.ReadFile("/proc/self/smaps")
	for _, span := range cleanMappings(string(smaps), program) {
		// A failure only leaves the pages mapped.
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, span[0], span[1]-span[0], unix.MADV_DONTNEED)
	}
}

// cleanMappings returns the start and end of each read-only mapping of a file that nothing has written to.
// Releasing one that a loader or a debugger has changed would lose the change. smaps is /proc/self/smaps.
func cleanMappings(smaps, file string) (spans [][2]uintptr) {
	var span [2]uintptr
	candidate := false
	for line := range strings.Lines(smaps) {
		fields := strings.Fields(line)
		switch {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"): // This is the first line of a mapping.
			_, err := fmt.Sscanf(fields[0], "%x-%x", &span[0], &span[1])
			isReadOnly := strings.HasPrefix(fields[1], "r-")
			isOfFile := file != "" && strings.HasSuffix(line, " "+file+"\n")
			candidate = err == nil && isReadOnly && isOfFile
		case fields[0] == "Anonymous:":
			candidate = candidate && fields[1] == "0"
		case fields[0] == "Swap:" && candidate && fields[1] == "0":
			spans = append(spans, span)
		}
	}
	return spans
}
