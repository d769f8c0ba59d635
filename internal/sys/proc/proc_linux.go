package proc

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// OriginOf returns how a process was started.
func OriginOf(pid int) Origin {
	program, _ := os.Readlink(path(pid, "exe")) // It has ended, or is another user's.
	parent, _ := status(pid)
	return Origin{Parent: parent, Program: program, Args: Args(pid), Env: Env(pid)}
}

// Args is as in Origin.
func Args(pid int) []string { return splitTerminated(read(pid, "cmdline")) }

// Env is as in Origin.
func Env(pid int) []string { return splitTerminated(read(pid, "environ")) }

func path(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func read(pid int, name string) []byte {
	text, _ := os.ReadFile(path(pid, name)) // It has ended, or is another user's.
	return text
}

// Foreground returns the process group that has the terminal of a process, or 0.
func Foreground(pid int) int {
	_, group := status(pid)
	return max(group, 0)
}

func status(pid int) (parent, foreground int) {
	stat := read(pid, "stat")
	afterName := stat[bytes.LastIndexByte(stat, ')')+1:]
	var skipped string
	_, _ = fmt.Sscan(string(afterName), &skipped, &parent, &skipped, &skipped, &skipped, &foreground)
	return parent, foreground
}

// notifyEnd waits for a process to end, or fails if the system cannot report that.
func notifyEnd(pid int) error {
	fd, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	for {
		if _, err := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, -1); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
