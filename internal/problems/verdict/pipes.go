package verdict

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file tells how much of a step's output has reached the screen, and what the part that has can prove.

// pipedGroup matches the end of a group, a loop or a quoted script that goes into a pipe as a whole.
var pipedGroup = lazy.Regexp(`(?:[)}'"]|\b(?:done|fi))\s*(?:\d>&\d\s*)?\|[^|]`)

// filtersOf returns the programs that a step's output goes through, less those that pass it on as it is.
func (r *Reading) filtersOf(index int) (filters []cmdline.Step, isRedirected bool) {
	steps := r.run.Steps[index:]
	isRedirected = steps[0].Redirected
	first := slices.IndexFunc(steps, func(step cmdline.Step) bool { return step.Then == "|" })
	if first < 0 || first > 0 && !pipedGroup().MatchString(r.run.Command.Line) {
		return nil, isRedirected
	}
	for _, step := range steps[first+1:] {
		isRedirected = isRedirected || step.Redirected
		if !cmdline.OneOf(step.Program(), "tee cat") {
			filters = append(filters, step)
		}
		if step.Then != "|" {
			break
		}
	}
	return filters, isRedirected
}

// isShown reports whether a step's output goes to the screen, cut by none but the given programs. A head or a tail
// that had room to spare has cut nothing.
func (r *Reading) isShown(index int, cutBy ...string) bool {
	filters, isRedirected := r.filtersOf(index)
	isOther := func(filter cmdline.Step) bool { return !slices.Contains(cutBy, filter.Program()) }
	isFull := func(filter cmdline.Step) bool { return !r.hasRoom(filter) }
	return !isRedirected && (!slices.ContainsFunc(filters, isOther) || !slices.ContainsFunc(filters, isFull))
}

// areAllShown is isShown for every step that matters.
func (r *Reading) areAllShown(cutBy ...string) bool {
	for i, step := range r.run.Steps {
		if !IsNoise(step) && !r.isShown(i, cutBy...) {
			return false
		}
	}
	return true
}

// isWhole reports whether all that the line's programs have reported has been read.
func (r *Reading) isWhole() bool { return r.areAllShown() && !r.run.Lossy }

var (
	lineLimit = lazy.Regexp(`^(?:-n?|--lines=)?(\d+)$`)
	// timeReport matches what bash prints for `time`, which does not go through the pipe.
	timeReport = lazy.Regexp(`(?m)^(?:real|user|sys)\s+\d+m[\d.,]+s$\n?`)
)

// hasRoom reports whether a filter is a head or a tail that would have shown more lines than there are.
func (r *Reading) hasRoom(filter cmdline.Step) bool {
	if !cmdline.OneOf(filter.Program(), "head tail") {
		return false
	}
	limit := 10
	for _, arg := range filter.Args[1:] {
		if m := lineLimit().FindStringSubmatch(arg); m != nil {
			limit = number(m[1])
		} else if arg != "-n" {
			return false
		}
	}
	// The record drops a last line end, and may drop blank lines at its ends.
	const slack = 3
	shown := r.run.Command.Output
	if strings.Contains(r.run.Command.Line, "time ") {
		shown = timeReport().ReplaceAllString(shown, "")
	}
	if strings.TrimSpace(shown) == "" {
		return limit >= slack
	}
	return countLines(shown)+slack < limit
}

// success matches a last line that only a run which has passed ends with.
var success = lazy.Regexp(`(?i)\b(?:build (?:succe|complete)|compiled successfully|successfully (?:built|compiled)|` +
	`built in \d|all (?:\d+ )?(?:tests|checks) passed)|^\[100%\] Built target |` + goPackageOK + `|\[no test files\]$`)

// endsWell reports whether a step's output, whose start a tail has cut off, ends as only that of a pass does. That it
// looks harmless is not enough: a failing run may end with its duration, or with a line of source.
func (r *Reading) endsWell(index int) bool {
	if !r.isShown(index, "tail") {
		return false
	}
	output := strings.TrimSpace(r.run.Command.Output)
	lastLine := output[strings.LastIndexByte(output, '\n')+1:]
	if success().MatchString(strings.ReplaceAll(lastLine, "\t", " ")) {
		return true
	}
	for _, p := range slices.Backward(r.parts) {
		if p.signed {
			return p.isGreen()
		}
	}
	return isSerialMake(r.run.Steps[index]) && lastLine != output
}

// isSerialMake reports whether a step is a make with one job at a time, which tells of a failure in its last two lines.
func isSerialMake(step cmdline.Step) bool {
	isParallel := func(word string) bool {
		isShortOptions := strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--")
		return isShortOptions && strings.Contains(word, "j") || strings.Contains(word, "--jobs") ||
			strings.HasPrefix(word, "MAKEFLAGS=")
	}
	return step.Program() == "make" && !slices.ContainsFunc(slices.Concat(step.Assignments, step.Words), isParallel)
}

// mayLackFailures reports whether a filter may have kept one line of a summary, and dropped another that counts the
// failures.
func (r *Reading) mayLackFailures(p *part) bool {
	// Each of cargo's binaries has a summary of its own.
	isSplit := cmdline.OneOf(p.checker.name, "mocha node unittest") || p.checker.name == cargoTest && p.unit == ""
	if !isSplit {
		return false
	}
	for i, step := range r.run.Steps {
		if !IsNoise(step) && !isGrep(step) && !r.isShown(i, "tail") && !r.keepsFailures(i) {
			return true
		}
	}
	return false
}

// keepsFailures reports whether a step's output goes only through greps that look for failures, among other things.
func (r *Reading) keepsFailures(index int) bool {
	filters, isRedirected := r.filtersOf(index)
	mayDropThem := func(filter cmdline.Step) bool {
		if !isGrep(filter) {
			return filter.Program() != "tail" && !r.hasRoom(filter)
		}
		words := strings.Join(filter.Args[1:], " ")
		return !strings.Contains(strings.ToLower(words), "fail") || droppingOption().MatchString(words)
	}
	return !isRedirected && !slices.ContainsFunc(filters, mayDropThem)
}

// droppingOption matches an option with which grep leaves out lines that match.
var droppingOption = lazy.Regexp(`(?:^| )(?:-[a-zA-Z]*[vm]|--invert|--max-count)`)

func isGrep(step cmdline.Step) bool { return cmdline.OneOf(step.Program(), "grep egrep rg") }
