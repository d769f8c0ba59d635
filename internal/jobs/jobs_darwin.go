package jobs

import (
	"fmt"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Now is a moment before the birth of any process that starts from here on.
func Now() Moment { return Moment{time: time.Now().UnixMicro()} }

func describe(info *unix.KinfoProc) process {
	const zombie = 5
	pid := int(info.Proc.P_pid)
	p := process{
		pid: pid, parent: int(info.Eproc.Ppid), group: int(info.Eproc.Pgid), foreground: int(info.Eproc.Tpgid),
		born: Moment{info.Proc.P_starttime.Nano() / 1000, pid}, dead: info.Proc.P_stat == zombie, name: unix.ByteSliceToString(info.Proc.P_comm[:]),
	}
	p.ignored = uint64(info.Proc.P_sigignore)
	p.session, _ = unix.Getsid(pid) // it has ended
	if info.Eproc.Tdev != -1 {
		p.terminal = fmt.Sprintf("/dev/ttys%03d", unix.Minor(uint64(info.Eproc.Tdev)))
	}
	return p
}

func lookup(pid int) (process, bool) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || int(info.Proc.P_pid) != pid {
		return process{}, false
	}
	return describe(info), true
}

func processes() (all []process) {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // without it, none can be found
	for i := range infos {
		all = append(all, describe(&infos[i]))
	}
	return all
}

// environment has the arguments too, which do no harm.
func environment(pid int) []string {
	raw, _ := unix.SysctlRaw("kern.procargs2", pid) // it has ended, or is another user's
	return strings.Split(string(raw), "\x00")
}

// interestOf knows nothing: macOS does not say what a thread is blocked in.
func interestOf(int, string) interest { return interest{} }
func listens(int) bool                { return false }
func directory(int) string            { return "" }
