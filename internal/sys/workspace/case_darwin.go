package workspace

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// storedPath asks the file system how it spells a path, and returns "" on a failure. getattrlist does not open the
// file, so it needs no right to read it, and fetches nothing from iCloud.
func storedPath(path string) string {
	name, err := unix.BytePtrFromString(path)
	if err != nil {
		return ""
	}
	wanted := unix.Attrlist{Bitmapcount: unix.ATTR_BIT_MAP_COUNT, Commonattr: unix.ATTR_CMN_FULLPATH}
	var answer struct {
		size           uint32
		offset, length uint32 // of the text, which follows at once, since nothing else is asked for
		text           [unix.PathMax]byte
	}
	_, _, failure := syscall.Syscall6(syscall.SYS_GETATTRLIST, uintptr(unsafe.Pointer(name)),
		uintptr(unsafe.Pointer(&wanted)), uintptr(unsafe.Pointer(&answer)), unsafe.Sizeof(answer), 0, 0)
	if failure != 0 {
		return ""
	}
	return unix.ByteSliceToString(answer.text[:])
}
