package runner

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/record"
)

// reading is how far a client has read. A program can redraw what is on its screen, so an offset alone does not say.
type reading struct {
	cursor int64
	tail   string // what stood before the cursor then
}

const (
	maxTail     = 16 << 10 // more than a screen
	maxReadings = 8
)

func readingOf(run record.Run) reading {
	for length := int64(maxTail); length > 0; length /= 2 { // the limit on output may be smaller
		if tail, missing := since(run, run.Cursor-length); missing == 0 {
			return reading{run.Cursor, strings.Clone(tail)}
		}
	}
	return reading{cursor: run.Cursor}
}

// note keeps what a client is about to be shown.
func (u *run) note(run record.Run) {
	if run.Over() || run.Cursor == 0 {
		return
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.readings = slices.DeleteFunc(u.readings, func(old reading) bool { return old.cursor == run.Cursor })
	u.readings = append(u.readings[max(0, len(u.readings)+1-maxReadings):], readingOf(run))
}

func (u *run) recall(cursor int64) reading {
	u.mu.Lock()
	defer u.mu.Unlock()
	if at := slices.IndexFunc(u.readings, func(old reading) bool { return old.cursor == cursor }); at >= 0 {
		return u.readings[at]
	}
	return reading{cursor: cursor}
}

// resume returns the offset of what is new: the cursor, or the start of the first line that has been redrawn since.
func (r reading) resume(run record.Run) int64 {
	start := r.cursor - int64(len(r.tail))
	now, missing := since(run, start)
	kept := r.tail[:commonPrefix(r.tail, now)]
	switch {
	case len(kept) == len(r.tail) || missing > 0:
		return r.cursor
	case strings.Contains(kept, "\n"):
		return start + int64(strings.LastIndexByte(kept, '\n'))
	}
	return 0 // the screen was cleared
}

// stream passes on what is new, and returns how far that went. A redrawn line comes as a further line.
func (r reading) stream(run record.Run, onText func(string)) reading {
	offset := r.resume(run)
	text, _ := since(run, offset)
	if text == "" {
		return r
	} else if offset == 0 && r.cursor > 0 {
		text = "\n" + text
	}
	onText(text)
	return readingOf(run)
}

func commonPrefix(a, b string) (length int) {
	for length < len(a) && length < len(b) && a[length] == b[length] {
		length++
	}
	for length > 0 && length < len(b) && !utf8.RuneStart(b[length]) {
		length--
	}
	return length
}

func since(run record.Run, cursor int64) (text string, omitted int64) {
	if run.Command == nil {
		return "", 0
	}
	return buffer.After(run.Command.Output, run.Command.OmittedBytes, cursor)
}

// trimmed leaves out the output before a cursor, and what is not text. mask may be nil.
func trimmed(run record.Run, cursor int64, mask func(record.Command) record.Command) record.Run {
	if run.Command == nil {
		return run
	}
	command := *run.Command
	text, omitted := since(run, cursor)
	redact := func(output string) string {
		part := command
		part.Output = output
		return mask(part).Output
	}
	if before, isSuffix := strings.CutSuffix(command.Output, text); mask != nil && isSuffix && before != "" {
		whole := redact(command.Output)
		text = whole[commonPrefix(redact(before), whole):]
	} else if mask != nil {
		text = redact(text)
	}
	if cursor > 0 {
		text = strings.TrimPrefix(text, "\n") // it ends the line before
	}
	text, cut := withoutBinary(text)
	command.Output, command.OmittedBytes = text, omitted+int64(cut)
	run.Command = &command
	return run
}

// withoutBinary cuts the lines from the first that is not UTF-8 to the last, if they are many.
func withoutBinary(text string) (kept string, cut int) {
	const bad, tolerated, share = string(utf8.RuneError), 32, 12
	first, last := strings.Index(text, bad), strings.LastIndex(text, bad)
	if count := strings.Count(text, bad); count < tolerated || count*share < last-first {
		return text, 0
	}
	head := text[:strings.LastIndexByte(text[:first], '\n')+1]
	_, tail, _ := strings.Cut(text[last:], "\n")
	cut = len(text) - len(head) - len(tail)
	return strings.TrimSuffix(fmt.Sprintf("%s[… binary output omitted …]\n%s", head, tail), "\n"), cut
}
