package setup

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/termlsp/termlsp/internal/sys/userfile"
)

// change adds the step for a file, unless that is as it should be.
func (p *Part) change(c userfile.Change) {
	if c.New != c.Old {
		p.Steps = append(p.Steps, stepFor(c))
	}
}

func stepFor(c userfile.Change) Step {
	verb := "change"
	switch {
	case c.IsEmptied:
		verb = "remove"
	case !exists(c.Path):
		verb = "create"
	}
	return Step{
		Title: verb + " " + Short(c.Path),
		Diff:  changedLines(c.Old, c.New),
		Do:    func(context.Context) (string, error) { return c.Apply() },
	}
}

// changedLines has no lines of context, and only the near parts of a long line, since an agent keeps keys in its files.
func changedLines(old, text string) string {
	const reach = 80 // bytes on each side of the change
	same := 0
	for same < min(len(old), len(text)) && old[same] == text[same] {
		same++
	}
	start := max(strings.LastIndexByte(old[:same], '\n')+1, same-reach)
	sameEnd := 0
	for sameEnd < min(len(old), len(text))-same && old[len(old)-1-sameEnd] == text[len(text)-1-sameEnd] {
		sameEnd++
	}
	unseenEnd := max(0, sameEnd-reach)
	before, after := old[start:len(old)-unseenEnd], text[start:len(text)-unseenEnd]

	var lines strings.Builder
	_, hunks, _ := strings.Cut(string(diff.Diff("", []byte(before), "", []byte(after))), "@@")
	for line := range strings.Lines(hunks) {
		if strings.ContainsAny(line[:1], "+-") && strings.TrimSpace(line[1:]) != "" {
			lines.WriteString(line[:1] + " " + strings.TrimRight(line[1:], "\r\n") + "\n")
		}
	}
	return strings.ToValidUTF8(lines.String(), string(utf8.RuneError))
}
