package config

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/termlsp/termlsp/internal/fuzzy"
)

// These are the values of a `project` tag, which says what a project's file may do to a key.
const (
	projectLowers = "lower"
	projectAdds   = "add"
)

// key is one setting, as the tags of its field declare it. The package's comment explains the tags.
type key struct {
	name           string // dotted, such as "ai.baseUrl"
	index          []int  // of the field, from the root struct
	typ            reflect.Type
	defaultValue   any // nil for none
	min, max       float64
	enum           []string
	check          check
	project        string
	private        bool
	argv           bool
	deniedToClient bool
	clientLowers   bool
	within         string
	fields         *keySet // of each entry, if this is a list of tables
}

// keySet is every key of a settings struct, in the order declared.
type keySet struct {
	all      []*key
	byName   map[string]*key // by normalized name
	sections map[string]bool // by normalized name
}

var settingsKeys = sync.OnceValue(func() *keySet { return keysOf(reflect.TypeFor[Settings]()) })

// keysOf reads the keys of a struct from its fields. It panics on a bad tag, so that any test finds one.
func keysOf(root reflect.Type) *keySet {
	set := &keySet{byName: map[string]*key{}, sections: map[string]bool{}}
	set.addFields(root, "", nil)
	return set
}

func (s *keySet) addFields(section reflect.Type, prefix string, index []int) {
	for field := range section.Fields() {
		if !field.IsExported() || field.Tag.Get("key") == "-" {
			continue
		}
		name, named := field.Tag.Lookup("key")
		if !named {
			name = strings.ToLower(field.Name[:1]) + field.Name[1:]
		}
		name = prefix + name
		at := slices.Concat(index, field.Index)
		if field.Type.Kind() == reflect.Struct {
			s.sections[normalize(name)] = true
			s.addFields(field.Type, name+".", at)
			continue
		}
		k := newKey(name, at, field)
		s.all = append(s.all, k)
		s.byName[normalize(name)] = k
		if k.within != "" {
			s.sections[normalize(k.within)] = true
			s.byName[normalize(k.within+"."+name)] = k
		}
	}
}

func newKey(name string, index []int, field reflect.StructField) *key {
	tag := field.Tag
	k := &key{
		name:           name,
		index:          index,
		typ:            field.Type,
		min:            bound(tag.Get("min"), math.MinInt32),
		max:            bound(tag.Get("max"), math.MaxInt32),
		project:        tag.Get("project"),
		private:        tag.Get("private") == "true",
		argv:           tag.Get("argv") == "true",
		deniedToClient: tag.Get("client") == "false",
		clientLowers:   tag.Get("client") == "lower",
		within:         tag.Get("within"),
	}
	if k.typ.Kind() == reflect.Slice && k.typ.Elem().Kind() == reflect.Struct {
		k.fields = keysOf(k.typ.Elem())
	}
	if values, ok := tag.Lookup("enum"); ok {
		k.enum = strings.Split(values, ",")
	}
	if rule, ok := tag.Lookup("check"); ok {
		k.check = checks[rule]
		if k.check == nil {
			panic("config: " + name + " names an unknown check")
		}
	}
	if text, ok := tag.Lookup("default"); ok {
		k.defaultValue = k.parseDefault(text)
	}
	return k
}

func (k *key) parseDefault(text string) any {
	var raw any = text
	if k.typ.Kind() == reflect.Slice {
		raw = strings.Split(text, ",")
	}
	value, err := k.convert(raw, "")
	if err != nil {
		panic(fmt.Sprintf("config: the default of %s %v", k.name, err))
	}
	return value
}

func bound(tag string, fallback float64) float64 {
	if tag == "" {
		return fallback
	}
	limit, err := strconv.ParseFloat(tag, 64)
	if err != nil {
		panic("config: " + err.Error())
	}
	return limit
}

// normalize makes camelCase, snake_case, kebab-case and any letter case the same.
func normalize(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
}

// nearest names the known key that an unknown one was most likely meant to be.
func (s *keySet) nearest(unknown string) string {
	leaf := func(name string) string { return normalize(name[strings.LastIndexByte(name, '.')+1:]) }
	var all, misplaced []string
	for _, k := range s.all {
		all = append(all, k.name)
		if leaf(k.name) == leaf(unknown) {
			misplaced = append(misplaced, k.name)
		}
	}
	if len(misplaced) > 0 { // The name is right, but it is in the wrong section or in none.
		return fuzzy.Nearest(unknown, misplaced)
	}
	return fuzzy.Nearest(unknown, all)
}

// set stores a converted value in root. It copies, so callers share no memory with the cache.
func (k *key) set(root reflect.Value, value any) {
	field := root.FieldByIndex(k.index)
	v := reflect.ValueOf(value)
	switch k.typ.Kind() {
	case reflect.Pointer:
		field.Set(reflect.New(k.typ.Elem()))
		field.Elem().Set(v)
	case reflect.Slice:
		if k.fields != nil {
			k.fields.appendCopies(field, v)
			return
		}
		if k.project != projectAdds {
			field.SetZero()
		}
		field.Set(reflect.AppendSlice(field, v))
	default:
		field.Set(v)
	}
}

// loosens reports whether value is less strict than what root holds now.
func (k *key) loosens(root reflect.Value, value any) bool {
	current := root.FieldByIndex(k.index)
	switch value := value.(type) {
	case int:
		return int64(value) > current.Int()
	case bool:
		return value && !current.Bool()
	case string:
		return slices.Index(k.enum, value) > slices.Index(k.enum, current.String())
	}
	return true
}
