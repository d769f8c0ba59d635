package locate

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
)

// The disk work that one call of Locate may do.
const (
	maxProbes        = 20_000
	probesForGuesses = 4000 // after this many, only what the output says outright is looked up
	maxFileBytes     = 8 << 20
	maxTotalBytes    = 32 << 20
	maxSourceBytes   = 16 << 10 // of one line; a longer one is generated code
)

// workspace reads the files inside the roots, and no others.
type workspace struct {
	roots  []root
	files  map[string]*file // by the path that was asked for
	byReal map[string]*file
	read   int
}

type root struct{ spelled, real string }

// file is a regular file. Outside the workspace it has no path, and is never opened.
type file struct {
	path     string // spelled under its root
	relative string
	real     string
	loaded   bool
	text     string
	starts   []int32 // of the lines, as far as they have been needed
	indexed  bool    // starts has them all
}

func newWorkspace(roots []string) *workspace {
	w := &workspace{files: map[string]*file{}, byReal: map[string]*file{}}
	for _, spelled := range roots {
		if resolved, err := filepath.EvalSymlinks(spelled); err == nil {
			w.roots = append(w.roots, root{spelled, resolved})
		}
	}
	return w
}

// below returns path relative to a directory that holds it, or is it.
func below(directory, path string) (string, bool) {
	relative, err := filepath.Rel(directory, path)
	return relative, err == nil && filepath.IsLocal(relative)
}

func (w *workspace) holds(path string) bool {
	for _, root := range w.roots {
		if _, ok := below(root.spelled, path); ok {
			return true
		}
		if _, ok := below(root.real, path); ok {
			return true
		}
	}
	return false
}

// upward lists a directory and its parents, as far as they are in the workspace.
func (w *workspace) upward(directory string) []string {
	var directories []string
	for w.holds(directory) {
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
		if relative, ok := below(root.real, resolved); ok {
			f.path, f.relative = filepath.Join(root.spelled, relative), filepath.ToSlash(relative)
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
		if !strings.Contains(clip(data, 1024), "\x00") {
			f.text = strings.TrimPrefix(data, "\ufeff")
		}
		f.loaded, f.starts = true, []int32{0}
	}
	return f.text
}

// line also gives the empty line after the last line end, where tools put an unexpected end of file.
func (w *workspace) line(f *file, number int) (string, bool) {
	text := w.text(f)
	if text == "" || number < 1 {
		return "", false
	}
	for len(f.starts) < number {
		last := f.starts[len(f.starts)-1]
		if f.indexed {
			return "", false
		} else if length := strings.IndexByte(text[last:], '\n'); length >= 0 {
			f.starts = append(f.starts, last+int32(length)+1)
		} else {
			f.indexed = true
		}
	}
	line := headline(clip(text[f.starts[number-1]:], 2*maxSourceBytes))
	return strings.TrimSuffix(line, "\r"), len(line) <= maxSourceBytes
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
	n, _ := io.ReadFull(f, data) // what could be read is still of use
	text := string(data[:n])
	if int64(n) < info.Size() {
		return text[:max(0, strings.LastIndexByte(text, '\n'))]
	}
	return text
}
