package config

import (
	"cmp"
	"fmt"
	"reflect"
	"strconv"
	"strings"
)

// validator is the type of an entry in a list of tables.
type validator interface {
	// validate checks what involves several fields, once each has passed alone.
	// It names the key at fault, or none when that is the whole entry.
	validate() (key string, err error)
}

// entryName returns the name of one entry of a list in a document's lines, such as "fixes.rules[0]".
func entryName(list string, index int) string {
	return list + "[" + strconv.Itoa(index) + "]"
}

// assignTables decodes a list of tables. A bad entry is left out, and the others still apply.
func (l *layer) assignTables(k *key, e entry, doc document) {
	entries, ok := toList[map[string]any](e.raw)
	if !ok {
		l.reject(k, e, "must be a list of tables, such as [["+k.name+"]]")
		return
	}
	list := reflect.Zero(k.typ)
	for i, raw := range entries {
		if isUnset(raw) {
			continue
		}
		name := entryName(e.name, i)
		if _, lone := e.raw.(map[string]any); lone {
			name = e.name
		}
		value, problems := k.decodeTable(raw, document{source: doc.source, lines: doc.lines, prefix: name + "."})
		if problems == nil {
			list = reflect.Append(list, value)
		}
		for _, problem := range problems {
			problem.Line = cmp.Or(problem.Line, doc.lines[name], e.line)
			problem.Key = strings.TrimSuffix(k.name+"."+problem.Key, ".")
			problem.Message = fmt.Sprintf("entry %d is dropped: %s", i+1, problem.Message)
			l.addProblem(problem)
		}
	}
	l.values = append(l.values, assignment{key: k, value: list.Interface(), line: e.line})
}

// decodeTable decodes one entry. Even an unknown key spoils it: without a
// misspelt matcher, a rule would match more than was meant.
func (k *key) decodeTable(raw any, doc document) (reflect.Value, []Problem) {
	value := reflect.New(k.typ.Elem()).Elem()
	tree, ok := raw.(map[string]any)
	if !ok {
		return value, []Problem{{Message: "must be a table of keys"}}
	}
	doc.tree = tree
	fields := k.fields.decode(doc)
	if fields.problems != nil {
		return value, fields.problems
	}
	k.fields.defaults(value)
	fields.apply(value)
	name, err := value.Interface().(validator).validate()
	if err == nil {
		return value, nil
	}
	problem := Problem{Key: name, Message: err.Error()}
	for _, a := range fields.values {
		if a.key.name == name {
			problem.Line = a.line
		}
	}
	return value, []Problem{problem}
}

// appendCopies adds tables of these keys to list, sharing no memory with them.
func (s *keySet) appendCopies(list, tables reflect.Value) {
	start := list.Len()
	list.Set(reflect.AppendSlice(list, tables))
	for _, k := range s.all {
		if k.typ.Kind() != reflect.Slice {
			continue
		}
		for i := start; i < list.Len(); i++ {
			k.set(list.Index(i), list.Index(i).FieldByIndex(k.index).Interface())
		}
	}
}

// declaredName returns the key that a name in a document's lines stands for, or "" if there is none.
// For example, "Fixes.rules[0].line_matcher" gives "fixes.rules.lineMatcher".
func (s *keySet) declaredName(name string) string {
	list, rest, inList := strings.Cut(name, "[")
	k := s.byName[normalize(list)]
	if k == nil {
		return ""
	}
	if _, field, _ := strings.Cut(rest, "]."); inList && k.fields != nil {
		return strings.TrimSuffix(k.name+"."+k.fields.declaredName(field), ".")
	}
	return k.name
}
