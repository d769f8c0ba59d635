// Package digest shortens a long output to what an agent needs of it.
//
// Most output keeps its start and its end. A failing build or test run becomes a report, in these steps:
//
//  1. lines.go picks the lines that are worth a close look, with the help of alarm.go.
//  2. kinds.go tells what each line is. Its table is the place to teach it another tool's noise.
//  3. said.go finds the lines that only say what a parsed problem says.
//  4. problems.go lists the problems, choose.go ranks the other lines, and render.go writes those that fit.
package digest

import (
	"slices"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// Problem is one that termlsp has parsed from the output. All of its text is redacted already.
type Problem struct {
	File         string // relative
	Line, Column int
	Severity     record.Severity
	Message      string // may have many lines
	Test         string
	Heading      string // the line of output with which its report starts
	Code         string // the tool's name for the rule; may be empty
}

func (p Problem) isError() bool { return p.Severity == record.Error }

// Output is what a command has printed.
type Output struct {
	Text      string // exact and redacted, as the terminal shows it
	FirstLine int    // the number of Text's first line within the whole output, from 1
	Problems  []Problem
	Failed    bool   // The command has exited with a failure.
	Dir       string // what the problems' files are relative to; may be empty
}

// shortBytes is the size up to which folding saves too little to be worth an agent's doubt.
const shortBytes = 2048

// wideRuler is one that a tool has drawn across an agent's wide terminal. On a pipe it would be narrower.
var wideRuler = lazy.Regexp(`⎯{81,}|─{81,}|={81,}|_{81,}`)

func narrowed(ruler string) string { return string([]rune(ruler)[:3]) }

// Make returns what an agent is shown of an output, in at most maxBytes, and whether that is the whole text.
func Make(output Output, maxBytes int) (text string, isWhole bool) {
	fits := len(output.Text) <= maxBytes
	hasErrors := slices.ContainsFunc(output.Problems, Problem.isError)
	if fits && !hasErrors {
		return output.Text, true
	}
	if fits && len(output.Text) <= shortBytes {
		return wideRuler().ReplaceAllStringFunc(output.Text, narrowed), true
	}
	mayBeReport := hasErrors || output.Failed && !isDiff(output.Text)
	lines := readLines(output.Text, max(output.FirstLine, 1), mayBeReport)
	if !mayBeReport {
		return startAndEnd(lines, maxBytes), false
	}

	classify(lines, output.Dir)
	entries := markSaid(lines, output.Problems, output.Dir)
	switch {
	case isMostlyUnknown(lines) && fits: // The command may have printed a file, say, before it failed.
		return output.Text, true
	case isMostlyUnknown(lines) && !hasErrors:
		return startAndEnd(lines, maxBytes), false
	}
	text = report(lines, entries, maxBytes)
	if fits && len(text) >= len(output.Text) {
		return output.Text, true
	}
	return text, false
}

// report returns the problems, and then what else is worth reading.
func report(lines []line, entries []*entry, maxBytes int) string {
	hasErrors := len(entries) > 0 && entries[0].isError()
	needed, others := rank(lines)
	if hasErrors {
		others = upTo(lines, others, otherBytes)
	}
	rest := page{lines: lines, isReport: true, lineBytes: min(reportLineBytes, maxBytes/4)}
	// However many problems there are, the errors that the parser has missed keep some room.
	reserved := len(rest.fit(needed, maxBytes*2/5))
	list := listProblems(entries, maxBytes-reserved)
	return list + rest.fit(slices.Concat(needed, others), maxBytes-len(list))
}

// startAndEnd returns the two ends of an output as they are, and any errors that were noticed between them.
func startAndEnd(lines []line, maxBytes int) string {
	const maxSharers = 3 // A long line leaves room for the first and the last.
	whole := page{lines: lines, lineBytes: maxBytes/min(len(lines), maxSharers) - 2*noteBytes}
	errors := errorsWithContext(lines)
	if len(errors) > 0 {
		distance := distances(lines)
		needed, others := rank(lines)
		others = slices.DeleteFunc(others, func(i int) bool { return distance[i] > linesAfter && lines[i].kind != frame })
		errors = upTo(lines, slices.Concat(needed, others), maxBytes*2/3)
	}
	return whole.fit(slices.Concat([]int{0, len(lines) - 1}, errors, whole.fromBothEnds()), maxBytes)
}
