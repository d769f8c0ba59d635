package footprint

import (
	"fmt"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// releaseProgram unmaps the program's read-only pages. Those still in use come back from the page cache.
func releaseProgram() {
	program, _ := os.Executable() // without either, nothing matches
	smaps, _ := os.ReadFile("/proc/self/smaps")
	for _, span := range untouched(string(smaps), program) {
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, span[0], span[1]-span[0], unix.MADV_DONTNEED) // it is only advice
	}
}

// untouched lists the read-only mappings of a file that are still as the file has them. One that a
// loader or a debugger has written to would lose that.
func untouched(smaps, file string) (spans [][2]uintptr) {
	var span [2]uintptr
	candidate := false
	for line := range strings.Lines(smaps) {
		fields := strings.Fields(line)
		switch {
		case len(fields) < 2:
		case !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &span[0], &span[1])
			candidate = err == nil && file != "" && strings.HasPrefix(fields[1], "r-") && strings.HasSuffix(line, " "+file+"\n")
		case fields[0] == "Anonymous:":
			candidate = candidate && fields[1] == "0"
		case fields[0] == "Swap:" && candidate && fields[1] == "0":
			spans = append(spans, span)
		}
	}
	return spans
}
