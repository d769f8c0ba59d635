package browser

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/console/value"
	"github.com/termlsp/termlsp/internal/fuzzy"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// ErrNoElement is the error of an action whose element has not appeared.
var ErrNoElement = errors.New("no visible element matches")

// elementTimeout is how long an action waits for its element, which a script may be about to add.
const elementTimeout = 5 * time.Second

// frameWith waits for the visible element that a locator means, and returns the frame that has it.
func (a action) frameWith(l locator) (found frame, err error) {
	until := time.Now().Add(timeouts.Limit(elementTimeout))
	err = poll(a.ctx, func() (bool, error) {
		overdue := time.Now().After(until)
		count := 0
		_, err := a.inFrames(l.frame, func(f frame, result any) {
			if count == 0 {
				found = f
			}
			count += int(result.(float64))
		}, "countTargets", l)
		switch {
		case err != nil && overdue:
			return false, err
		case err != nil:
			return false, a.ignoreReload(err)
		case count > 1 && l.Strict:
			list := a.candidates(l, "targets", "use one of")
			return false, fmt.Errorf("%q matches %d elements%s", l.source, count, list)
		case count == 0 && overdue:
			list := a.candidates(l, "nearMisses", "the nearest are")
			return false, fmt.Errorf("%w %q%s", ErrNoElement, l.source, list)
		}
		return count > 0, nil
	})
	return found, err
}

// candidates lists, for the end of an error, the elements from a function of page.js that are most like a locator.
// It lists none of a page that is not shared, since an error may be stored.
func (a action) candidates(l locator, function, heading string) string {
	const maxListed, maxName = 5, 50
	if !a.browser.guard.shares(a.origin) {
		return ""
	}
	elements, _ := a.describe(l.frame, function, l) // The error is of use without them.
	mask := a.browser.options.Privacy.Masker()
	type candidate struct {
		line     string
		distance float64
	}
	var all []candidate
	sought := fmt.Sprintf("%.*s", maxName, l.sought())
	for _, element := range elements {
		name := fmt.Sprintf("%.*s", maxName, mask(field(element, "name")))
		line := fmt.Sprintf("\n%s (%s) %s", field(element, "selector"), field(element, "kind"), name)
		all = append(all, candidate{strings.TrimRight(line, " "), fuzzy.Distance(sought, name)})
	}
	if all == nil {
		return ""
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(a.distance, b.distance) })
	var list strings.Builder
	for _, c := range all[:min(len(all), maxListed)] {
		list.WriteString(c.line)
	}
	return "; " + heading + ":" + list.String()
}

// field returns a field of an object from page.js as text.
func field(object any, name string) string {
	found, _ := value.At(object, name)
	return value.Cell(found)
}

// describe is like [action.gather] for a function that lists objects. Of the choices in an object's field
// selector, it makes one that survives masking, and matches in no other frame.
func (a action) describe(only int, function string, args ...any) ([]any, error) {
	all := []any{}
	var selectors []*selectorField
	frames, err := a.inFrames(only, func(f frame, result any) {
		for _, item := range value.List(result) {
			all = append(all, item)
			object := item.(value.Object)
			at := slices.IndexFunc(object, func(f value.Field) bool { return f.Name == "selector" })
			if at >= 0 && len(value.List(object[at].Value)) > 1 {
				selectors = append(selectors, &selectorField{Field: &object[at], home: f})
			}
		}
	}, function, args...)
	if err != nil {
		return nil, err
	}
	_, _ = a.cookies(a.ctx) // Learn them before masking. If that fails, those that were in requests are still known.
	mask := a.browser.options.Privacy.Masker()
	for _, s := range selectors {
		choices := value.List(s.Value)
		s.Value = choices[0]
		if best := value.Cell(s.Value); mask(best) != best {
			s.Value = choices[1]
		}
	}
	for _, f := range frames {
		a.confine(selectors, f, frames)
	}
	return all, nil
}

// selectorField is the field of an object that has its selector, together with the element's frame.
type selectorField struct {
	*value.Field
	home     frame
	confined bool // It names that frame.
}

// confine puts its own frame's index before each selector that matches in another frame too.
func (a action) confine(selectors []*selectorField, other frame, frames []frame) {
	var strangers []*selectorField
	var steps [][]step
	for _, s := range selectors {
		if s.home.id != other.id && !s.confined {
			l, _ := parseLocator(value.Cell(s.Value)) // page.js writes only what parses.
			strangers = append(strangers, s)
			steps = append(steps, l.Steps)
		}
	}
	if strangers == nil {
		return
	}
	found, err := a.call(other, "findsAny", steps)
	for i, s := range strangers {
		if err != nil || value.List(found)[i] == true { // A frame that has not answered may have a match.
			s.Value = fmt.Sprintf("frame=%d%s%s", slices.Index(frames, s.home), stepSeparator, s.Value)
			s.confined = true
		}
	}
}
