package ports

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// listener returns the id of the process that listens on a port, or 0. A server's workers share its
// socket, so it picks the lowest id, which is usually their parent's.
func listener(port int) int {
	sockets := listeningSockets(port)
	if len(sockets) == 0 {
		return 0
	}
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*") // Only a bad pattern gives an error.
	lowest := 0
	for _, descriptor := range descriptors {
		if target, err := os.Readlink(descriptor); err != nil || !slices.Contains(sockets, target) {
			continue
		}
		if pid, err := strconv.Atoi(strings.Split(descriptor, "/")[2]); err == nil && (lowest == 0 || pid < lowest) {
			lowest = pid
		}
	}
	return lowest
}

// IsFree reports whether it is known that no process of any user listens on a port.
func IsFree(port int) bool { return len(listeningSockets(port)) == 0 }

// listeningSockets names the sockets that listen on a port as the links in /proc/PID/fd do.
func listeningSockets(port int) (sockets []string) {
	const addressColumn, stateColumn, inodeColumn = 1, 3, 9
	const listening = "0A"
	suffix := fmt.Sprintf(":%04X", port)
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table) // A system may lack either table.
		for line := range strings.Lines(string(text)) {
			row := strings.Fields(line)
			isListening := len(row) > inodeColumn && row[stateColumn] == listening
			if isListening && strings.HasSuffix(row[addressColumn], suffix) {
				sockets = append(sockets, "socket:["+row[inodeColumn]+"]")
			}
		}
	}
	return sockets
}

func describe(pid int) (name string, parent int) {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status") // The process may have ended.
	for line := range strings.Lines(string(status)) {
		switch key, value, _ := strings.Cut(strings.TrimSpace(line), ":\t"); key {
		case "Name":
			name = value
		case "PPid":
			parent, _ = strconv.Atoi(value)
		}
	}
	return name, parent
}
