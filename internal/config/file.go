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
	maxFileBytes = 256 << 10
	// clockGrain is the coarsest file timestamp in use. Within it, an edit may leave stat unchanged.
	clockGrain = 2 * time.Second
)

// file is a settings file, followed as it changes.
type file struct {
	path       string
	projectDir string // empty for the user's file

	settled  fs.FileInfo // a stat that vouches for content; nil when none does
	content  []byte      // as last read; nil when it was not
	good     *layer      // the last version that parsed
	blocker  *Problem    // why good cannot stand in for what the file holds now
	reported map[Problem]bool
}

// refresh catches up with the disk, and returns the problems that are new.
func (f *file) refresh() []Problem {
	info, err := os.Stat(f.path)
	if err != nil && isAbsent(f.path) {
		*f = file{path: f.path, projectDir: f.projectDir}
		return nil
	}
	if err == nil && unchanged(f.settled, info) {
		return nil
	}
	f.settled = nil
	var content []byte
	if err == nil {
		content, err = readSmallFile(f.path, info)
	}
	if err != nil {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		f.content, f.blocker = nil, &Problem{Source: f.path, Message: "cannot be read: " + err.Error()}
		return f.unreported(*f.blocker)
	}
	if time.Since(info.ModTime()).Abs() > clockGrain {
		f.settled = info
	}
	if f.content != nil && bytes.Equal(content, f.content) {
		return nil
	}
	return f.load(content)
}

func (f *file) load(content []byte) []Problem {
	f.content, f.blocker, f.reported = content, nil, nil
	doc, broken := parseTOML(f.path, content)
	if broken != nil {
		if f.good == nil {
			f.blocker = broken
		}
		return f.unreported(*broken)
	}
	doc.projectDir = f.projectDir
	f.good = new(settingsKeys().decode(doc))
	return f.unreported(f.good.problems...)
}

// current is the layer in force. A nil file, like a missing one, sets nothing.
func (f *file) current() layer {
	var l layer
	if f != nil && f.good != nil {
		l = *f.good
	}
	if f != nil && f.blocker != nil {
		l.blocker, l.noHistory, l.noPolicy, l.noBrowser = f.blocker, true, true, true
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
	// O_NONBLOCK, in case it has become a pipe since the stat.
	opened, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	_ = opened.SetReadDeadline(time.Now().Add(time.Second)) // fails on real files, which need none
	content, err := io.ReadAll(io.LimitReader(opened, maxFileBytes+1))
	if len(content) > maxFileBytes {
		return nil, tooLarge
	}
	return content, err
}
