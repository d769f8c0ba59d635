package files

import (
	"os"
	"path/filepath"
)

// maxLogBytes is the size at which a log becomes the one older file that is kept.
const maxLogBytes = 1 << 20

// Log is the path of a private log that rotates. Write opens the file for each line, since several
// processes share it.
type Log string

// Write appends to the log. It first moves aside a log that is full, or a link that stands in its place.
func (l Log) Write(line []byte) (int, error) {
	path := string(l)
	if info, err := os.Lstat(path); err == nil && (info.Size() > maxLogBytes || !info.Mode().IsRegular()) {
		if err := os.Rename(path, path+".1"); err != nil {
			return 0, err
		}
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return 0, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.Write(line)
}
