package buffer

import (
	"slices"
	"unicode/utf8"

	"github.com/mattn/go-runewidth"
)

// row is one row of the screen, held as UTF-8 so that printing it and scrolling it off are plain copies.
type row struct {
	text    []byte
	width   int    // the columns that text fills
	wrapped bool   // whether the line goes on in the next row
	redrawn bool   // whether any of its text has been written over or erased
	stamp   uint64 // the screen's clock at the last change
}

// widths ignores the locale: the programs whose output we read may run under another.
var widths = runewidth.Condition{StrictEmojiNeutral: true}

func runeWidth(r rune) int {
	const firstCombining = 0x300 // Every character before this one is one column wide.
	if r < firstCombining {
		return 1
	}
	return widths.RuneWidth(r)
}

func (r *row) clear() { *r = row{text: r.text[:0]} }

// locate finds the character that covers a column: its offset in text, and the column at which
// it starts. Combining marks stay with the character before them.
func (r *row) locate(column int) (offset, start int) {
	if column >= r.width {
		return len(r.text), r.width
	}
	if len(r.text) == r.width { // The row is all ASCII.
		return column, column
	}
	for offset < len(r.text) {
		char, size := utf8.DecodeRune(r.text[offset:])
		width := runeWidth(char)
		if start+width > column {
			break
		}
		offset += size
		start += width
	}
	return offset, start
}

// split makes a column the start of a character, by padding or by blanking the wide character
// that straddles it, and returns its offset.
func (r *row) split(column int) int {
	for ; r.width < column; r.width++ {
		r.text = append(r.text, ' ')
	}
	offset, start := r.locate(column)
	if start == column {
		return offset
	}
	end, _ := r.locate(column + 1)
	r.text = slices.Replace(r.text, offset, end, ' ', ' ')
	return offset + 1
}

// replace puts text of the given width in place of the columns from up to to.
func (r *row) replace(from, to int, text []byte, width int) {
	start := r.split(from)
	to = min(to, r.width)
	end := r.split(to)
	r.text = slices.Replace(r.text, start, end, text...)
	r.width += width - (to - from)
}

// cut drops the columns from the given one on.
func (r *row) cut(column int) {
	if column < r.width {
		end := r.split(column)
		r.text = r.text[:end]
		r.width = column
		r.redrawn = column > 0
	}
}

// from returns the text from a column on.
func (r *row) from(column int) []byte {
	offset, _ := r.locate(column)
	return r.text[offset:]
}
