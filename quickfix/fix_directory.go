package quickfix

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

// wrongDirectory moves a project's tool to where its project is.
func (q *inquiry) wrongDirectory() (found []proposal) {
	if !q.output.says(words().Complaints.NoProject...) {
		return nil
	}
	for _, s := range q.slots {
		tool := grammar.Find(s.Text)
		if s.Kind != grammar.Program || tool == nil {
			continue
		}
		markers := strings.Fields(tool.Marker)
		if tool.Scripts != "" {
			markers = []string{"package.json"}
		}
		if len(markers) == 0 || inventory.Above(s.Dir, markers...) == s.Dir {
			continue
		}
		var places []string
		for _, marker := range markers {
			for _, file := range inventory.Below(s.Dir, marker) {
				places = append(places, path.Dir(file))
			}
		}
		if above := inventory.Above(s.Dir, markers...); above != "" && above != q.Home {
			if place, err := filepath.Rel(s.Dir, above); err == nil {
				places = slices.Insert(places, 0, filepath.ToSlash(place))
			}
		}
		if len(places) > maxMatches {
			continue
		}
		for i, place := range places {
			p := q.before(s.Call, "cd "+q.line.Quote(asOperand(place)), 0.6+float64(i)/100, "its project is in %s", place)
			p.final = false
			p.support = byDisk
			p.guesses = []guess{{text: asOperand(place)}}
			there := q.about(p.line)
			if slices.ContainsFunc(there.slots, func(other slot) bool {
				return (other.Kind == grammar.Script || other.Kind == grammar.Target) && !there.sound(other)
			}) {
				p.cost += 0.7
			}
			found = append(found, p)
		}
	}
	return found
}
