//go:build !linux

package footprint

// releaseProgram is only of use on Linux, which maps many pages round each one that is touched.
func releaseProgram() {}
