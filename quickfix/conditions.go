package quickfix

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

// holds tests a situation's condition, such as "file go.mod" or "not ref main". known_errors.toml lists them.
func (q *inquiry) holds(condition, dir string) bool {
	if rest, negated := strings.CutPrefix(condition, "not "); negated {
		return !q.holds(rest, dir)
	}
	test, raw, _ := strings.Cut(condition, " ")
	var subject cmdline.Word
	if slots := q.about(": " + raw).slots; len(slots) > 1 {
		subject = slots[1].Word
	}
	file := q.line.Path(subject, dir)
	switch test {
	case "file":
		return inventory.Exists(file)
	case "link":
		info, err := os.Lstat(file)
		return err == nil && info.Mode()&os.ModeSymlink != 0
	case "secret":
		return q.effects("cat "+raw, dir).Secret
	case "git-file":
		return gitdir.Find(dir).Has(subject.Text)
	case "suffix":
		hasSuffix := func(name string) bool { return strings.HasSuffix(name, subject.Text) }
		return slices.ContainsFunc(q.entries(dir), hasSuffix)
	case "ref":
		return slices.Contains(q.refs(dir), subject.Text)
	case "remote":
		return slices.Contains(gitdir.Find(dir).Remotes(), subject.Text)
	case "remote-ref":
		return isRemoteRef(subject.Text, gitdir.Find(dir).Remotes())
	case "remotes":
		return len(gitdir.Find(dir).Remotes()) > 0
	case "word":
		return slices.ContainsFunc(q.slots, func(s slot) bool { return s.Text == subject.Text })
	case "program":
		return q.installed(subject.Text)
	case "gem":
		return registries()["ruby"].manifestOf(subject.Text, dir) != ""
	case "home":
		return dir == q.Home || dir == filepath.Dir(dir)
	}
	panic("known_errors.toml: unknown condition " + test)
}

// isRemoteRef reports whether a name starts as a remote's branch does, even if that remote is mistyped or not set up.
func isRemoteRef(name string, remotes []string) bool {
	first, _, found := strings.Cut(name, "/")
	starts := append([]string{"origin", "upstream", "remotes", "refs"}, remotes...)
	return found && (slices.Contains(starts, first) || len(slips(first, starts, plainSlip)) > 0)
}
