package verdict

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/problems/testcode"
	"github.com/termlsp/termlsp/internal/record"
)

// This file reads the options that select tests by a mark in their source: pytest's -m, RSpec's --tag and Go's
// -short. They are no filters, because a mark may also be given out of sight. A run with the same option then still
// counts.

// isNarrowedOut reports whether a run had an option that may have left a problem out, and that the run which found
// the problem did not have.
func (j *Judge) isNarrowedOut(check record.Check, subject record.Subject) bool {
	return slices.ContainsFunc(check.Narrower, func(option string) bool {
		if slices.Contains(subject.Narrower, option) || j.changesNothing(option, subject) {
			return false
		}
		switch name, value, _ := strings.Cut(option, " "); {
		case check.Checker == "pytest" && name == "-m":
			return value != "" && !j.hasMarks(value, subject)
		case check.Checker == "rspec" && (name == "-t" || name == "--tag"):
			return !j.hasTag(value, subject)
		case check.Checker == goTest && strings.Contains(name, "short"):
			return j.mayAskForShort(subject)
		}
		return true
	})
}

// hasMarks reports whether a test is sure to be selected by an expression of marks.
func (j *Judge) hasMarks(source string, subject record.Subject) bool {
	file := j.source(subject.Path)
	if _, isDefined := file.Find(subject.Test); !isDefined || slices.ContainsFunc(j.helpers(subject), addsMarks) {
		return false
	}
	annotations := file.Annotations(subject.Test)
	isSure := !strings.Contains(annotations, "marks=") // Those hold for only some of its parameters.
	e := expression{words: keyword().FindAllString(source, -1), holds: func(mark string) bool {
		isMarked := hasWord(annotations, "mark."+mark)
		// The mark may have a name of its own, as after `slow = pytest.mark.slow`.
		isSure = isSure && (isMarked || !hasWord(annotations, mark) && !isAliased(file, mark))
		return isMarked
	}}
	return e.or() && len(e.words) == 0 && isSure
}

func addsMarks(conftest *testcode.File) bool {
	return slices.ContainsFunc(conftest.Lines, func(line string) bool { return strings.Contains(line, "add_marker") })
}

func isAliased(file *testcode.File, mark string) bool {
	return slices.ContainsFunc(file.Lines, func(line string) bool { return hasWord(line, "= pytest.mark."+mark) })
}

// hasTag reports whether an example is sure to be selected by a tag such as "slow", or by "~slow".
func (j *Judge) hasTag(tag string, subject record.Subject) bool {
	file := j.source(subject.Path)
	tag, isExcluded := strings.CutPrefix(tag, "~")
	if _, isDefined := file.Find(subject.Test); !isDefined || strings.Contains(tag, ":") {
		return false
	}
	annotations := file.Annotations(subject.Test)
	if isExcluded {
		return !hasWord(annotations, tag)
	}
	return hasWord(annotations, ", :"+tag) || hasWord(annotations, ", "+tag+": true")
}

func (j *Judge) mayAskForShort(subject record.Subject) bool {
	file := j.source(subject.Path)
	_, isDefined := file.Find(subject.Test)
	return !isDefined || strings.Contains(file.Reach(subject.Test, j.helpers(subject)), "Short(")
}

// hasWord reports whether a text holds something, with no more of a word after it.
func hasWord(text, word string) bool {
	return slices.ContainsFunc(strings.Split(text, word)[1:], func(after string) bool {
		first := optionWord().FindStringIndex(after)
		return first == nil || first[0] > 0
	})
}
