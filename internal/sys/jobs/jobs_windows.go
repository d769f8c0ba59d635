package jobs

import (
	"os"
	"os/exec"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Now returns a moment that is earlier than that of any process that starts from here on.
func Now() Moment { return Moment{time: time.Now().UnixNano()} }

// Isolate gives a command a process group of its own.
func Isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP}
}

// ExitCode returns a process's exit code.
func ExitCode(state *os.ProcessState) int { return state.ExitCode() }

// signal reports false if the process has just ended, or is another user's.
func signal(pid int, number syscall.Signal) bool {
	if number == syscall.SIGINT {
		return windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(-pid)) == nil
	}
	p, err := os.FindProcess(pid)
	if err != nil {
		return false
	}
	defer p.Release() //nolint:errcheck // Nothing more is done with it.
	return p.Kill() == nil
}

// AbandonSignal is only trapped: Windows cannot send it.
const AbandonSignal = "URG"

func sendAbandon(int)           {}
func resume(int)                {}
func suspend(int) bool          { return false }
func isOtherUsers(process) bool { return false }

func lookup(pid int) (p process, found bool) {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return p, false
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // It was only read.
	var started, ended, kernel, user windows.Filetime
	err = windows.GetProcessTimes(handle, &started, &ended, &kernel, &user)
	return process{pid: pid, group: pid, started: Moment{time: started.Nanoseconds(), pid: pid}}, err == nil
}

func processes() (all []process) {
	snapshot, err := windows.CreateToolhelp32Snapshot(windows.TH32CS_SNAPPROCESS, 0)
	if err != nil {
		return nil
	}
	defer windows.CloseHandle(snapshot) //nolint:errcheck // It was only read.
	entry := windows.ProcessEntry32{Size: uint32(unsafe.Sizeof(windows.ProcessEntry32{}))}
	for err = windows.Process32First(snapshot, &entry); err == nil; err = windows.Process32Next(snapshot, &entry) {
		if p, found := lookup(int(entry.ProcessID)); found {
			p.parent = int(entry.ParentProcessID)
			p.session = p.parent // An orphan keeps its parent's id, so that can stand in for a session.
			p.name = windows.UTF16ToString(entry.ExeFile[:])
			all = append(all, p)
		}
	}
	return all
}

func arguments(int) []string            { return nil }
func program(p process) string          { return p.name }
func environment(int) []string          { return nil }
func modes(string) (raw, secret bool)   { return false, false }
func inputWaitOf(int, string) inputWait { return inputWait{} }
func listens(int) bool                  { return false }
func directory(int) string              { return "" }
