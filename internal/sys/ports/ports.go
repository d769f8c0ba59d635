// Package ports finds the process that listens on a TCP port, for the fix to "address already in use".
// Start at [Holder].
package ports

import (
	"slices"
	"strings"
)

// Process is a process of this machine.
type Process struct {
	PID       int
	Name      string
	Ancestors []int // its parent first
}

// forwarders are how the names start of the programs that listen for a container, a virtual machine or another host.
var forwarders = []string{
	"docker", "com.docker", "vpnkit", "rootless", "slirp4netns", "pasta", "conmon", "gvproxy", "limactl", "OrbStack",
	"kubectl", "ssh",
}

// Forwards reports whether a process listens in the place of one that cannot be seen from here.
func (p Process) Forwards() bool {
	return slices.ContainsFunc(forwarders, func(start string) bool { return strings.HasPrefix(p.Name, start) })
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
