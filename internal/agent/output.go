package agent

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/agent/digest"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
)

// Digest returns what an agent is shown of a run's redacted output, and whether that is all of it.
func (v View) Digest(ctx context.Context, run record.Run, maxBytes int) (text string, isWhole bool) {
	command := *run.Command
	output := digest.Output{Text: command.Output, FirstLine: run.FirstLine, Failed: command.Failed(), Dir: command.Cwd}
	if run.Screen != "" {
		return digest.Make(digest.Output{Text: run.Screen}, maxBytes)
	}
	locations, _ := v.Analyzer.LocationsOf(ctx, command) // The output stands without them.
	for _, location := range locations {
		file, err := filepath.Rel(command.Cwd, location.Path)
		if err != nil || v.Guard.CheckDir(filepath.Dir(location.Path), privacy.Agent) != nil {
			continue
		}
		output.Problems = append(output.Problems, digest.Problem{
			File: filepath.ToSlash(file), Line: location.Line, Column: location.Start + 1, Severity: location.Severity,
			Message: location.Message, Test: location.Test, Heading: location.Heading, Code: location.Code,
		})
	}
	if _, unmasked, err := v.Core.Command(command.ID); err == nil { // It tells which words of theirs are secrets.
		command = unmasked
	}
	if len(output.Problems) > 0 {
		v.Guard.ScrubQuotes(command, &output.Problems)
	}
	return digest.Make(output, maxBytes)
}

// Selection picks lines of an output. The zero value picks none.
type Selection struct {
	pattern  *regexp.Regexp
	from, to int
}

// Select reads a pattern and a range of lines such as "120-180", "120-" or "120". Either may be empty.
func Select(pattern, lines string) (s Selection, err error) {
	if pattern == "" && lines == "" {
		return s, nil
	}
	if pattern != "" {
		if s.pattern, err = regexp.Compile(pattern); err != nil {
			return s, fmt.Errorf("grep is no RE2 pattern: %w", err)
		}
	}
	s.from, s.to = 1, math.MaxInt
	if lines == "" {
		return s, nil
	}
	from, to, isRange := strings.Cut(lines, "-")
	s.from, err = strconv.Atoi(strings.TrimSpace(from))
	var toErr error
	if !isRange {
		s.to = s.from
	} else if to != "" {
		s.to, toErr = strconv.Atoi(strings.TrimSpace(to))
	}
	if err != nil || toErr != nil || s.from < 1 || s.to < s.from {
		return s, errors.New(`lines must be "FROM-TO", counted from 1, as in "120-180"`)
	}
	return s, nil
}

// IsSet reports whether it picks any lines.
func (s Selection) IsSet() bool { return s.from > 0 }

// Apply returns the picked lines of a text, as many as fit in maxBytes, and a note of how many those are. Lines that
// a pattern has picked have their numbers.
func (s Selection) Apply(text string, maxBytes int) (picked, note string) {
	var shown strings.Builder
	number, found, firstLeftOut := 0, 0, 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		if number < s.from || number > s.to || s.pattern != nil && !s.pattern.MatchString(line) {
			continue
		}
		found++
		if firstLeftOut > 0 {
			continue
		}
		if s.pattern != nil {
			line = strconv.Itoa(number) + ":" + aroundMatches(line, s.pattern)
		}
		switch {
		case shown.Len()+len(line) <= maxBytes:
			shown.WriteString(line + "\n")
		case found == 1:
			shown.WriteString(strings.ToValidUTF8(line[:maxBytes], "") + "… (grep finds the rest of this line)\n")
		default:
			firstLeftOut = number
		}
	}
	note = fmt.Sprintf("%d of %d lines", found, number)
	if firstLeftOut > 0 {
		note += fmt.Sprintf(", of which those from line %d on did not fit", firstLeftOut)
	}
	return strings.TrimSuffix(shown.String(), "\n"), note
}

// aroundMatches shortens a very long line to its first matches, each with what is near it.
func aroundMatches(line string, pattern *regexp.Regexp) string {
	const maxLineBytes, nearBytes, maxMatches = 1000, 200, 8
	if len(line) <= maxLineBytes {
		return line
	}
	var kept strings.Builder
	end := 0
	for _, match := range pattern.FindAllStringIndex(line, maxMatches) {
		start := max(end, match[0]-nearBytes)
		if start > end {
			kept.WriteString("…")
		}
		end = max(start, min(len(line), match[1]+nearBytes))
		kept.WriteString(line[start:end])
	}
	if end < len(line) {
		kept.WriteString("…")
	}
	return strings.ToValidUTF8(kept.String(), "")
}
