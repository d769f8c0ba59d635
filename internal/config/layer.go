package config

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
)

const (
	// maxProblems limits the problems of one source. A file that is no settings file could give thousands.
	maxProblems = 20
	// maxDepth and maxTableName end the search for keys in nested tables. No key comes near either.
	maxDepth     = 6
	maxTableName = 100
)

// document is a source as parsed, before its keys are known.
type document struct {
	source     string
	projectDir string // empty unless this is a project's file
	tree       map[string]any
	lines      map[string]int // by dotted name as written, or by [entryName]
	prefix     string         // of the names in lines, when tree is one entry of a list
}

// layer is what one source sets, and what is wrong with it.
type layer struct {
	source   string
	values   []assignment
	problems []Problem
	faults   faults
}

// faults names the sections that have lost a value which may have been a strict one. Such a section fails closed.
type faults struct {
	ai      *Problem // the first bad value of a private key, or why the source could not be read
	history bool
	policy  bool
	browser bool
}

func (f *faults) add(other faults) {
	f.ai = cmp.Or(f.ai, other.ai)
	f.history = f.history || other.history
	f.policy = f.policy || other.policy
	f.browser = f.browser || other.browser
}

// failClosed makes each section with a fault at least as strict as its lost value could have been.
func (f *faults) failClosed(settings *Settings) {
	settings.AI.blocker = f.ai
	if f.history {
		settings.History.Enabled = false
	}
	if f.policy { // The lost rule may have denied a command, so every command needs a yes.
		settings.Policy.Confirm = "low"
		settings.Policy.Allow = nil
	}
	if f.browser {
		settings.Browser.askAlways()
	}
}

// assignment is a value that has been converted to its key's type.
type assignment struct {
	key   *key
	value any
	line  int
}

// entry is a key and its value as the user wrote them.
type entry struct {
	name string
	raw  any
	line int
}

// decode matches a document against the keys. A bad entry is left out, and the others still apply.
func (s *keySet) decode(doc document) layer {
	l := layer{source: doc.source}
	spellings := map[*key]string{}
	for _, e := range s.entries(doc) {
		k := s.byName[normalize(e.name)]
		switch {
		case k == nil:
			l.rejectUnknown(s, e)
		case doc.projectDir != "" && k.project == "":
			l.addProblem(Problem{Line: e.line, Key: k.name, Warning: true,
				Message: "ignored: a project file cannot set this; move it to your own settings file"})
		case doc.source == clientSource && k.deniedToClient:
			l.addProblem(Problem{Key: k.name, Warning: true,
				Message: "a client cannot set this; move it to your own settings file"})
		case spellings[k] != "":
			l.values = slices.DeleteFunc(l.values, func(a assignment) bool { return a.key == k })
			l.reject(k, e, fmt.Sprintf("is set twice, as %s and as %s; keep one",
				displayName(spellings[k]), displayName(e.name)))
		default:
			spellings[k] = e.name
			if k.fields != nil {
				l.assignTables(k, e, doc)
			} else {
				l.assign(k, e, doc.projectDir)
			}
		}
	}
	return l
}

// entries lists a document's values in the order written.
func (s *keySet) entries(doc document) []entry {
	entries := s.flatten(doc, doc.tree, nil, nil)
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.line, b.line) })
	return entries
}

// flatten appends the values under a table to entries, by their dotted names.
func (s *keySet) flatten(doc document, table map[string]any, path []string, entries []entry) []entry {
	for _, part := range slices.Sorted(maps.Keys(table)) {
		raw := table[part]
		here := append(slices.Clip(path), part)
		name := strings.Join(here, ".")
		known := s.byName[normalize(name)] != nil
		inner, isTable := raw.(map[string]any)
		switch {
		case isUnset(raw):
		case !known && isEmptyTable(raw) && s.sections[normalize(name)]: // An empty section sets nothing.
		case !known && isTable && len(here) < maxDepth && len(name) < maxTableName:
			entries = s.flatten(doc, inner, here, entries)
		default:
			entries = append(entries, entry{name: name, raw: raw, line: doc.lines[doc.prefix+name]})
		}
	}
	return entries
}

func (l *layer) assign(k *key, e entry, projectDir string) {
	value, err := k.convert(e.raw, projectDir)
	if err != nil {
		l.reject(k, e, err.Error())
	}
	if value != nil {
		l.values = append(l.values, assignment{key: k, value: value, line: e.line})
	}
}

// reject records a bad value, and the fault that it causes.
func (l *layer) reject(k *key, e entry, message string) {
	problem := Problem{Source: l.source, Line: e.line, Key: k.name, Message: message}
	switch section, _, _ := strings.Cut(k.name, "."); {
	case section == "policy":
		l.faults.policy = true
	case section == "browser":
		l.faults.browser = true
	case k.private && section == "history":
		l.faults.history = true
	case k.private:
		l.faults.ai = cmp.Or(l.faults.ai, &problem)
	}
	l.addProblem(problem)
}

func (l *layer) rejectUnknown(keys *keySet, e entry) {
	// A whole section that is no table, as in policy = "strict", loses every key in it.
	l.faults.add(faults{policy: normalize(e.name) == "policy", browser: normalize(e.name) == "browser"})
	if len(l.problems) > maxProblems {
		return
	}
	name := displayName(e.name)
	if keys.sections[normalize(name)] {
		l.addProblem(Problem{Line: e.line, Key: name, Message: "must be a table of keys, such as [" + name + "]"})
		return
	}
	message := "unknown key; did you mean " + keys.nearest(name) + "?"
	l.addProblem(Problem{Line: e.line, Key: name, Message: message, Warning: true})
}

func (l *layer) addProblem(problem Problem) {
	if len(l.problems) > maxProblems {
		return
	}
	if len(l.problems) == maxProblems {
		problem = Problem{Line: problem.Line, Message: "more problems follow; they are not listed", Warning: true}
	}
	problem.Source = l.source
	l.problems = append(l.problems, problem)
}

// defaults stores every default in root.
func (s *keySet) defaults(root reflect.Value) {
	for _, k := range s.all {
		if k.defaultValue != nil {
			k.set(root, k.defaultValue)
		}
	}
}

// apply stores the layer's values in root. It skips a client's value that loosens a key which a client may only lower.
func (l *layer) apply(root reflect.Value) {
	for _, a := range l.values {
		mayOnlyLower := l.source == clientSource && a.key.clientLowers
		if !mayOnlyLower || !a.key.loosens(root, a.value) {
			a.key.set(root, a.value)
		}
	}
}

// forbidsRunning reports whether the layer itself says run.enabled = false, which is also the default.
func (l *layer) forbidsRunning() bool {
	return slices.ContainsFunc(l.values, func(a assignment) bool {
		return a.key.name == "run.enabled" && a.value == false
	})
}

// tighten stores those of a project's values that loosen nothing, and warns of the others.
func (l *layer) tighten(root reflect.Value) (refused []Problem) {
	for _, a := range l.values {
		if a.key.project == projectLowers && a.key.loosens(root, a.value) {
			current := root.FieldByIndex(a.key.index)
			refused = append(refused, Problem{Source: l.source, Line: a.line, Key: a.key.name, Warning: true,
				Message: fmt.Sprintf("ignored: a project file can only lower this, and it is %v", current)})
			continue
		}
		a.key.set(root, a.value)
	}
	return refused
}
