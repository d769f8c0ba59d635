package config

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"
)

const (
	// maxFileBytes is far more than any settings need. It keeps a stranger's project file from using up the memory.
	maxFileBytes = 256 << 10
	// timestampResolution is that of the coarsest file system in use, FAT. A file that is newer than this
	// can be edited again without any change to its stat, so it is read each time.
	timestampResolution = 2 * time.Second
)

// file is a settings file that is read again when it changes.
type file struct {
	path       string
	projectDir string // empty for the user's file

	trustedStat fs.FileInfo // the stat when content was read; nil if an edit could leave it unchanged
	content     []byte      // as last read; nil if it could not be
	lastValid   *layer      // the last version that parsed
	blocker     *Problem    // why lastValid cannot stand in for what the file holds now
	reported    map[Problem]bool
}

// refresh catches up with the disk, and returns the problems that are new.
func (f *file) refresh() []Problem {
	info, err := os.Stat(f.path)
	if err != nil && isAbsent(f.path) {
		*f = file{path: f.path, projectDir: f.projectDir}
		return nil
	}
	if err == nil && unchanged(f.trustedStat, info) {
		return nil
	}
	f.trustedStat = nil
	var content []byte
	if err == nil {
		content, err = readSmallFile(f.path, info)
	}
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		f.content = nil
		f.blocker = &Problem{Source: f.path, Message: "cannot be read: " + err.Error()}
		return f.unreported(*f.blocker)
	}
	if time.Since(info.ModTime()).Abs() > timestampResolution {
		f.trustedStat = info
	}
	if f.content != nil && bytes.Equal(content, f.content) {
		return nil
	}
	return f.load(content)
}

// load parses a new version of the file, and returns its problems.
func (f *file) load(content []byte) []Problem {
	f.content = content
	f.blocker = nil
	f.reported = nil
	doc, broken := parseTOML(f.path, content)
	if broken != nil {
		if f.lastValid == nil {
			f.blocker = broken
		}
		return f.unreported(*broken)
	}
	doc.projectDir = f.projectDir
	f.lastValid = new(settingsKeys().decode(doc))
	return f.unreported(f.lastValid.problems...)
}

// current is the layer in force. A nil file, like a missing one, sets nothing.
func (f *file) current() layer {
	var l layer
	if f != nil && f.lastValid != nil {
		l = *f.lastValid
	}
	if f != nil && f.blocker != nil {
		l.faults = faults{ai: f.blocker, history: true, policy: true, browser: true}
	}
	return l
}

// unreported keeps the problems that this version of the file has not yet had reported.
func (f *file) unreported(problems ...Problem) (fresh []Problem) {
	for _, problem := range problems {
		if f.reported[problem] {
			continue
		}
		if f.reported == nil {
			f.reported = map[Problem]bool{}
		}
		f.reported[problem] = true
		fresh = append(fresh, problem)
	}
	return fresh
}

// isAbsent tells a file that is not there from one that is out of reach, such as a dangling link.
func isAbsent(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

func unchanged(before, now fs.FileInfo) bool {
	return before != nil && os.SameFile(before, now) && before.Size() == now.Size() &&
		before.Mode() == now.Mode() && before.ModTime().Equal(now.ModTime())
}

func readSmallFile(path string, info fs.FileInfo) ([]byte, error) {
	tooLarge := fmt.Errorf("it is larger than %d KiB", maxFileBytes>>10)
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	if info.Size() > maxFileBytes {
		return nil, tooLarge
	}
	// O_NONBLOCK and the deadline are for a file that has been replaced by a pipe since the stat.
	opened, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	_ = opened.SetReadDeadline(time.Now().Add(time.Second)) // This fails on a regular file, which needs none.
	content, err := io.ReadAll(io.LimitReader(opened, maxFileBytes+1))
	if len(content) > maxFileBytes {
		return nil, tooLarge
	}
	return content, err
}
