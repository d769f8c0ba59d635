// Package logfile keeps termlsp's log: private, limited in size, and opened on first use.
package logfile

import (
	"log/slog"
	"os"
	"path/filepath"

	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/sys/xdg"
)

// maxBytes is the size at which the log becomes the one older file that is kept.
const maxBytes = 1 << 20

// Path is the log's place. It is empty when there is no home directory.
func Path() string {
	if dir := xdg.StateDir(); dir != "" {
		return filepath.Join(dir, "termlsp.log")
	}
	return ""
}

// Use sends slog's and the standard logger's output to the log, redacted.
func Use() {
	slog.SetDefault(slog.New(privacy.LogHandler(slog.NewTextHandler(Appender(Path()), nil))))
}

// Appender is a private log that rotates. It opens the file for each line, since several processes share it.
type Appender string

func (a Appender) Write(line []byte) (int, error) {
	path := string(a)
	if info, err := os.Lstat(path); err == nil && (info.Size() > maxBytes || !info.Mode().IsRegular()) {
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
