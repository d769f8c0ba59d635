package jobs

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func procDir(pid int) string { return "/proc/" + strconv.Itoa(pid) }

// readProc returns a file under /proc, or "" if its process has ended or is another user's.
func readProc(path string) string {
	data, _ := os.ReadFile(path)
	return string(data)
}

// parseNumber reads a decimal or 0x number, and returns 0 for anything else.
func parseNumber(field string) int {
	value, _ := strconv.ParseInt(field, 0, 64)
	return int(value)
}

// Now returns a moment that is earlier than that of any process that starts from here on.
func Now() Moment {
	const nanosecondsPerTick = 10_000_000 // Start times in /proc are in hundredths of a second.
	var clock unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &clock) // It cannot fail with these arguments.
	// The last field of loadavg is the newest pid.
	load := readProc("/proc/loadavg")
	newestPID := parseNumber(strings.TrimSpace(load[strings.LastIndexByte(load, ' ')+1:]))
	return Moment{time: clock.Nano() / nanosecondsPerTick, pid: newestPID}
}

// These are the indexes of the fields of /proc/PID/stat, counted from the one after the name.
const (
	statState      = 0
	statParent     = 1
	statGroup      = 2
	statSession    = 3
	statTerminal   = 4
	statForeground = 5
	statStartTime  = 19
	statIgnored    = 30
	statExitCode   = 49
)

func lookup(pid int) (p process, found bool) {
	// The name stands in parentheses, and may itself hold spaces and parentheses.
	stat := readProc(procDir(pid) + "/stat")
	nameEnd := strings.LastIndexByte(stat, ')')
	fields := strings.Fields(stat[nameEnd+1:])
	if len(fields) <= statIgnored {
		return p, false
	}
	_, name, _ := strings.Cut(stat[:nameEnd], "(")
	state := fields[statState]
	p = process{
		pid:        pid,
		parent:     parseNumber(fields[statParent]),
		group:      parseNumber(fields[statGroup]),
		session:    parseNumber(fields[statSession]),
		foreground: parseNumber(fields[statForeground]),
		name:       name,
		started:    Moment{time: int64(parseNumber(fields[statStartTime])), pid: pid},
		running:    state == "R" || state == "D",
		stopped:    state == "T",
		dead:       state == "Z" || state == "X",
		ignored:    uint64(parseNumber(fields[statIgnored])),
	}
	if p.dead && len(fields) > statExitCode {
		p.killedBy = unix.WaitStatus(parseNumber(fields[statExitCode])).Signal()
	}
	const ptsMajor = 136
	if device := uint64(parseNumber(fields[statTerminal])); unix.Major(device) == ptsMajor {
		p.terminal = "/dev/pts/" + strconv.Itoa(int(unix.Minor(device)))
	}
	return p, true
}

func processes() (all []process) {
	entries, _ := os.ReadDir("/proc") // On an error, no process is found.
	for _, entry := range entries {
		if pid := parseNumber(entry.Name()); pid > 0 {
			if p, found := lookup(pid); found {
				all = append(all, p)
			}
		}
	}
	return all
}

func isRunning(p process) bool { return p.running }

// program names what a process runs. For a script that is the interpreter, whereas the process's
// name is that of the script.
func program(p process) string {
	path, _ := os.Readlink(procDir(p.pid) + "/exe") // It has ended, or is another user's.
	return filepath.Base(strings.TrimSuffix(path, " (deleted)"))
}
