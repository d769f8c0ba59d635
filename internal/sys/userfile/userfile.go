// Package userfile changes another program's settings file, which the user may have written, and keeps a backup.
// Start at [Read] and [Change]. layout.go makes new text fit the old.
package userfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/termlsp/termlsp/internal/sys/files"
)

// Read returns a file's text, or "" if there is no such file.
func Read(path string) (string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return string(text), err
}

// Replace writes text to a file that holds old, and returns the path of a backup of old.
// If there is no file yet, it creates one with that mode, and returns "".
func Replace(path, old, text string, mode fs.FileMode) (backup string, err error) {
	if !exists(path) {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return "", err
		}
		return "", files.Write(path, []byte(text), mode)
	}
	info, err := os.Stat(path)
	if err != nil {
		return "", fmt.Errorf("%s is a broken link: %w", path, err)
	}
	// files.Write renames a new file over the old one, which the old one's mode would not prevent.
	if info.Mode()&0o200 == 0 {
		return "", fmt.Errorf("%s is read-only, so make the change yourself", path)
	}
	backup = backupName(path)
	if err := files.Write(backup, []byte(old), info.Mode()); err != nil {
		return "", err
	}
	if err := checkUnchanged(path, old); err != nil {
		return "", err
	}
	return backup, files.Write(path, []byte(text), info.Mode())
}

// backupName returns the first of FILE.bak, FILE.bak2 and so on that no file has.
func backupName(file string) string {
	name := file + ".bak"
	path := name
	for n := 2; exists(path); n++ {
		path = fmt.Sprint(name, n)
	}
	return path
}

// exists is true of a broken link too.
func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
