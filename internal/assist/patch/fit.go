package patch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/problems/suggest"
	"github.com/termlsp/termlsp/internal/record"
)

// Fitted is what a patch does to one file.
type Fitted struct {
	Source  *suggest.Source
	After   []string // all its lines
	Changes []record.Change
}

// Fit places every hunk, or says why it cannot. open returns a file by its name in the diff, the same one each time.
func (p Patch) Fit(open func(name string) (*suggest.Source, error)) (files []Fitted, _ error) {
	blocks := map[*suggest.Source][]block{}
	for _, h := range p {
		source, err := open(h.File)
		if err != nil {
			return nil, err
		}
		at, err := h.place(source.Lines)
		if err != nil {
			return nil, err
		}
		if blocks[source] == nil {
			files = append(files, Fitted{Source: source})
		}
		blocks[source] = append(blocks[source], h.blocks(at)...)
	}
	for i := range files {
		if err := files[i].apply(blocks[files[i].Source]); err != nil {
			return nil, err
		}
	}
	return files, nil
}

// place returns the index of the line at which a hunk starts.
func (h Hunk) place(lines []string) (int, error) {
	before := h.side('-')
	places := placesOf(before, lines)
	// A hunk that only adds lines at one of its ends would fit again once it has been applied.
	after := h.side('+')
	for _, applied := range placesOf(after, lines) {
		places = slices.DeleteFunc(places, func(at int) bool {
			return len(after) > len(before) && at >= applied && at+len(before) <= applied+len(after)
		})
	}
	switch {
	case len(before) == 0:
		return 0, fmt.Errorf("the patch does not say where in %s its lines go", h.File)
	case len(places) == 0:
		return 0, fmt.Errorf("the patch does not apply: %s does not have the lines that it expects", h.File)
	case len(places) == 1:
		return places[0], nil
	case slices.Contains(places, h.Line-1):
		return h.Line - 1, nil
	}
	return 0, fmt.Errorf("the patch does not apply: it fits %d places in %s", len(places), h.File)
}

// placesOf ignores the blanks at the end of a line, which a model does not see.
func placesOf(wanted, lines []string) (places []int) {
	isSame := func(a, b string) bool { return strings.TrimRight(a, " \t") == strings.TrimRight(b, " \t") }
	for at := 0; at+len(wanted) <= len(lines); at++ {
		if slices.EqualFunc(wanted, lines[at:at+len(wanted)], isSame) {
			places = append(places, at)
		}
	}
	return places
}

// block is changed lines that follow one another.
type block struct {
	at, removed int // at is an index
	added       []string
}

func (h Hunk) blocks(at int) (blocks []block) {
	isOpen := false
	for _, line := range h.Lines {
		if line.Sign != ' ' && !isOpen {
			blocks = append(blocks, block{at: at})
		}
		isOpen = line.Sign != ' '
		switch line.Sign {
		case '+':
			blocks[len(blocks)-1].added = append(blocks[len(blocks)-1].added, line.Text)
			continue
		case '-':
			blocks[len(blocks)-1].removed++
		}
		at++
	}
	return blocks
}

func (f *Fitted) apply(blocks []block) error {
	slices.SortStableFunc(blocks, func(a, b block) int { return a.at - b.at })
	from := 0
	for i, b := range blocks {
		if b.at < from || i > 0 && b.at == blocks[i-1].at {
			return fmt.Errorf("the patch does not apply: it changes line %d twice", b.at+1)
		}
		f.After = slices.Concat(f.After, f.Source.Lines[from:b.at], b.added)
		f.Changes = append(f.Changes, f.Source.ReplaceLines(b.at+1, b.removed, b.added)...)
		from = b.at + b.removed
	}
	f.After = append(f.After, f.Source.Lines[from:]...)
	return nil
}
