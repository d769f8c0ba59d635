//go:build !unix

package inventory

import "io/fs"

// Owned is false where chmod would not help.
func Owned(fs.FileInfo) bool { return false }
