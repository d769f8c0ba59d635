package runner

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/record"
)

// readPosition is how far a client has read a run's output. A program can redraw what is on its screen, so an
// offset alone does not say what is new.
type readPosition struct {
	cursor int64
	tail   string // This stood before the cursor when the client read it.
	// skipsCleared says that the client does not want what the program has cleared from the screen.
	skipsCleared bool
}

const (
	// maxTailBytes covers an agent's screen of ASCII text. A larger screen, or one with other characters, can be
	// redrawn before the tail. If that shifts the tail, the client gets text again that it has read. If it does not,
	// the client misses the change.
	maxTailBytes = 16 << 10
	// maxPositions bounds the tails that a run keeps. An older cursor still gives the output after it, but not the
	// lines before it that have been redrawn.
	maxPositions = 8
)

// endPosition returns the position at the end of a run's output. Its tail is shorter if less output is kept.
func endPosition(run record.Run) readPosition {
	for length := int64(maxTailBytes); length > 0; length /= 2 {
		if tail, omitted := outputAfter(run, run.Cursor-length); omitted == 0 {
			return readPosition{cursor: run.Cursor, tail: strings.Clone(tail)}
		}
	}
	return readPosition{cursor: run.Cursor}
}

// savePosition keeps the end of the output that a client is about to be shown, for when it comes back.
func (e *execution) savePosition(run record.Run) {
	if run.Cursor == 0 || run.Over() {
		return
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.positions = slices.DeleteFunc(e.positions, func(p readPosition) bool { return p.cursor == run.Cursor })
	e.positions = append(e.positions, endPosition(run))
	if len(e.positions) > maxPositions {
		e.positions = e.positions[1:]
	}
}

// findPosition returns the saved position with a cursor, or else one that has no tail.
func (e *execution) findPosition(cursor int64) readPosition {
	e.mu.Lock()
	defer e.mu.Unlock()
	if at := slices.IndexFunc(e.positions, func(p readPosition) bool { return p.cursor == cursor }); at >= 0 {
		return e.positions[at]
	}
	return readPosition{cursor: cursor}
}

// firstUnread returns the offset of what is new and wanted.
func (p readPosition) firstUnread(run record.Run) int64 {
	return p.pastCleared(run, p.firstChanged(run))
}

// pastCleared moves an offset on to the mark of the last clearing, if the client skips what is before that.
func (p readPosition) pastCleared(run record.Run, offset int64) int64 {
	const markLine = "\n" + buffer.ClearMark
	if !p.skipsCleared || run.Command == nil {
		return offset
	}
	index := strings.LastIndex(run.Command.Output, markLine)
	if index < 0 {
		return offset
	}
	mark := buffer.Offset(run.Command.Output, run.Command.OmittedBytes, index)
	if offset < mark {
		return mark
	}
	return max(offset, mark+int64(len(markLine))) // The client has read all that was cleared, and needs no mark.
}

// firstChanged returns the cursor, or the start of the first line that has been redrawn.
func (p readPosition) firstChanged(run record.Run) int64 {
	start := p.cursor - int64(len(p.tail))
	now, omitted := outputAfter(run, start)
	unchanged := p.tail[:commonPrefixLength(p.tail, now)]
	switch {
	case len(unchanged) == len(p.tail) || omitted > 0:
		return p.cursor
	case strings.Contains(unchanged, "\n"):
		return start + int64(strings.LastIndexByte(unchanged, '\n'))
	}
	return 0 // Even the tail's first line has changed, as when a person's screen is cleared.
}

// stream passes on what is new, and returns how far that went. A redrawn line comes as a further line.
func (p readPosition) stream(run record.Run, onText func(string)) readPosition {
	offset := p.firstUnread(run)
	text, _ := outputAfter(run, offset)
	if text == "" {
		return p
	}
	if offset == 0 && p.cursor > 0 {
		text = "\n" + text
	}
	onText(text)
	return endPosition(run)
}

// commonPrefixLength counts bytes, and never ends within a character of b.
func commonPrefixLength(a, b string) (length int) {
	for length < len(a) && length < len(b) && a[length] == b[length] {
		length++
	}
	for length > 0 && length < len(b) && !utf8.RuneStart(b[length]) {
		length--
	}
	return length
}

func outputAfter(run record.Run, cursor int64) (text string, omitted int64) {
	if run.Command == nil {
		return "", 0
	}
	return buffer.After(run.Command.Output, run.Command.OmittedBytes, cursor)
}

// forClient returns a run without the output before a cursor, and without what is not text. redact may be nil.
func forClient(run record.Run, cursor int64, redact func(record.Command) record.Command) record.Run {
	if run.Command == nil {
		return run
	}
	command := *run.Command
	if run.Screen != "" {
		command.Output = run.Screen
		command.OmittedBytes = 0
		cursor = 0
	}
	text, omitted := buffer.After(command.Output, command.OmittedBytes, cursor)
	head, text := redactApart(command, text, redact)
	if cursor > 0 && strings.HasPrefix(text, "\n") { // That ends the line which the client has read.
		head += "\n"
		text = text[1:]
	}
	run.FirstLine = 1 + strings.Count(head, "\n")
	text, cutBytes := withoutBinary(text)
	command.Output = text
	command.OmittedBytes = omitted + int64(cutBytes)
	run.Command = &command
	if run.Screen != "" {
		run.Screen = text
	}
	return run
}

// redactApart redacts the end of a command's output as a part of the whole, since a secret may start before it. It
// also returns what comes before that end.
func redactApart(command record.Command, tail string, redact func(record.Command) record.Command) (before, after string) {
	redactText := func(text string) string {
		if redact == nil {
			return text
		}
		part := command
		part.Output = text
		return redact(part).Output
	}
	head, isSuffix := strings.CutSuffix(command.Output, tail)
	if !isSuffix || head == "" {
		return "", redactText(tail)
	}
	whole := redactText(command.Output)
	at := commonPrefixLength(redactText(head), whole)
	return whole[:at], whole[at:]
}

// withoutBinary cuts the lines from the first that is not UTF-8 to the last, if the bad bytes are many and dense.
func withoutBinary(text string) (kept string, cutBytes int) {
	const (
		bad = string(utf8.RuneError) // The screen puts this in place of a bad byte.
		// Binary output has at least minCount of them, on average at most maxSpacing bytes apart.
		minCount   = 32
		maxSpacing = 12
	)
	first := strings.Index(text, bad)
	last := strings.LastIndex(text, bad)
	if count := strings.Count(text, bad); count < minCount || count*maxSpacing < last-first {
		return text, 0
	}
	head := text[:strings.LastIndexByte(text[:first], '\n')+1]
	_, tail, _ := strings.Cut(text[last:], "\n")
	kept = strings.TrimSuffix(head+"[… binary output omitted …]\n"+tail, "\n")
	return kept, len(text) - len(head) - len(tail)
}
