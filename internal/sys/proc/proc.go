// Package proc tells how another process was started, and when it ends.
package proc

import (
	"encoding/binary"
	"strings"
)

// Origin is how a process was started. What the system does not tell is left empty: the environment of another
// user's process or of one of Apple's own programs, and everything on Windows.
type Origin struct {
	Parent  int
	Program string
	Args    []string // starts with the name that it was given
	Env     []string
}

// Getenv returns the value that a variable had at the start.
func (o Origin) Getenv(name string) string {
	for _, entry := range o.Env {
		if value, found := strings.CutPrefix(entry, name+"="); found {
			return value
		}
	}
	return ""
}

// splitTerminated splits texts that each end with a NUL.
func splitTerminated(raw []byte) []string {
	if len(raw) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(raw), "\x00"), "\x00")
}

// parseProcArgs reads macOS's kern.procargs2. That has the count of the arguments, the program's path, padding, the
// arguments and the environment. After the next padding come texts that are the system's own.
func parseProcArgs(raw []byte) (origin Origin) {
	const countBytes = 4
	if len(raw) < countBytes {
		return origin
	}
	program, rest, _ := strings.Cut(string(raw[countBytes:]), "\x00")
	texts := splitTerminated([]byte(strings.TrimLeft(rest, "\x00")))
	count := min(int(binary.NativeEndian.Uint32(raw)), len(texts))
	origin.Program = program
	origin.Args = texts[:count]
	for _, entry := range texts[count:] {
		if entry == "" {
			break
		}
		origin.Env = append(origin.Env, entry)
	}
	return origin
}
