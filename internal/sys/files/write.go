// Package files has the few ways in which termlsp reads and writes files: the start of one, the whole of
// one at once, and a log.
package files

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces a file, or the one that a link leads to, and keeps its mode. mode is that of a new one.
func Write(path string, data []byte, mode fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return &fs.PathError{Op: "write", Path: path, Err: errors.New("not an ordinary file")}
	}
	draft := filepath.Join(filepath.Dir(path), ".termlsp-"+rand.Text()[:8])
	file, err := os.OpenFile(draft, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	defer os.Remove(draft)
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // some file systems have no modes
	}
	_, err = file.Write(data)
	if err = cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	return os.Rename(draft, path)
}
