package gitdir

import (
	"compress/zlib"
	"io"
	"path/filepath"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/files"
)

// maxObjectBytes bounds what is unpacked of one commit or tree.
const maxObjectBytes = 1 << 20

// object returns the body of a loose object, or "". Packs are not read: recent commits are loose.
func (r Repo) object(id string) string {
	const folderDigits = 2
	if len(id) <= folderDigits || strings.Trim(id, "0123456789abcdef") != "" {
		return ""
	}
	packed := files.Head(filepath.Join(r.common(), "objects", id[:folderDigits], id[folderDigits:]), maxFileBytes)
	reader, err := zlib.NewReader(strings.NewReader(packed))
	if err != nil {
		return ""
	}
	data, err := io.ReadAll(io.LimitReader(reader, maxObjectBytes))
	if err != nil {
		return ""
	}
	_, body, _ := strings.Cut(string(data), "\x00")
	return body
}

// topLevel maps the names at the top of a commit's tree to their objects. It is empty if that cannot be read.
func (r Repo) topLevel(commit string) map[string]string {
	header, _, _ := strings.Cut(r.object(commit), "\n")
	rest := r.object(strings.TrimPrefix(header, "tree "))
	idBytes := len(commit) / 2
	entries := map[string]string{}
	for {
		name, after, found := strings.Cut(rest, "\x00")
		if !found || len(after) < idBytes {
			return entries
		}
		entries[name] = after[:idBytes]
		rest = after[idBytes:]
	}
}

// changesAreDisjoint reports whether two commits are known to change different parts of a base's tree.
func (r Repo) changesAreDisjoint(base, one, other string) bool {
	before := r.topLevel(base)
	first := r.topLevel(one)
	second := r.topLevel(other)
	for _, tree := range []map[string]string{before, first, second} {
		if len(tree) == 0 {
			return false
		}
		for name := range tree {
			if first[name] != before[name] && second[name] != before[name] {
				return false
			}
		}
	}
	return true
}
