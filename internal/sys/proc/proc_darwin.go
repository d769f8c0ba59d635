package proc

import (
	"errors"

	"golang.org/x/sys/unix"
)

// OriginOf returns how a process was started.
func OriginOf(pid int) Origin {
	raw, _ := unix.SysctlRaw("kern.procargs2", pid) // It has ended, or is another user's.
	origin := parseProcArgs(raw)
	if info, err := unix.SysctlKinfoProc("kern.proc.pid", pid); err == nil {
		origin.Parent = int(info.Eproc.Ppid)
	}
	return origin
}

// Args is as in Origin.
func Args(pid int) []string { return OriginOf(pid).Args }

// Env is as in Origin.
func Env(pid int) []string { return OriginOf(pid).Env }

// notifyEnd waits for a process to end, or fails if the system cannot report that.
func notifyEnd(pid int) error {
	queue, err := unix.Kqueue()
	if err != nil {
		return err
	}
	defer unix.Close(queue)
	wish := unix.Kevent_t{Ident: uint64(pid), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD, Fflags: unix.NOTE_EXIT}
	if _, err := unix.Kevent(queue, []unix.Kevent_t{wish}, nil, nil); err != nil {
		return err
	}
	for {
		if _, err := unix.Kevent(queue, nil, make([]unix.Kevent_t, 1), nil); !errors.Is(err, unix.EINTR) {
			return err
		}
	}
}
