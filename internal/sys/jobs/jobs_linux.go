package jobs

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

func text(path string) string {
	data, _ := os.ReadFile(path) // the process has ended, or is another user's
	return string(data)
}

func number(field string) int {
	value, _ := strconv.ParseInt(field, 0, 64)
	return int(value)
}

// Now is a moment before the birth of any process that starts from here on.
func Now() Moment {
	const nanosecondsPerTick = 10_000_000
	var clock unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &clock) // it cannot fail
	load := text("/proc/loadavg")
	return Moment{clock.Nano() / nanosecondsPerTick, number(strings.TrimSpace(load[strings.LastIndexByte(load, ' ')+1:]))}
}

func lookup(pid int) (p process, found bool) {
	stat := text("/proc/" + strconv.Itoa(pid) + "/stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	if len(fields) < 31 {
		return p, false
	}
	p = process{
		pid: pid, parent: number(fields[1]), group: number(fields[2]), session: number(fields[3]), foreground: number(fields[5]),
		born: Moment{int64(number(fields[19])), pid}, running: fields[0] == "R" || fields[0] == "D", dead: fields[0] == "Z" || fields[0] == "X",
	}
	p.ignored = uint64(number(fields[30]))
	p.stopped = fields[0] == "T"
	if p.dead && len(fields) > 49 {
		p.killedBy = unix.WaitStatus(number(fields[49])).Signal()
	}
	_, p.name, _ = strings.Cut(stat[:strings.LastIndexByte(stat, ')')], "(")
	const pseudoTerminals = 136
	if device := uint64(number(fields[4])); unix.Major(device) == pseudoTerminals {
		p.terminal = "/dev/pts/" + strconv.Itoa(int(unix.Minor(device)))
	}
	return p, true
}

func processes() (all []process) {
	entries, _ := os.ReadDir("/proc") // without it, none can be found
	for _, entry := range entries {
		if pid := number(entry.Name()); pid > 0 {
			if p, found := lookup(pid); found {
				all = append(all, p)
			}
		}
	}
	return all
}

func environment(pid int) []string {
	return strings.Split(text("/proc/"+strconv.Itoa(pid)+"/environ"), "\x00")
}

func arguments(pid int) []string {
	return strings.FieldsFunc(text("/proc/"+strconv.Itoa(pid)+"/cmdline"), func(r rune) bool { return r == 0 })
}

// program names what a process runs. For a script that is its interpreter, where its name is the script's.
func program(p process) string {
	path, _ := os.Readlink("/proc/" + strconv.Itoa(p.pid) + "/exe") // It has ended, or is another user's.
	return filepath.Base(strings.TrimSuffix(path, " (deleted)"))
}
