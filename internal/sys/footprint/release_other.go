//go:build !linux

package footprint

// releaseProgram does nothing here. It is of use only on Linux, which maps many pages around each that is touched.
func releaseProgram() {}
