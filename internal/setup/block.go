package setup

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/userfile"
)

// block is some lines of ours in a file of the user's, between two comments by which they are found again.
type block struct {
	comment string // what starts one in that file
	program string // whose block it is, since two shells may share a file
	body    string
	// place returns where in a text the block is to go.
	place func(text string) int
	// isForShell keeps a carriage return out of the lines, even in a file that has them.
	isForShell bool
}

func (b block) marker(word string) string {
	return b.comment + " termlsp for " + b.program + " " + word
}

func (b block) text() string {
	return b.marker("begins") + ". `termlsp setup --undo` takes these lines out.\n" +
		strings.TrimSpace(b.body) + "\n" + b.marker("ends") + ".\n"
}

// find returns the span of the block's lines, which is empty if a text has none.
func (b block) find(text string) (start, end int, err error) {
	start = -1
	for line := range strings.Lines(text) {
		content := strings.TrimLeft(line, " \t"+userfile.ByteOrderMark)
		switch {
		case start < 0 && strings.HasPrefix(content, b.marker("begins")):
			start = end + strings.Index(line, b.comment)
		case start >= 0 && strings.HasPrefix(content, b.marker("ends")):
			return start, end + len(line), nil
		}
		end += len(line)
	}
	if start >= 0 {
		return 0, 0, fmt.Errorf("it has %q without %q; delete those lines", b.marker("begins"), b.marker("ends"))
	}
	return 0, 0, nil
}

// edit returns the change that adds the block to a file or brings it up to date, or with undo takes it out.
//
// An empty line parts the block from the rest, even in a file that is empty. So a file that holds nothing else was
// made for the block, and may go with it. An empty .zshrc has a use.
func (b block) edit(path string, undo bool) (userfile.Change, error) {
	old, err := userfile.Read(path)
	if err == nil && strings.Contains(old, "\x00") {
		err = errors.New("it is not UTF-8")
	}
	var start, end int
	if err == nil {
		start, end, err = b.find(old)
	}
	if err != nil {
		return userfile.Change{}, fmt.Errorf("%s: %w", Short(path), err)
	}
	change := userfile.Change{Path: path, Old: old, New: old, Mode: 0o644}
	fitted := func(lines string) string {
		if b.isForShell {
			return lines
		}
		return userfile.WithLineEnds(old, lines)
	}
	text := fitted(b.text())
	switch at := b.place(old); {
	case undo && start < end:
		change.New = userfile.CutParagraph(old, start, end)
		change.IsEmptied = end-start == len(old)
	case undo:
	case start < end:
		change.New = old[:start] + text + old[end:]
	case !exists(path):
		change.New = text
	case at == 0:
		change.New = text + fitted("\n") + old
	default:
		gap := "\n"
		if !strings.HasSuffix(old[:at], "\n") {
			gap = "\n\n"
		}
		change.New = old[:at] + fitted(gap) + text + old[at:]
	}
	return change, nil
}

func atEnd(text string) int { return len(text) }

// putBlock adds the step for a block. That reads the file again, since an earlier step may have changed it through a link.
func (p *Part) putBlock(b block, path string, undo bool) {
	planned, err := b.edit(path, undo)
	p.Lacks = errors.Join(p.Lacks, err)
	if planned.New == planned.Old {
		return
	}
	step := stepFor(planned)
	step.Do = func(context.Context) (string, error) {
		change, err := b.edit(path, undo)
		if err != nil || change.New == change.Old {
			return "", err
		}
		return change.Apply()
	}
	p.Steps = append(p.Steps, step)
}

// usersCode returns a file's text without the block and without comments.
func (b block) usersCode(path string) string {
	text, _ := userfile.Read(path) // Whoever changes the file reports that it cannot be read.
	start, end, _ := b.find(text)
	var code strings.Builder
	for line := range strings.Lines(text[:start] + text[end:]) {
		if !strings.HasPrefix(strings.TrimLeft(line, " \t"+userfile.ByteOrderMark), b.comment[:1]) {
			code.WriteString(line)
		}
	}
	return code.String()
}
