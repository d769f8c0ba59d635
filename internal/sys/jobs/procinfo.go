package jobs

import (
	"bytes"
	"encoding/binary"
)

// procInfo is macOS's proc_pidinfo, which fills a buffer with one of the structures of sys/proc_info.h. It fails for
// another user's process, but unlike kern.procargs2 it hides nothing of Apple's own programs. This file is built
// everywhere, so that it can be tested anywhere.
type procInfo func(pid, flavor int, buffer []byte) (ok bool)

// isRunning asks for the count of running threads, since the process table says "running" of all that sleep too.
func (ask procInfo) isRunning(pid int) bool {
	const taskInfo, size, runningThreadsAt = 4, 96, 88
	buffer := make([]byte, size)
	return ask(pid, taskInfo, buffer) && binary.NativeEndian.Uint32(buffer[runningThreadsAt:]) > 0
}

// directory returns a process's working directory, or "".
func (ask procInfo) directory(pid int) string {
	const vnodePathInfo, size, pathAt, maxPath = 9, 2352, 152, 1024
	buffer := make([]byte, size)
	if !ask(pid, vnodePathInfo, buffer) {
		return ""
	}
	path, _, _ := bytes.Cut(buffer[pathAt:pathAt+maxPath], []byte{0})
	return string(path)
}
