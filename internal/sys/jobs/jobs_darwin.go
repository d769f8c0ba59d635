package jobs

import (
	"fmt"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Now returns a moment that is earlier than that of any process that starts from here on.
func Now() Moment { return Moment{time: time.Now().UnixMicro()} }

func describe(info *unix.KinfoProc) process {
	const stopped, zombie = 4, 5
	pid := int(info.Proc.P_pid)
	p := process{
		pid:        pid,
		parent:     int(info.Eproc.Ppid),
		group:      int(info.Eproc.Pgid),
		foreground: int(info.Eproc.Tpgid),
		name:       unix.ByteSliceToString(info.Proc.P_comm[:]),
		started:    Moment{time: info.Proc.P_starttime.Nano() / int64(time.Microsecond), pid: pid},
		stopped:    info.Proc.P_stat == stopped,
		dead:       info.Proc.P_stat == zombie,
		ignored:    uint64(info.Proc.P_sigignore),
	}
	if p.dead {
		p.killedBy = unix.WaitStatus(info.Proc.P_xstat).Signal()
	}
	p.session, _ = unix.Getsid(pid) // This fails if it has just ended.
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
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all") // On an error, no process is found.
	for i := range infos {
		all = append(all, describe(&infos[i]))
	}
	return all
}

func program(p process) string { return p.name }

// inputWaitOf knows nothing: macOS does not say what a thread is blocked in.
func inputWaitOf(int, string) inputWait { return inputWait{} }
func listens(int) bool                  { return false }

func isRunning(p process) bool { return procInfo(procPIDInfo).isRunning(p.pid) }
func directory(pid int) string { return procInfo(procPIDInfo).directory(pid) }

// procPIDInfo makes the system call itself, since only cgo could reach libproc.
func procPIDInfo(pid, flavor int, buffer []byte) bool {
	const aboutOneProcess = 2
	size, _, failure := syscall.Syscall6(syscall.SYS_PROC_INFO, aboutOneProcess, uintptr(pid), uintptr(flavor), 0,
		uintptr(unsafe.Pointer(&buffer[0])), uintptr(len(buffer)))
	return failure == 0 && int(size) == len(buffer)
}
