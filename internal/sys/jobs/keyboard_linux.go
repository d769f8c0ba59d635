package jobs

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// These are the numbers of select and poll. Newer architectures have only pselect6 and ppoll, so
// package unix does not name them everywhere.
const (
	selectOnAMD64 = 23
	pollOnAMD64   = 7
)

// maxDescriptors bounds how much of a process's memory is read. It is the most that select takes.
const maxDescriptors = 1024

// inputWaitOf looks at the system call that each thread of a process is blocked in.
func inputWaitOf(pid int, terminal string) (wait inputWait) {
	dir := procDir(pid)
	isTerminal := func(fd int) bool {
		file, _ := os.Readlink(dir + "/fd/" + strconv.Itoa(fd))
		return file == terminal || file == "/dev/tty"
	}
	threads, _ := filepath.Glob(dir + "/task/*/syscall") // Only a malformed pattern fails.
	for _, thread := range threads {
		// The file holds the call's number and then its arguments, or just "running".
		call := strings.Fields(readProc(thread))
		if len(call) > 0 {
			wait.known = true
		}
		if len(call) < 3 {
			continue
		}
		code := parseNumber(call[0])
		first := parseNumber(call[1])
		second := parseNumber(call[2])
		amd64 := runtime.GOARCH == "amd64"
		var watched []int
		switch {
		case code == unix.SYS_READ || code == unix.SYS_READV:
			wait.reading = wait.reading || isTerminal(first)
		case code == unix.SYS_PSELECT6 || amd64 && code == selectOnAMD64:
			watched = selectFDs(dir, second, first)
		case code == unix.SYS_PPOLL || amd64 && code == pollOnAMD64:
			watched = pollFDs(dir, first, second)
		case first < maxDescriptors: // Every form of epoll_wait has its descriptor first.
			watched = epollFDs(dir, first)
		}
		wait.watching = wait.watching || slices.ContainsFunc(watched, isTerminal)
	}
	return wait
}

func readMemory(dir string, address, length int) []byte {
	file, err := os.Open(dir + "/mem")
	if err != nil {
		return nil
	}
	defer file.Close()
	data := make([]byte, max(length, 0))
	n, _ := file.ReadAt(data, int64(address)) // The call may have returned meanwhile.
	return data[:n]
}

// selectFDs decodes select's set of descriptors to read, which is a bit mask at an address.
func selectFDs(dir string, set, count int) (fds []int) {
	bits := readMemory(dir, set, (min(count, maxDescriptors)+7)/8)
	for fd := range len(bits) * 8 {
		if bits[fd/8]>>(fd%8)&1 != 0 {
			fds = append(fds, fd)
		}
	}
	return fds
}

// pollFDs decodes poll's array of struct pollfd, and returns the descriptors that are to be read.
func pollFDs(dir string, array, count int) (fds []int) {
	const size, eventsOffset = 8, 4
	for entry := range slices.Chunk(readMemory(dir, array, min(count, maxDescriptors)*size), size) {
		if len(entry) == size && binary.NativeEndian.Uint16(entry[eventsOffset:])&unix.POLLIN != 0 {
			fds = append(fds, int(binary.NativeEndian.Uint32(entry)))
		}
	}
	return fds
}

// epollFDs lists the descriptors that an epoll instance waits to read. Its fdinfo has a line such as
// "tfd: 0 events: 19 …" for each, with the events in hexadecimal.
func epollFDs(dir string, epoll int) (fds []int) {
	for line := range strings.Lines(readProc(dir + "/fdinfo/" + strconv.Itoa(epoll))) {
		fields := strings.Fields(line)
		if len(fields) > 3 && fields[0] == "tfd:" && parseNumber("0x"+fields[3])&unix.EPOLLIN != 0 {
			fds = append(fds, parseNumber(fields[1]))
		}
	}
	return fds
}

// listens reports whether a process has a TCP port open for callers.
func listens(pid int) bool {
	const (
		stateColumn = 3
		inodeColumn = 9
		listening   = "0A"
	)
	dir := procDir(pid)
	open := map[string]bool{}
	fds, _ := filepath.Glob(dir + "/fd/*") // Only a malformed pattern fails.
	for _, fd := range fds {
		if file, _ := os.Readlink(fd); strings.HasPrefix(file, "socket:") {
			open[file] = true
		}
	}
	if len(open) == 0 {
		return false
	}
	for line := range strings.Lines(readProc(dir+"/net/tcp") + readProc(dir+"/net/tcp6")) {
		fields := strings.Fields(line)
		if len(fields) > inodeColumn && fields[stateColumn] == listening && open["socket:["+fields[inodeColumn]+"]"] {
			return true
		}
	}
	return false
}

func directory(pid int) string {
	dir, _ := os.Readlink(procDir(pid) + "/cwd") // It has ended, or is another user's.
	return dir
}
