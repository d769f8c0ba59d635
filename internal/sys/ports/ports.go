// Package ports finds the process that listens on a TCP port, for the fix to "address already in use".
// [Holder] is its only function.
package ports

// Process is a process of this machine.
type Process struct {
	PID       int
	Name      string
	Ancestors []int // its parent first
}

// maxAncestors ends the walk up the parents, which could loop if process ids are reused meanwhile.
const maxAncestors = 32

// Holder returns the process that listens on a port. It cannot find one that belongs to another user.
func Holder(port int) (holder Process, found bool) {
	pid := listener(port)
	if pid == 0 {
		return Process{}, false
	}
	name, parent := describe(pid)
	holder = Process{PID: pid, Name: name}
	for parent > 1 && len(holder.Ancestors) < maxAncestors {
		holder.Ancestors = append(holder.Ancestors, parent)
		_, parent = describe(parent)
	}
	return holder, true
}
