package process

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
	// Each call fails if the process has ended, and some if it is another user's.
	dir := "/proc/" + strconv.Itoa(pid)
	program, _ := os.Readlink(dir + "/exe")
	args, _ := os.ReadFile(dir + "/cmdline")
	env, _ := os.ReadFile(dir + "/environ")
	parent, _ := status(pid)
	return Origin{Parent: parent, Program: program, Args: splitTerminated(args), Env: splitTerminated(env)}
}

// Foreground returns the process group that has the terminal of a process, or 0.
func Foreground(pid int) int {
	_, group := status(pid)
	return max(group, 0)
}

func status(pid int) (parent, foreground int) {
	stat, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // Both are 0 if it has ended.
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
