//go:build !darwin

package workspace

// storedPath has nothing to do. Linux tells cases apart, and on Windows filepath.EvalSymlinks gives the stored one.
func storedPath(path string) string { return path }
