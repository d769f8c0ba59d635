package jobs

import (
	"os"
	"os/exec"
	"path/filepath"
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
		isGroup := pid < 0 // The event cannot be sent to one process.
		return isGroup && windows.GenerateConsoleCtrlEvent(windows.CTRL_BREAK_EVENT, uint32(-pid)) == nil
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

// lookup must agree with processes in every field. A shell whose name differed between the two would be taken for
// one that has become the command's program, and be ended with it.
func lookup(pid int) (p process, found bool) {
	const stillActive = 259
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return p, false
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // It was only read.
	var started, ended, kernel, user windows.Filetime
	if windows.GetProcessTimes(handle, &started, &ended, &kernel, &user) != nil {
		return p, false
	}
	parent := parentOf(handle)
	var exitCode uint32
	err = windows.GetExitCodeProcess(handle, &exitCode)
	return process{
		pid:     pid,
		parent:  parent,
		group:   pid,
		session: parent, // An orphan keeps its parent's id, so that can stand in for a session.
		name:    nameOf(handle),
		started: Moment{time: started.Nanoseconds(), pid: pid},
		dead:    err == nil && exitCode != stillActive, // It can be opened for as long as anybody has a handle to it.
	}, true
}

func parentOf(handle windows.Handle) int {
	var info windows.PROCESS_BASIC_INFORMATION
	size := uint32(unsafe.Sizeof(info))
	err := windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&info), size, nil)
	if err != nil {
		return 0
	}
	return int(info.InheritedFromUniqueProcessId)
}

func nameOf(handle windows.Handle) string {
	var path [4 * windows.MAX_PATH]uint16
	length := uint32(len(path))
	if windows.QueryFullProcessImageName(handle, 0, &path[0], &length) != nil {
		return ""
	}
	return filepath.Base(windows.UTF16ToString(path[:length]))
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
			all = append(all, p)
		}
	}
	return all
}

func isRunning(process) bool            { return false }
func program(p process) string          { return p.name }
func modes(string) (raw, secret bool)   { return false, false }
func inputWaitOf(int, string) inputWait { return inputWait{} }
func isOutputRaw(string) bool           { return false }
func listens(int) bool                  { return false }
func directory(int) string              { return "" }
