package policy

import (
	"embed"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/cmdline"
)

//go:embed tables/*.txt
var tableFiles embed.FS

// tableSet is the files under tables, parsed. Each file explains its own form.
type tableSet struct {
	// These come from programs.txt.
	inert, viewers, routine, special map[string]bool
	aliases                          map[string]string
	entries                          map[string][]entry // the forms that raise a program's risk
	readers                          map[string][]entry // the forms in which it only reads
	activations                      map[string][]entry // the forms in which it prints its activation

	places      []pathEntry               // from paths.txt
	products    []product                 // from regenerable.txt
	lists       map[string]names          // from names.txt
	directories map[string]string         // from names.txt: the usual values of variables and commands
	patterns    map[string]*regexp.Regexp // from patterns.txt
}

var tables = sync.OnceValue(func() *tableSet {
	t := &tableSet{
		inert:       map[string]bool{},
		viewers:     map[string]bool{},
		routine:     map[string]bool{},
		special:     map[string]bool{},
		aliases:     map[string]string{},
		entries:     map[string][]entry{},
		readers:     map[string][]entry{},
		activations: map[string][]entry{},
		lists:       map[string]names{},
		directories: map[string]string{},
		patterns:    map[string]*regexp.Regexp{},
	}
	eachLine("programs", t.addProgram)
	eachLine("paths", t.addPlaces)
	eachLine("names", t.addNames)
	eachLine("regenerable", func(section, line string) {
		list, signs, _ := strings.Cut(line, ": ")
		t.products = append(t.products, product{section, strings.Fields(list), strings.Fields(signs)})
	})
	eachLine("patterns", func(section, line string) {
		if earlier := t.patterns[section]; earlier != nil {
			line = earlier.String() + "|" + line
		}
		t.patterns[section] = regexp.MustCompile(line)
	})
	return t
})

// eachLine reads a table. Like the rest of this file it panics on a mistake there, which any test shows.
func eachLine(table string, add func(section, line string)) {
	text, err := tableFiles.ReadFile("tables/" + table + ".txt")
	if err != nil {
		panic(err)
	}
	section := ""
	for line := range strings.Lines(string(text)) {
		line = strings.TrimSpace(line)
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '[' && strings.HasSuffix(line, "]"):
			section = line[1 : len(line)-1]
		default:
			add(section, line)
		}
	}
}

// ruleNamed returns the rule that a table's section is named for.
func ruleNamed(name string) rule {
	all := []rule{
		reads, changes, installs, session, deletes, discards, escalates, publishes, kills, administers,
		secret, environment, startup, redefines, opaque, self, wipes,
	}
	return all[slices.IndexFunc(all, func(r rule) bool { return r.name == name })]
}

// entry is one form of a program's arguments.
type entry struct {
	rule    rule
	verbs   []string // each a list of alternatives
	options []string // each a list, of which one must be given
	without string   // options that must not be given
	alone   bool     // Nothing follows the verbs.
}

// matches errs towards a match, since that raises the risk.
func (e entry) matches(args []string) bool {
	if e.alone && len(operands(args, "")) != len(e.verbs) {
		return false
	}
	isGiven := func(options string) bool { return hasOption(args, options) }
	isVerb := func(arg, want string) bool {
		verb, _, _ := strings.Cut(arg, "/") // It may have a name attached, as in secret/name.
		return want == "*" || oneOf(arg, want) || oneOf(verb+"/", want)
	}
	return every(e.options, isGiven) && startsWith(args, e.verbs, isVerb) && !hasExactOption(args, e.without)
}

// matchesStrictly errs against a match, for an entry that lowers the risk.
func (e entry) matchesStrictly(args []string) bool {
	n := len(e.verbs)
	if len(args) < n || !slices.EqualFunc(args[:n], e.verbs, oneOf) {
		return false
	}
	if e.alone && len(operands(args, "")) != n {
		return false
	}
	isGiven := func(options string) bool { return hasExactOption(args, options) }
	return every(e.options, isGiven) && !hasOption(args, e.without)
}

