package redact

import (
	_ "embed"
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/cmdline"
)

//go:embed forms.txt
var formsText string

// gap is what a blank in a pattern stands for.
const gap = `(?:(?:[\t\x20]|\\\r?\n)+)`

// table is forms.txt, indexed by the keywords that gate its lines. The head of that file explains them.
type table struct {
	shapes   *dictionary[shape]
	forms    *dictionary[[]gate]
	printers *dictionary[[]gate]
	outputs  map[string][]*form
}

// A form is one line of the table. Which fields it has depends on its kind.
type form struct {
	judge     judge
	needles   []string // one of which must be in the line, besides a keyword
	flags     []string
	labels    string
	pattern   func() *regexp.Regexp
	rows      func() *regexp.Regexp // is searched in what pattern captures
	multiline bool
	anchored  bool // at the keyword
	outputs   []string
}

// A gate is one keyword of a form.
type gate struct {
	*form
	withinWords bool
}

var loadTable = sync.OnceValue(func() *table {
	t, err := parseTable(formsText)
	if err != nil {
		panic(err) // The file is embedded, so any test of the package meets this.
	}
	return t
})

// dataLines yields the lines of a data file that are neither empty nor comments.
func dataLines(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			if line != "" && line[0] != '#' && !yield(line) {
				return
			}
		}
	}
}

type tableParser struct {
	macros   [][2]string
	shapes   map[string]shape
	forms    map[string][]gate
	printers map[string][]gate
	outputs  map[string][]*form
}

func parseTable(text string) (*table, error) {
	p := &tableParser{
		macros:   [][2]string{{"{wrapper}", strings.Join(cmdline.WrapperNames(), "|")}},
		shapes:   map[string]shape{},
		forms:    map[string][]gate{},
		printers: map[string][]gate{},
		outputs:  map[string][]*form{},
	}
	for line := range dataLines(text) {
		var fields []string
		for field := range strings.SplitSeq(line, "  ") {
			if field != "" {
				fields = append(fields, strings.TrimSpace(field))
			}
		}
		if !p.add(fields[0], fields[1:]) {
			return nil, fmt.Errorf("forms.txt: cannot read %q", line)
		}
	}
	return &table{newDictionary(p.shapes), newDictionary(p.forms), newDictionary(p.printers), p.outputs}, nil
}

// add takes in one line, and reports whether it is well formed.
func (p *tableParser) add(kind string, fields []string) bool {
	switch {
	case kind == "define" && len(fields) == 2:
		p.macros = append(p.macros, [2]string{"{" + fields[0] + "}", fields[1]})
		return true
	case len(fields) < 3 || len(fields) > 4:
		return false
	case kind == "token", kind == "vague":
		return p.addShapes(kind == "vague", fields)
	case kind == "prints":
		p.addGates(p.printers, fields[1], &form{outputs: strings.Fields(fields[0]), pattern: p.lazily(fields[2])})
		return true
	}
	f := &form{judge: judges[fields[0]]}
	if len(fields) == 4 {
		f.rows = p.lazily(fields[3])
	}
	switch kind {
	case "flag":
		f.flags = strings.Fields(fields[2])
	case "near":
		f.labels = " " + fields[2] + " "
	case "line":
		f.pattern = p.lazily(fields[2])
	case "from":
		f.pattern = p.lazily(`(?m)\A(?:` + fields[2] + ")")
		f.anchored = true
	case "lines":
		f.pattern = p.lazily(`(?m)\A[^\n]*?(?:` + fields[2] + ")")
		f.multiline = true
	case "reads":
		f.pattern = p.lazily("{piped}(?:" + fields[2] + ")|(?:" + fields[2] + "){fed}")
		heredoc := p.lazily(`(?m)\A[^\n]*?(?:` + fields[2] + "){heredoc}")
		p.addGates(p.forms, fields[1]+" + <<", &form{judge: f.judge, pattern: heredoc, multiline: true})
		fields[1] += " + |,<<<"
	case "output":
		f.pattern = p.lazily("(?m)" + fields[2])
		p.outputs[fields[1]] = append(p.outputs[fields[1]], f)
		return f.judge.accepts != nil
	default:
		return false
	}
	p.addGates(p.forms, fields[1], f)
	return f.judge.accepts != nil
}

func (p *tableParser) addShapes(vague bool, fields []string) bool {
	shortest, err := strconv.Atoi(fields[1])
	body := bodyClasses[fields[0]]
	for prefix := range strings.FieldsSeq(fields[2]) {
		p.shapes[prefix] = shape{body, shortest, vague}
	}
	return err == nil && body != nil
}

func (p *tableParser) addGates(gates map[string][]gate, field string, f *form) {
	keywords, needles, hasNeedles := strings.Cut(p.expand(field), " + ")
	if hasNeedles {
		f.needles = splitKeywords(needles)
	}
	for _, keyword := range splitKeywords(keywords) {
		keyword, withinWords := strings.CutPrefix(keyword, "*")
		gates[keyword] = append(gates[keyword], gate{f, withinWords})
	}
}

func splitKeywords(list string) []string {
	return strings.Split(strings.ReplaceAll(list, `\s`, " "), ",")
}

// expand replaces the later macros first, since they may use the earlier ones.
func (p *tableParser) expand(text string) string {
	for i := len(p.macros) - 1; i >= 0 && strings.Contains(text, "{"); i-- {
		text = strings.ReplaceAll(text, p.macros[i][0], p.macros[i][1])
	}
	return text
}

func (p *tableParser) lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(strings.ReplaceAll(p.expand(pattern), " ", gap))
	})
}
