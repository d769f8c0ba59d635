package inventory

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/sys/files"
)

// Index remembers what is slow to list, until the directory or file that it came from changes.
// The zero value is ready, and it is safe for concurrent use.
type Index struct {
	mu    sync.Mutex
	lists map[string]cached
}

type cached struct {
	modified time.Time
	names    []string
}

const (
	maxCached = 256
	// settling is how old a change must be before its time can be told from that of the next.
	settling = 50 * time.Millisecond
)

func (x *Index) cached(path string, read func(string) []string) []string {
	info, err := os.Stat(path)
	if err != nil {
		return nil
	}
	x.mu.Lock()
	entry, found := x.lists[path]
	x.mu.Unlock()
	if found && entry.modified.Equal(info.ModTime()) {
		return entry.names
	}
	settled := time.Since(info.ModTime()).Abs() > settling
	entry = cached{info.ModTime(), read(path)}
	if settled {
		x.mu.Lock()
		defer x.mu.Unlock()
		if len(x.lists) >= maxCached || x.lists == nil {
			x.lists = map[string]cached{}
		}
		x.lists[path] = entry
	}
	return entry.names
}

func searchDirs(path, cwd string) []string {
	dirs := filepath.SplitList(path)
	for i, dir := range dirs {
		if !filepath.IsAbs(dir) {
			dirs[i] = filepath.Join(cwd, dir)
		}
	}
	return dirs
}

// Programs lists the names in the directories of a PATH. Look tells whether one can be run.
func (x *Index) Programs(path, cwd string) []string {
	var lists [][]string
	for _, dir := range searchDirs(path, cwd) {
		lists = append(lists, x.cached(dir, programsIn))
	}
	return slices.Concat(lists...)
}

func programsIn(dir string) []string {
	names := Names(dir)
	for i, name := range names {
		for _, suffix := range suffixes() {
			if bare, found := strings.CutSuffix(name, suffix); found {
				names[i] = bare
			}
		}
	}
	return names
}

func suffixes() []string {
	if runtime.GOOS == "windows" {
		return []string{"", ".exe", ".cmd", ".bat", ".ps1"}
	}
	return []string{""}
}

// Look returns the file that a shell with this PATH would run for a name, or "".
func Look(path, cwd, name string) string {
	if name == "" || strings.ContainsAny(name, `/\`) {
		return ""
	}
	for _, dir := range searchDirs(path, cwd) {
		for _, suffix := range suffixes() {
			if file := filepath.Join(dir, name+suffix); Executable(file) {
				return file
			}
		}
	}
	return ""
}

// Executable reports whether a path leads to a file that may be run.
func Executable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular() && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows")
}

const maxProgramBytes = 2 << 20

// Flags lists the long flags that a program's file mentions: its help text and its parser are in there.
func (x *Index) Flags(file string) []string {
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > maxProgramBytes {
		return nil
	}
	return x.cached(file, func(file string) []string {
		contents := files.Head(file, maxProgramBytes)
		return append(longFlags(contents), bareFlags(contents)...)
	})
}

// bareFlags lists a binary's strings such as raw-output, since option tables leave out the dashes.
func bareFlags(contents string) (flags []string) {
	for text := range strings.SplitSeq(contents, "\x00") {
		if len(text) > 4 && len(text) < 32 && strings.Index(text, "-") > 0 && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz-") == "" {
			flags = append(flags, "--"+text)
		}
	}
	return flags
}

// longFlags lists the words of a text that look like --name.
func longFlags(text string) (flags []string) {
	inName := func(c byte) bool {
		return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' || '0' <= c && c <= '9' || c == '-' || c == '_'
	}
	for at := 0; ; {
		start := strings.Index(text[at:], "--")
		if start < 0 {
			slices.Sort(flags)
			return slices.Compact(flags)
		}
		for start, at = at+start, at+start; at < len(text) && inName(text[at]); {
			at++
		}
		if flag := strings.TrimRight(text[start:at], "-"); len(flag) > len("--x") && flag[2] >= 'a' && (start == 0 || !inName(text[start-1])) {
			flags = append(flags, strings.Clone(flag))
		}
	}
}