func (t *tableSet) addProgram(section, line string) {
	list, forms, _ := strings.Cut(line, ": ")
	for program := range strings.FieldsSeq(list) {
		switch section {
		case "inert":
			t.inert[program] = true
		case "viewer":
			t.viewers[program] = true
		case "routine":
			t.routine[program] = true
		case "special":
			t.special[program] = true
		case "alias":
			t.aliases[program] = forms
		case "read":
			t.readers[program] = append(t.readers[program], parseEntries(reads, forms)...)
		case "activation":
			t.activations[program] = append(t.activations[program], parseEntries(session, forms)...)
		default:
			t.entries[program] = append(t.entries[program], parseEntries(ruleNamed(section), forms)...)
		}
	}
}

func parseEntries(r rule, forms string) (entries []entry) {
	for form := range strings.SplitSeq(forms, "|") {
		e := entry{rule: r}
		for word := range strings.FieldsSeq(form) {
			word = strings.ReplaceAll(word, ",", " ")
			switch {
			case word == "$":
				e.alone = true
			case word[0] == '!':
				e.without = word[1:]
			case word[0] == '-':
				e.options = append(e.options, word)
			default:
				e.verbs = append(e.verbs, word)
			}
		}
		entries = append(entries, e)
	}
	return entries
}

// onlyReads reports whether a program is known to change nothing with these arguments.
func (t *tableSet) onlyReads(name string, args []string) bool {
	asksAboutIt := len(args) == 1 && oneOf(args[0], "--version --help")
	if asksAboutIt && t.knows(name) && !oneOf(name, "gradlew mvnw") { // Those two are the project's own scripts.
		return true
	}
	return slices.ContainsFunc(t.readers[name], func(e entry) bool { return e.matchesStrictly(args) })
}

// knows reports whether any table names a program.
func (t *tableSet) knows(name string) bool {
	_, isInterpreter := languages[name]
	runsOthers := isInterpreter || dialects[name].hasGrammar() || cmdline.IsWrapper(name)
	isListed := t.inert[name] || t.viewers[name] || t.routine[name] || t.special[name]
	hasForms := t.entries[name] != nil || t.readers[name] != nil || t.activations[name] != nil
	return runsOthers || isListed || hasForms || t.aliases[name] != ""
}

// pathKindNames are the sections of paths.txt.
var pathKindNames = map[string]pathKind{
	"system": system, "top": topLevel, "device": device, "private": secretFile, "runs-later": startupFile,
	"own": termlspFile, "terminal": terminal, "holder": holdsProtected, "sink": sink,
}

func (t *tableSet) addPlaces(section, line string) {
	k, ok := pathKindNames[section]
	if !ok {
		panic("policy: no such kind of path: " + section)
	}
	for word := range strings.FieldsSeq(line) {
		p := pathEntry{kind: k}
		word = strings.ReplaceAll(word, "␣", " ")
		word, p.except = strings.CutPrefix(word, "!")
		word, p.exact = strings.CutSuffix(word, "$")
		spellings := []string{word}
		if below, inHome := strings.CutPrefix(word, "~"); inHome {
			spellings = []string{"/home/*" + below, "/users/*" + below, "/root" + below}
		}
		for _, spelling := range spellings {
			spelling, p.anchored = strings.CutPrefix(spelling, "/")
			p.parts = strings.Split(spelling, "/")
			t.places = append(t.places, p)
		}
	}
}

// names is a list in which an entry may start or end with *.
type names []string

func (n names) has(name string) bool {
	return slices.ContainsFunc(n, func(entry string) bool {
		stem, anyStart := strings.CutPrefix(entry, "*")
		stem, anyEnd := strings.CutSuffix(stem, "*")
		switch {
		case anyStart && anyEnd:
			return strings.Contains(name, stem)
		case anyStart:
			return strings.HasSuffix(name, stem)
		case anyEnd:
			return strings.HasPrefix(name, stem)
		}
		return name == stem
	})
}

func (t *tableSet) addNames(section, line string) {
	if name, dir, _ := strings.Cut(line, ": "); section == "directory" {
		t.directories[name] = dir
	} else {
		t.lists[section] = append(t.lists[section], strings.Fields(line)...)
	}
}
