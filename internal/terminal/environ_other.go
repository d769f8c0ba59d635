//go:build !linux

package terminal

// foregroundEnviron knows nothing, since only Linux shows the variables of every program.
func foregroundEnviron(int) []string { return nil }
