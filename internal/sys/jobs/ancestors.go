package jobs

import (
	"os"
	"slices"

	"github.com/termlsp/termlsp/internal/sys/proc"
)

// AncestorEnvironments gives the environments with which this process's ancestors were started, nearest
// first. That of another user's process is empty, and so is every one on Windows.
func AncestorEnvironments() (environments [][]string) {
	for _, pid := range ancestors() {
		environments = append(environments, proc.Env(pid))
	}
	return environments
}

// IsAncestor reports whether this process runs under another.
func IsAncestor(pid int) bool { return slices.Contains(ancestors(), pid) }

func ancestors() (pids []int) {
	const maxDepth = 64 // Windows keeps the id of a parent that has ended, so a line of them can be a loop.
	for pid := os.Getppid(); pid > 0 && len(pids) < maxDepth; {
		pids = append(pids, pid)
		p, _ := lookup(pid)
		pid = p.parent
	}
	return pids
}
