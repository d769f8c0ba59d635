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

// The older forms of pselect6 and ppoll, which newer architectures lack.
const selectOnAMD64, pollOnAMD64 = 23, 7

// mostWatched bounds how much of a process's memory is read.
const mostWatched = 1024

// interestOf looks at the system call that each thread of a process is blocked in.
func interestOf(pid int, terminal string) (in interest) {
	dir := "/proc/" + strconv.Itoa(pid)
	isTerminal := func(fd int) bool {
		file, _ := os.Readlink(dir + "/fd/" + strconv.Itoa(fd))
		return file == terminal || file == "/dev/tty"
	}
	threads, _ := filepath.Glob(dir + "/task/*/syscall") // the pattern is sound
	for _, thread := range threads {
		call := strings.Fields(text(thread))
		if in.known = in.known || len(call) > 0; len(call) < 3 {
			continue
		}
		var watched []int
		switch code, first, second, amd64 := number(call[0]), number(call[1]), number(call[2]), runtime.GOARCH == "amd64"; {
		case code == unix.SYS_READ || code == unix.SYS_READV:
			in.reading = in.reading || isTerminal(first)
		case code == unix.SYS_PSELECT6 || amd64 && code == selectOnAMD64:
			watched = selected(dir, second, first)
		case code == unix.SYS_PPOLL || amd64 && code == pollOnAMD64:
			watched = polled(dir, first, second)
		case first < mostWatched: // every form of epoll_wait has the descriptor first
			watched = epolled(dir, first)
		}
		in.watching = in.watching || slices.ContainsFunc(watched, isTerminal)
	}
	return in
}

func memory(dir string, address, length int) []byte {
	file, err := os.Open(dir + "/mem")
	if err != nil {
		return nil
	}
	defer file.Close()
	data := make([]byte, max(length, 0))
	n, _ := file.ReadAt(data, int64(address)) // the call may have returned meanwhile
	return data[:n]
}

func selected(dir string, set, count int) (fds []int) {
	bits := memory(dir, set, (min(count, mostWatched)+7)/8)
	for fd := range len(bits) * 8 {
		if bits[fd/8]>>(fd%8)&1 != 0 {
			fds = append(fds, fd)
		}
	}
	return fds
}

func polled(dir string, array, count int) (fds []int) {
	const size = 8 // of a struct pollfd
	for entry := range slices.Chunk(memory(dir, array, min(count, mostWatched)*size), size) {
		if len(entry) == size && binary.NativeEndian.Uint16(entry[4:])&unix.POLLIN != 0 {
			fds = append(fds, int(binary.NativeEndian.Uint32(entry)))
		}
	}
	return fds
}

func epolled(dir string, epoll int) (fds []int) {
	for line := range strings.Lines(text(dir + "/fdinfo/" + strconv.Itoa(epoll))) {
		if fields := strings.Fields(line); len(fields) > 3 && fields[0] == "tfd:" && number("0x"+fields[3])&unix.EPOLLIN != 0 {
			fds = append(fds, number(fields[1]))
		}
	}
	return fds
}

// listens reports whether a process has a TCP port open for callers.
func listens(pid int) bool {
	const stateColumn, inodeColumn, listening = 3, 9, "0A"
	dir, open := "/proc/"+strconv.Itoa(pid), map[string]bool{}
	fds, _ := filepath.Glob(dir + "/fd/*") // the pattern is sound
	for _, fd := range fds {
		if file, _ := os.Readlink(fd); strings.HasPrefix(file, "socket:") {
			open[file] = true
		}
	}
	if len(open) == 0 {
		return false
	}
	for line := range strings.Lines(text(dir+"/net/tcp") + text(dir+"/net/tcp6")) {
		if fields := strings.Fields(line); len(fields) > inodeColumn && fields[stateColumn] == listening && open["socket:["+fields[inodeColumn]+"]"] {
			return true
		}
	}
	return false
}

func directory(pid int) string {
	dir, _ := os.Readlink("/proc/" + strconv.Itoa(pid) + "/cwd") // it has ended, or is another user's
	return dir
}
