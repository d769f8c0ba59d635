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
	maxProblems = 20 // of one source; a file that is no settings file could give thousands
	maxDepth    = 6  // of tables; deeper than any key
)

// document is a source as parsed, before its keys are known.
type document struct {
	source     string
	projectDir string // empty unless this is a project's file
	tree       map[string]any
	lines      map[string]int // by dotted name, as written; an entry of a list goes by [entryName]
	prefix     string         // of the names in lines, when tree is one entry of a list
}

// layer is what one source sets, and what is wrong with it.
type layer struct {
	source    string
	values    []assignment
	problems  []Problem
	blocker   *Problem // the first bad value of a private key of [AI]
	noHistory bool     // a private key of [History] is bad, or the source could not be read
	noPolicy  bool     // a key of [Policy] is bad, or the source could not be read
	noBrowser bool     // the same of [Browser]
}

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

// decode matches a document against the keys. A bad entry costs only its own key.
func (s *keySet) decode(doc document) layer {
	l := layer{source: doc.source}
	spellings := map[*key]string{}
	for _, e := range s.entries(doc) {
		k := s.byName[fold(e.name)]
		switch {
		case k == nil:
			l.rejectUnknown(s, e)
		case doc.projectDir != "" && k.project == "":
			l.note(Problem{Line: e.line, Key: k.name, Warning: true,
				Message: "ignored: a project file cannot set this; move it to your own settings file"})
		case doc.source == clientSource && k.notClient:
			l.note(Problem{Key: k.name, Warning: true, Message: "a client cannot set this; move it to your own settings file"})
		case spellings[k] != "":
			l.values = slices.DeleteFunc(l.values, func(a assignment) bool { return a.key == k })
			l.reject(k, e, fmt.Sprintf("is set twice, as %s and as %s; keep one", shownKey(spellings[k]), shownKey(e.name)))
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
		raw, here := table[part], append(slices.Clip(path), part)
		name := strings.Join(here, ".")
		known := s.byName[fold(name)] != nil
		inner, isTable := raw.(map[string]any)
		switch {
		case isUnset(raw), !known && isEmptyTable(raw) && s.sections[fold(name)]:
		case !known && isTable && len(here) < maxDepth && len(name) < 100:
			entries = s.flatten(doc, inner, here, entries)
		default:
			entries = append(entries, entry{name, raw, doc.lines[doc.prefix+name]})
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
		l.values = append(l.values, assignment{k, value, e.line})
	}
}

func (l *layer) reject(k *key, e entry, message string) {
	problem := Problem{Source: l.source, Line: e.line, Key: k.name, Message: message}
	l.noPolicy = l.noPolicy || strings.HasPrefix(k.name, "policy.")
	l.noBrowser = l.noBrowser || strings.HasPrefix(k.name, "browser.")
	if k.private && strings.HasPrefix(k.name, "history.") {
		l.noHistory = true
	} else if k.private && l.blocker == nil {
		l.blocker = &problem
	}
	l.note(problem)
}

func (l *layer) rejectUnknown(keys *keySet, e entry) {
	l.noPolicy = l.noPolicy || fold(e.name) == "policy"
	l.noBrowser = l.noBrowser || fold(e.name) == "browser"
	if len(l.problems) > maxProblems {
		return
	}
	name := shownKey(e.name)
	if keys.sections[fold(name)] {
		l.note(Problem{Line: e.line, Key: name, Message: "must be a table of keys, such as [" + name + "]"})
		return
	}
	l.note(Problem{Line: e.line, Key: name, Message: "unknown key; did you mean " + keys.nearest(name) + "?", Warning: true})
}

func (l *layer) note(problem Problem) {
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
		if k.fallback != nil {
			k.set(root, k.fallback)
		}
	}
}

// apply stores the layer's values in root, but for those with which a client may not loosen it.
func (l *layer) apply(root reflect.Value) {
	for _, a := range l.values {
		if l.source != clientSource || !a.key.clientLowers || !a.key.loosens(root, a.value) {
			a.key.set(root, a.value)
		}
	}
}

// inheritFaults makes a layer as cautious as the faults of another source call for.
func (l *layer) inheritFaults(other layer) {
	if l.blocker == nil {
		l.blocker = other.blocker
	}
	l.noHistory = l.noHistory || other.noHistory
	l.noPolicy = l.noPolicy || other.noPolicy
	l.noBrowser = l.noBrowser || other.noBrowser
}

// forbidsRunning reports whether the layer itself says run.enabled = false, which is also the default.
func (l *layer) forbidsRunning() bool {
	return slices.ContainsFunc(l.values, func(a assignment) bool { return a.key.name == "run.enabled" && a.value == false })
}

// tighten stores those of a project's values that loosen nothing, and warns of the others.
func (l *layer) tighten(root reflect.Value) (refused []Problem) {
	for _, a := range l.values {
		if a.key.project == projectLowers && a.key.loosens(root, a.value) {
			refused = append(refused, Problem{Source: l.source, Line: a.line, Key: a.key.name, Warning: true,
				Message: fmt.Sprintf("ignored: a project file can only lower this, and it is %v", root.FieldByIndex(a.key.index))})
			continue
		}
		a.key.set(root, a.value)
	}
	return refused
}
