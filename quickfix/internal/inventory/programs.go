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
	lists map[string]cachedList
}

type cachedList struct {
	modified time.Time
	names    []string
}

const (
	// maxCached bounds the memory. It is far above the directories of a PATH, so the cache is seldom emptied.
	maxCached = 256
	// modTimeResolution is how old a change must be before its time can be told from that of the next.
	modTimeResolution = 50 * time.Millisecond
)

// cached returns what read lists for a path, and calls it again only when the path has changed.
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
	cacheable := time.Since(info.ModTime()).Abs() > modTimeResolution
	entry = cachedList{modified: info.ModTime(), names: read(path)}
	if cacheable {
		x.mu.Lock()
		defer x.mu.Unlock()
		if len(x.lists) >= maxCached || x.lists == nil {
			x.lists = map[string]cachedList{}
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

// Programs lists the names in the directories of a PATH. LookPath tells whether one can be run.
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
		for _, suffix := range executableSuffixes() {
			if bare, found := strings.CutSuffix(name, suffix); found {
				names[i] = bare
			}
		}
	}
	return names
}

func executableSuffixes() []string {
	if runtime.GOOS == "windows" {
		return []string{"", ".exe", ".cmd", ".bat", ".ps1"}
	}
	return []string{""}
}

// LookPath returns the file that a shell with this PATH would run for a name, or "".
func LookPath(path, cwd, name string) string {
	if name == "" || strings.ContainsAny(name, `/\`) {
		return ""
	}
	for _, dir := range searchDirs(path, cwd) {
		for _, suffix := range executableSuffixes() {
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
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	return info.Mode()&0o111 != 0 || runtime.GOOS == "windows"
}

// maxProgramBytes is the size of the largest program that is searched for flags. It admits the likes of ls and grep.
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

// A string in a binary is taken for a flag's name only if it has a usual length for one.
const (
	minBareFlagLength = 5
	maxBareFlagLength = 31
)

// bareFlags lists a binary's strings such as raw-output, since option tables leave out the dashes.
func bareFlags(contents string) (flags []string) {
	for text := range strings.SplitSeq(contents, "\x00") {
		if len(text) < minBareFlagLength || len(text) > maxBareFlagLength {
			continue
		}
		if strings.Index(text, "-") > 0 && strings.Trim(text, "abcdefghijklmnopqrstuvwxyz-") == "" {
			flags = append(flags, "--"+text)
		}
	}
	return flags
}

// longFlags lists the words of a text that look like --name.
func longFlags(text string) (flags []string) {
	for end := 0; ; {
		offset := strings.Index(text[end:], "--")
		if offset < 0 {
			break
		}
		start := end + offset
		end = start
		for end < len(text) && isFlagByte(text[end]) {
			end++
		}
		flag := strings.TrimRight(text[start:end], "-")
		startsWord := start == 0 || !isFlagByte(text[start-1])
		if startsWord && len(flag) > len("--x") && flag[len("--")] >= 'a' {
			flags = append(flags, strings.Clone(flag)) // A substring would keep the whole file in memory.
		}
	}
	slices.Sort(flags)
	return slices.Compact(flags)
}

func isFlagByte(c byte) bool {
	isLetter := 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
	return isLetter || '0' <= c && c <= '9' || c == '-' || c == '_'
}
