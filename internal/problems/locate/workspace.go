package locate

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/termlsp/termlsp/internal/problems/suggest"
	"github.com/termlsp/termlsp/internal/problems/testcode"
)

// These bound the disk work of one call of Locate.
const (
	maxProbes        = 20_000 // paths that are looked up
	probesForGuesses = 4000   // After this many, only the paths that the output gives are looked up.
	maxFileBytes     = 8 << 20
	maxTotalBytes    = 32 << 20
	maxSourceBytes   = 16 << 10 // A longer line is generated code, and is not marked.
)

// sniffBytes is how far into a file a NUL byte is looked for, to tell that it is binary.
const sniffBytes = 1024

// workspace reads the files inside the roots, and no others.
type workspace struct {
	roots  []root
	files  map[string]*file // by the path that was asked for
	byReal map[string]*file // by the path with symlinks resolved
	read   int              // bytes so far
}

// root is a workspace folder, as the editor spells it and with symlinks resolved.
type root struct{ spelled, real string }

// file is a regular file. Outside the workspace it has no path, and is never opened.
type file struct {
	path     string // spelled under its root
	relative string // to its root, with slashes
	real     string // with symlinks resolved
	loaded   bool
	text     string
	source   *testcode.File  // nil until it is needed
	editable *suggest.Source // likewise
	starts   []int32         // the offsets of the lines, as far as they have been needed
	indexed  bool            // whether starts has them all
}

func newWorkspace(roots []string) *workspace {
	w := &workspace{files: map[string]*file{}, byReal: map[string]*file{}}
	for _, spelled := range roots {
		if resolved, err := filepath.EvalSymlinks(spelled); err == nil {
			w.roots = append(w.roots, root{spelled: spelled, real: resolved})
		}
	}
	return w
}

// relativeTo returns path relative to a directory that holds it, or is it.
func relativeTo(directory, path string) (string, bool) {
	relative, err := filepath.Rel(directory, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

func (w *workspace) contains(path string) bool {
	for _, root := range w.roots {
		if _, ok := relativeTo(root.spelled, path); ok {
			return true
		}
		if _, ok := relativeTo(root.real, path); ok {
			return true
		}
	}
	return false
}

// ancestors lists a directory and its parents, as far as they are in the workspace.
func (w *workspace) ancestors(directory string) []string {
	var directories []string
	for w.contains(directory) {
		directories = append(directories, directory)
		parent := filepath.Dir(directory)
		if parent == directory {
			break
		}
		directory = parent
	}
	return directories
}

// file is nil if path is no regular file.
func (w *workspace) file(path string) *file {
	f, known := w.files[path]
	if !known && len(w.files) < maxProbes {
		f = w.probe(path)
		w.files[path] = f
	}
	return f
}

func (w *workspace) probe(path string) *file {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil
	}
	if f := w.byReal[resolved]; f != nil {
		return f
	}
	f := &file{real: resolved}
	for _, root := range w.roots {
		if relative, ok := relativeTo(root.real, resolved); ok {
			f.path = filepath.Join(root.spelled, relative)
			f.relative = filepath.ToSlash(relative)
			break
		}
	}
	w.byReal[resolved] = f
	return f
}

// text is empty for a file that is missing, outside the workspace or binary.
func (w *workspace) text(f *file) string {
	if f == nil || f.path == "" {
		return ""
	}
	if !f.loaded {
		data := readRegular(f.real, min(maxFileBytes, maxTotalBytes-w.read))
		w.read += len(data)
		if !strings.Contains(clip(data, sniffBytes), "\x00") {
			f.text = strings.TrimPrefix(data, "\ufeff")
		}
		f.loaded = true
		f.starts = []int32{0}
	}
	return f.text
}

// line returns a line by its number, from 1. The empty line after the last line end counts, because tools
// report an unexpected end of file there.
func (w *workspace) line(f *file, number int) (string, bool) {
	text := w.text(f)
	if text == "" || number < 1 {
		return "", false
	}
	for len(f.starts) < number {
		if f.indexed {
			return "", false
		}
		last := f.starts[len(f.starts)-1]
		if length := strings.IndexByte(text[last:], '\n'); length >= 0 {
			f.starts = append(f.starts, last+int32(length)+1)
		} else {
			f.indexed = true
		}
	}
	line := firstLine(clip(text[f.starts[number-1]:], 2*maxSourceBytes))
	return strings.TrimSuffix(line, "\r"), len(line) <= maxSourceBytes
}

// source returns a file's lines, with what package testcode can tell of them.
func (w *workspace) source(f *file) *testcode.File {
	if f.source == nil {
		f.source = testcode.New(w.text(f))
	}
	return f.source
}

// readRegular reads the whole lines in a file's first limit bytes. It does not block even if
// the file has just been replaced by a FIFO.
func readRegular(path string, limit int) string {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	data := make([]byte, min(info.Size(), int64(limit)))
	n, _ := io.ReadFull(f, data) // What could be read is still of use.
	text := string(data[:n])
	if int64(n) < info.Size() {
		return text[:max(0, strings.LastIndexByte(text, '\n'))]
	}
	return text
}
