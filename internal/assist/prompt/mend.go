package prompt

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/changes"
	"github.com/termlsp/termlsp/internal/record"
)

// Problem is what a model is asked to mend.
type Problem struct {
	Message string
	Places  []record.Place // the marked one first
	Dir     string         // where the names of files start
	Read    func(path string) string
	Redact  func(string) string
}

// These are how much source the model gets: lines on each side of the first place and of the others, and places.
const (
	linesRoundMark    = 30
	linesRoundRelated = 12
	maxPlaces         = 4
)

// Mend asks for a patch. Package patch reads the reply.
func Mend(scene Scene, problem Problem, budget clip.Budget) Prompt {
	const system = "You mend one problem in a project with the smallest change that removes its cause. " +
		"Do not weaken a test or silence a check."
	const task = "Say in one sentence what is wrong. Then give a unified diff in a code block marked diff, with " +
		"`--- a/FILE`, `+++ b/FILE` and `@@` lines. Name each file as above. Copy the unchanged and the removed lines " +
		"exactly, with two unchanged lines round each change. If what you were shown is not enough, say so, " +
		"and give no diff."
	sections := []Section{{Title: "The problem", Text: problem.Message}}
	var shown []record.Place
	reach := linesRoundMark
	// Any that is too long would lose its middle, which is the place itself.
	room := budget.Part(sectionShare / 2)
	for _, place := range problem.Places {
		isShown := slices.ContainsFunc(shown, func(earlier record.Place) bool {
			return earlier.Path == place.Path && max(earlier.Line-place.Line, place.Line-earlier.Line) < linesRoundRelated
		})
		if !isShown && len(shown) < maxPlaces {
			sections = append(sections, problem.excerpt(place, reach, room))
			shown = append(shown, place)
			reach = linesRoundRelated
			room = room.Part(sectionShare)
		}
	}
	scene.Sources = ""
	return Task(system, scene, sections, task, budget)
}

func (p Problem) excerpt(place record.Place, reach int, room clip.Budget) Section {
	lines := releasedLines(p.Read(place.Path), place.Line-reach, place.Line+reach, p.Redact)
	first := max(1, place.Line-reach)
	for len(lines) > 1 && !room.Fits(strings.Join(lines, "\n")) {
		if above, below := place.Line-first, first+len(lines)-1-place.Line; above > below {
			lines = lines[1:]
			first++
		} else {
			lines = lines[:len(lines)-1]
		}
	}
	name := p.Redact(nameFrom(p.Dir, place.Path))
	title := fmt.Sprintf("%q from line %d on; the problem names line %d", name, first, place.Line)
	return Section{Title: title, Text: strings.Join(lines, "\n")}
}

// Changes gives each file's diff a section. Both versions are masked whole, since a part of a secret is not recognised.
func Changes(files []changes.File, since, dir string, redact func(string) string) (sections []Section) {
	for _, f := range files {
		if text := Diff(f.Path, dir, redact(f.Before), redact(f.After)); text != "" {
			sections = append(sections, Section{Title: "Changed " + since, Text: strings.TrimSuffix(redact(text), "\n")})
		}
	}
	return sections
}

// Diff is the unified diff between two versions of a file, which it names from a directory. It is empty for equal ones.
func Diff(path, dir, before, after string) string {
	name := nameFrom(dir, path)
	_, text, _ := strings.Cut(string(diff.Diff("a/"+name, []byte(before), "b/"+name, []byte(after))), "\n")
	return text
}
