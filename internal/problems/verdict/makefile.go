package verdict

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file reads what a plain makefile runs. What takes make itself to work out is left as it is written, so that it
// reads as a word that is computed.

var (
	makeRule       = lazy.Regexp(`(?m)^([\w/-][\w./ -]*):([^=\n].*)?\n((?:\t.*(?:\n|$))*)`)
	makeAssignment = lazy.Regexp(`(?m)^ *(?:export |override )?([\w.]+) *([:?+!]*)= *(.*)$`)
	anyAssignment  = lazy.Regexp(`(?m)^(?:[^\t#=\n]*: )? *(?:export |override )?([\w.]+) *[:?+!]*=`)
	makeReference  = lazy.Regexp(`\$[({](\w+)[)}]`)
	makeSetsUnseen = lazy.Regexp(`(?m)^ *(?:[-s]?include|define) |\$\((?:eval|foreach) `)
	makeCondition  = lazy.Regexp(`(?ms)^if(?:n?eq|n?def)\b.*?^endif.*?\n`)
)

// These bound the work. A makefile with more is generated, and not plain.
const (
	maxPlainBytes = 32 << 10
	maxTargets    = 32
	maxLineBytes  = 2 << 10
	maxNesting    = 3 // of variables, which may refer to themselves
)

// makefile is one that is run with some arguments.
type makefile struct {
	dir       string
	rules     [][]string // each as makeRule matches it
	variables map[string]string
	made      map[string]bool
}

// recipe returns the lines that make is sure to run for its arguments.
func recipe(dir string, args, environment []string) []string {
	text := makefileIn(dir)
	rules := makeRule().FindAllStringSubmatch(makeCondition().ReplaceAllString(text, ""), -1)
	m := makefile{dir: dir, rules: rules, variables: plainVariables(text, environment), made: map[string]bool{}}
	var targets []string
	for _, arg := range args {
		if name, value, isAssignment := strings.Cut(arg, "="); isAssignment {
			m.variables[name] = value
		} else {
			targets = append(targets, arg)
		}
	}
	if len(targets) == 0 && strings.Contains(text, defaultGoal) {
		targets = strings.Fields(m.variables[defaultGoal])
	} else if len(targets) == 0 && len(m.rules) > 0 {
		targets = strings.Fields(m.rules[0][1])[:1]
	}
	return m.lines(targets)
}

func makefileIn(dir string) string {
	text := cmp.Or(readText(filepath.Join(dir, "Makefile")), readText(filepath.Join(dir, "makefile")))
	return strings.ReplaceAll(text, "\\\n", " ")
}

var (
	anyExport   = lazy.Regexp(`(?m)^(?:[^\t#\n]*: *| *)(?:export\b|[-s]?include |\.ONESHELL|\.EXPORT_ALL|PATH\b).*`)
	plainExport = lazy.Regexp(`^export (\w+) *:?= *([^$#]*)$`)
)

// exported returns the variables that make gives to a recipe, unless only make can tell.
func exported(dir string, args []string) (variables []string, areKnown bool) {
	text := makefileIn(dir)
	unconditional := anyExport().FindAllString(makeCondition().ReplaceAllString(text, ""), -1)
	for _, line := range anyExport().FindAllString(text, -1) {
		m := plainExport().FindStringSubmatch(line)
		if m == nil || !slices.Contains(unconditional, line) {
			return nil, false
		}
		variables = append(variables, m[1]+"="+m[2])
	}
	for _, arg := range args {
		if cmdline.IsAssignment(arg) {
			variables = append(variables, arg)
		}
	}
	return variables, !slices.ContainsFunc(variables, isComputed)
}

// inSubshells joins a recipe's lines as make runs them.
func inSubshells(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	return "(" + strings.Join(lines, "\n) && (") + "\n)"
}

const (
	defaultGoal = ".DEFAULT_GOAL"
	// presetVariables have a value though nobody is seen to give them one.
	presetVariables = "MAKE MAKECMDGOALS CC CXX AR RM SHELL CURDIR PWD HOME PATH"
)

// plainVariables returns those that are set once, for all targets and under no condition, and those that the makefile
// leaves to its user.
func plainVariables(text string, environment []string) map[string]string {
	if len(text) > maxPlainBytes {
		text = ""
	}
	counts := map[string]int{}
	for _, m := range anyAssignment().FindAllStringSubmatch(text, -1) {
		counts[m[1]]++
	}
	variables := map[string]string{}
	isUnseen := func(variable string) bool { return strings.HasPrefix(variable, cmdline.Unseen) }
	if !makeSetsUnseen().MatchString(text) && !slices.ContainsFunc(environment, isUnseen) {
		for _, m := range makeReference().FindAllStringSubmatch(text, -1) {
			if counts[m[1]] == 0 && !cmdline.OneOf(m[1], presetVariables) {
				variables[m[1]] = valueIn(environment, m[1], "")
			}
		}
	}
	for _, m := range makeAssignment().FindAllStringSubmatch(makeCondition().ReplaceAllString(text, ""), -1) {
		if counts[m[1]] != 1 || m[2] == "!" {
			continue
		}
		variables[m[1]], _, _ = strings.Cut(m[3], "#")
		if m[2] == "?" {
			variables[m[1]] = valueIn(environment, m[1], variables[m[1]])
		}
	}
	return variables
}

func valueIn(environment []string, name, otherwise string) string {
	for _, variable := range environment {
		if value, isGiven := strings.CutPrefix(variable, name+"="); isGiven {
			return value
		}
	}
	return otherwise
}

// lines returns those of some targets, after those of their prerequisites.
func (m makefile) lines(targets []string) (lines []string) {
	for _, target := range targets {
		if m.made[target] || len(m.made) == maxTargets {
			continue
		}
		m.made[target] = true
		var own []string
		for _, rule := range m.rules {
			if cmdline.OneOf(target, rule[1]) {
				lines = append(lines, m.lines(m.prerequisites(rule[2]))...)
				own = slices.AppendSeq(own, strings.Lines(rule[3]))
			}
		}
		for _, line := range own {
			line = strings.TrimSpace(strings.TrimLeft(m.expand(line), "\t@"))
			if rest, mayFail := strings.CutPrefix(line, "-"); mayFail {
				line = rest + " || true"
			}
			lines = append(lines, line)
		}
	}
	return lines
}

// prerequisites reads what follows a rule's colon. It leaves out the files, which may have been up to date.
func (m makefile) prerequisites(text string) []string {
	text, _, _ = strings.Cut(text, "#")
	if strings.Contains(text, "=") {
		return nil
	}
	return slices.DeleteFunc(strings.Fields(m.expand(text)), func(name string) bool {
		return exists(filepath.Join(m.dir, name))
	})
}

func (m makefile) expand(text string) string {
	room := maxLineBytes
	for range maxNesting {
		text = makeReference().ReplaceAllStringFunc(text, func(reference string) string {
			value, isKnown := m.variables[reference[len("$("):len(reference)-1]]
			if !isKnown || len(value) > room {
				return reference
			}
			room -= len(value)
			return value
		})
	}
	return text
}

// makeAssignments returns the variables among make's arguments that a tool reads. make exports them.
func makeAssignments(step cmdline.Step) []string {
	return slices.DeleteFunc(slices.Clone(step.Args[1:]), func(word string) bool {
		isRead := func(t tool) bool { return t.variable != "" && strings.HasPrefix(word, t.variable+"=") }
		return step.Program() != "make" || !slices.ContainsFunc(tools, isRead)
	})
}
