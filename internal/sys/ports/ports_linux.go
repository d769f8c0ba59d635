package ports

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

func listener(port int) int {
	const listening = "0A"
	var sockets []string
	for _, table := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		text, _ := os.ReadFile(table) // a system may lack either
		for line := range strings.Lines(string(text)) {
			if row := strings.Fields(line); len(row) > 9 && row[3] == listening && strings.HasSuffix(row[1], fmt.Sprintf(":%04X", port)) {
				sockets = append(sockets, "socket:["+row[9]+"]")
			}
		}
	}
	if len(sockets) == 0 {
		return 0
	}
	descriptors, _ := filepath.Glob("/proc/[0-9]*/fd/*") // the pattern is sound
	oldest := 0                                          // a server's workers share its socket
	for _, descriptor := range descriptors {
		if target, err := os.Readlink(descriptor); err == nil && slices.Contains(sockets, target) {
			if pid, err := strconv.Atoi(strings.Split(descriptor, "/")[2]); err == nil && (oldest == 0 || pid < oldest) {
				oldest = pid
			}
		}
	}
	return oldest
}

func describe(pid int) (name string, parent int) {
	status, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/status") // it has ended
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
