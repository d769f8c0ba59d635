package jobs

import (
	"encoding/binary"
	"testing"
)

// These follow the structures of macOS's sys/proc_info.h, field by field.
type (
	procTaskInfo struct {
		VirtualSize, ResidentSize, TotalUser, TotalSystem, ThreadsUser, ThreadsSystem uint64
		Policy, Faults, PageIns, CowFaults, MessagesSent, MessagesReceived            int32
		MachCalls, UnixCalls, ContextSwitches, Threads, RunningThreads, Priority      int32
	}
	vinfoStat struct {
		Device                              uint32
		Mode, Links                         uint16
		Inode                               uint64
		User, Group                         uint32
		Accessed, Modified, Changed, Born   [2]int64
		Size, Blocks                        int64
		BlockSize, Flags, Generation, Other uint32
		Spare                               [2]int64
	}
	vnodeInfoPath struct {
		Stat       vinfoStat
		Type, Pad  int32
		FileSystem [2]int32
		Path       [1024]byte
	}
	procVnodePathInfo struct{ Current, Root vnodeInfoPath }
)

// kernelWith answers for one flavor, and like the real one refuses a buffer that is too small.
func kernelWith(flavor int, answer any) procInfo {
	return func(_, asked int, buffer []byte) bool {
		_, err := binary.Encode(buffer, binary.NativeEndian, answer)
		return asked == flavor && err == nil
	}
}

func TestWhatMacOSTellsOfAProcess(t *testing.T) {
	const taskInfo, vnodePathInfo = 4, 9
	if kernelWith(taskInfo, procTaskInfo{Threads: 3, Priority: 31}).isRunning(1) {
		t.Error("a process whose threads all sleep is running")
	}
	if !kernelWith(taskInfo, procTaskInfo{RunningThreads: 1}).isRunning(1) {
		t.Error("a process with a running thread is not running")
	}
	var paths procVnodePathInfo
	copy(paths.Current.Path[:], "/Users/ann/app")
	copy(paths.Root.Path[:], "/")
	if got := kernelWith(vnodePathInfo, paths).directory(1); got != "/Users/ann/app" {
		t.Errorf("the directory is %q", got)
	}
	refusing := procInfo(func(int, int, []byte) bool { return false })
	if refusing.isRunning(1) || refusing.directory(1) != "" {
		t.Error("something is known of another user's process")
	}
}
