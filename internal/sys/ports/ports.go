// Package ports finds the process that listens on a TCP port, from the system's own tables.
package ports

// Process is a process of this machine.
type Process struct {
	PID       int
	Name      string
	Ancestors []int // its parent first
}

const maxAncestors = 32

// Holder returns the process that listens on a port. Another user's cannot be found.
func Holder(port int) (holder Process, found bool) {
	if holder.PID = listener(port); holder.PID == 0 {
		return holder, false
	}
	var parent int
	for holder.Name, parent = describe(holder.PID); parent > 1 && len(holder.Ancestors) < maxAncestors; _, parent = describe(parent) {
		holder.Ancestors = append(holder.Ancestors, parent)
	}
	return holder, true
}
