// Package files has the few ways in which termlsp reads and writes files. [Head] and [Text] read the start of
// a file, [Write] replaces one atomically, and [Log] appends to one that rotates.
package files

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Write replaces a file atomically: a reader sees the old content or the new, and never a part. If path is a
// link to a file, that file is replaced. A file that exists keeps its permissions, and a new one gets mode,
// less the umask. The directory must exist.
func Write(path string, data []byte, mode fs.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	if err == nil && !old.Mode().IsRegular() {
		return &fs.PathError{Op: "write", Path: path, Err: errors.New("not an ordinary file")}
	}
	// os.CreateTemp will not do, since it takes no mode. Errors name path, which is the file that the user knows.
	temp := filepath.Join(filepath.Dir(path), ".termlsp-"+rand.Text()[:8])
	file, err := os.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	defer os.Remove(temp)
	if old != nil {
		_ = file.Chmod(old.Mode().Perm()) // Some file systems have no modes.
	}
	_, err = file.Write(data)
	if err := cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return &fs.PathError{Op: "write", Path: path, Err: errors.Unwrap(err)}
	}
	return os.Rename(temp, path)
}
