package changes

import (
	"context"
	"fmt"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/safegit"
)

// git runs git in a work tree, without any of the programs that the repository's configuration may name.
type git struct {
	top       string
	overrides [][2]string
}

func newGit(ctx context.Context, top string) git {
	g := git{top: top}
	// It fails if there is no filter.
	keys, _ := g.list(ctx, "", "config", "-z", "--name-only", "--get-regexp", `^filter\..*\.(clean|process|required)$`)
	for _, key := range keys {
		g.overrides = append(g.overrides, [2]string{key, ""})
	}
	return g
}

func (g git) output(ctx context.Context, input string, args ...string) (string, error) {
	return safegit.Tree{Top: g.top, Overrides: g.overrides}.Output(ctx, input, args...)
}

// list is for a command that ends each entry with a NUL.
func (g git) list(ctx context.Context, input string, args ...string) ([]string, error) {
	out, err := g.output(ctx, input, args...)
	return strings.FieldsFunc(out, func(char rune) bool { return char == 0 }), err
}

// head is empty before the first commit.
func (g git) head(ctx context.Context) string {
	out, _ := g.output(ctx, "", "rev-parse", "--verify", "--quiet", "HEAD")
	return strings.TrimSpace(out)
}

// dirty lists the files that differ from the last commit, and the new ones that are not ignored.
func (g git) dirty(ctx context.Context) ([]string, error) {
	const statusWidth = len("?? ")
	entries, err := g.list(ctx, "", "status", "--porcelain", "-z", "-uall", "--no-renames", "--ignore-submodules=all")
	for i, entry := range entries {
		entries[i] = entry[min(statusWidth, len(entry)):]
	}
	return entries, err
}

// ignored returns those of some files that git's patterns match, even if they have been added by force.
func (g git) ignored(ctx context.Context, names []string) []string {
	// It fails if none is ignored.
	matched, _ := g.list(ctx, strings.Join(names, "\x00"), "check-ignore", "--no-index", "--stdin", "-z")
	return matched
}

// committed returns a file as a commit has it, which is empty if it has none. It reports false for a large one.
func (g git) committed(ctx context.Context, commit, name string) (text string, ok bool) {
	object := commit + ":" + name
	out, err := g.output(ctx, "", "cat-file", "-s", object)
	if commit == "" || err != nil {
		return "", ctx.Err() == nil
	}
	var size int
	if _, err := fmt.Sscan(out, &size); err != nil || size > maxFileBytes {
		return "", false
	}
	text, err = g.output(ctx, "", "cat-file", "blob", object)
	return text, err == nil
}
