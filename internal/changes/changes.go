// Package changes tells what has changed in a git work tree since some moment. It writes nothing there.
// Start at [Take].
package changes

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/termlsp/termlsp/internal/sys/files"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
)

// These bound the memory and the work.
const (
	maxFileBytes     = 256 << 10
	maxBaselineBytes = 2 << 20
	maxCompared      = 60
	maxFiles         = 12
)

// Baseline is a work tree at one moment: its commit, and the files that differed from that.
type Baseline struct {
	Top    string
	commit string
	dirty  map[string]version // by the name that git gives
}

// version is a file that had not been committed.
type version struct {
	text     string
	isKept   bool // Otherwise only its time tells whether it has changed.
	modified time.Time
}

// File is one that has changed. A text is empty if the file was not there.
type File struct{ Path, Before, After string }

// Take returns the work tree that holds a directory as it was at a moment just past, or nil if there is none. A file
// that has changed since then is taken as it was committed.
func Take(ctx context.Context, dir string, at time.Time) *Baseline {
	b := Committed(ctx, dir)
	if b == nil {
		return nil
	}
	names, err := newGit(ctx, b.Top).dirty(ctx)
	if err != nil {
		return nil
	}
	room := maxBaselineBytes
	for _, name := range names {
		v := version{modified: modified(filepath.Join(b.Top, name))}
		if v.modified.After(at) {
			continue
		}
		if room > 0 {
			v.text, v.isKept = read(filepath.Join(b.Top, name))
			room -= len(v.text)
		}
		b.dirty[name] = v
	}
	return b
}

// Committed returns the work tree as its last commit has it, or nil.
func Committed(ctx context.Context, dir string) *Baseline {
	top := gitdir.Find(dir).Top
	if top == "" {
		return nil
	}
	return &Baseline{Top: top, commit: git{top: top}.head(ctx), dirty: map[string]version{}}
}

// Since lists the text files that have changed and are not ignored, the latest first. admits may leave more out.
func (b *Baseline) Since(ctx context.Context, admits func(path string) bool) (changed []File) {
	g := newGit(ctx, b.Top)
	names, err := g.dirty(ctx)
	if err != nil {
		return nil
	}
	if head := g.head(ctx); b.commit != "" && head != b.commit {
		// If that commit is gone, the others' changes still stand.
		between, _ := g.list(ctx, "", "diff-tree", "-r", "--name-only", "-z", "--no-renames", b.commit, head)
		names = append(names, between...)
	}
	times := map[string]time.Time{}
	for _, name := range slices.AppendSeq(names, maps.Keys(b.dirty)) {
		path := filepath.Join(b.Top, name)
		if old, wasDirty := b.dirty[name]; !wasDirty || !old.modified.Equal(modified(path)) {
			times[name] = modified(path)
		}
	}
	names = slices.SortedFunc(maps.Keys(times), func(a, b string) int {
		return cmp.Or(times[b].Compare(times[a]), strings.Compare(a, b))
	})
	names = names[:min(len(names), maxCompared)]
	ignored := g.ignored(ctx, names)
	for _, name := range names {
		path := filepath.Join(b.Top, name)
		if len(changed) == maxFiles || ctx.Err() != nil || slices.Contains(ignored, name) || !admits(path) {
			continue
		}
		before, isKnown := b.text(ctx, g, name)
		if after, isText := read(path); isKnown && isText && isPlain(before) && plain(before) != plain(after) {
			changed = append(changed, File{Path: path, Before: plain(before), After: plain(after)})
		}
	}
	return changed
}

func (b *Baseline) text(ctx context.Context, g git, name string) (text string, isKnown bool) {
	if old, wasDirty := b.dirty[name]; wasDirty {
		return old.text, old.isKept
	}
	return g.committed(ctx, b.commit, name)
}

// IsIgnored reports whether git's patterns match a file. Outside a work tree none is.
func IsIgnored(ctx context.Context, path string) bool {
	top := gitdir.Find(filepath.Dir(path)).Top
	return top != "" && len(newGit(ctx, top).ignored(ctx, []string{path})) > 0
}

// modified is zero for a file that is not there.
func modified(path string) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// read takes a missing file for an empty one. A link is no text, since it may lead out of the project.
func read(path string) (text string, isText bool) {
	info, err := os.Lstat(path)
	if err != nil {
		return "", errors.Is(err, fs.ErrNotExist)
	}
	if !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return "", false
	}
	text = files.Head(path, maxFileBytes)
	return text, isPlain(text)
}

func isPlain(text string) bool { return utf8.ValidString(text) && !strings.Contains(text, "\x00") }

// plain takes out what git and editors convert, and so is no change.
func plain(text string) string {
	return strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
}
