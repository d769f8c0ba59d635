package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/server/wire"
)

// procSum adds up a field of the process's status files that match a pattern.
func procSum(pid int, pattern, field string) (total int) {
	files, _ := filepath.Glob(fmt.Sprintf("/proc/%d/%s", pid, pattern))
	for _, file := range files {
		status, _ := os.ReadFile(file)
		if _, rest, found := strings.Cut(string(status), "\n"+field+":"); found {
			value, _ := strconv.Atoi(strings.Fields(rest)[0])
			total += value
		}
	}
	return total
}

// mebibytes is a memory field of a process's status.
func mebibytes(pid int, field string) float64 { return float64(procSum(pid, "status", field)) / 1024 }

// scaling does some work, and ten times as much, each in a server of its own.
func scaling(b *testing.B) {
	for _, kind := range []struct {
		unit    string
		size    int
		prepare func(e *editor, size int) (work func())
	}{{"MB of output", 20, muchOutput}, {"terminals opened, used and closed", 10, manyTerminals}, {"commands in the history, 100 searches", 2000, longHistory}} {
		var peers []peer
		var servers []int
		for _, size := range []int{kind.size, 10 * kind.size} {
			e := newEditor(b, peersHome(b), nil)
			peers, servers = append(peers, peer{strconv.Itoa(size), kind.prepare(e, size)}), append(servers, e.cmd.Process.Pid)
		}
		compare(kind.unit+", median of 5", 5, 0.5, peers...)
		fmt.Printf("  resident at most: %.0f and %.0f MiB\n", mebibytes(servers[0], "VmHWM"), mebibytes(servers[1], "VmHWM"))
	}
}

func muchOutput(e *editor, megabytes int) func() {
	s := e.open(nil)
	return func() {
		s.run(fmt.Sprintf("yes '%s' | head -c %dMB", strings.Repeat("a line of a log ", 5), megabytes))
	}
}

func manyTerminals(e *editor, count int) func() {
	return func() {
		var ids []string
		for range count {
			e.forget()
			s := e.open(nil)
			s.run("seq 1000")
			ids = append(ids, s.id)
		}
		for _, id := range ids {
			e.forget()
			e.do(wire.TerminalClose, object{"terminalId": id})
		}
	}
}

func longHistory(e *editor, count int) func() {
	id := call[wire.Terminal](e, wire.TerminalObserve, nil).ID
	search := func(query string) int {
		e.forget()
		return len(call[wire.CommandsResult](e, wire.HistorySearch, object{"query": query}).Commands)
	}
	for n := 1; n <= count; n++ {
		e.do(wire.TerminalReport, object{"terminalId": id, "commandLine": fmt.Sprintf("make target%dx", n), "exitCode": 0})
		if n%100 == 0 {
			until(e.t, "stored command", func() bool { return search(fmt.Sprintf("target%dx", n)) == 1 })
		}
	}
	return func() {
		for n := range 50 {
			search("make")
			search(fmt.Sprintf("target%dx", n))
		}
	}
}

// forget drops the messages so far, so that looking through them is not what is measured.
func (e *editor) forget() {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.received = nil
}
