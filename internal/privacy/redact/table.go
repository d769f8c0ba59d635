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

// table is forms.txt, indexed by the keywords of its lines. The head of that file explains the kinds of line.
type table struct {
	shapes   *dictionary[tokenShape] // the "token" and "vague" lines, by prefix
	printers *dictionary[[]trigger]  // the "prints" lines
	outputs  map[string][]*form      // the "output" lines, by name
	forms    *dictionary[[]trigger]  // all other lines
}

// A form is one line of the table. Which fields it has depends on its kind.
type form struct {
	judge      judge
	alsoInLine []string // texts of which one must be in the line, besides a keyword
	flags      []string // of a "flag" line
	labels     string   // of a "near" line, as a list for inList
	pattern    func() *regexp.Regexp
	rows       func() *regexp.Regexp // searched for in what pattern captures
	multiline  bool                  // whether pattern goes on below the keyword's line
	anchored   bool                  // whether pattern starts at the keyword
	outputs    []string              // of a "prints" line
}

// A trigger ties one keyword to its form. A form is only tried where one of its keywords stands.
type trigger struct {
	*form
	withinWords bool // whether the keyword has a *, and so need not start a word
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

// macro is a "define" line. Its name has the braces around it.
type macro struct{ name, text string }

type tableParser struct {
	macros   []macro
	shapes   map[string]tokenShape
	forms    map[string][]trigger
	printers map[string][]trigger
	outputs  map[string][]*form
}

func parseTable(text string) (*table, error) {
	p := &tableParser{
		macros:   []macro{{"{wrapper}", strings.Join(cmdline.WrapperNames(), "|")}},
		shapes:   map[string]tokenShape{},
		forms:    map[string][]trigger{},
		printers: map[string][]trigger{},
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
	return &table{
		shapes:   newDictionary(p.shapes),
		printers: newDictionary(p.printers),
		outputs:  p.outputs,
		forms:    newDictionary(p.forms),
	}, nil
}

// add takes in one line, and reports whether it is well formed.
func (p *tableParser) add(kind string, fields []string) bool {
	switch {
	case kind == "define" && len(fields) == 2:
		p.macros = append(p.macros, macro{name: "{" + fields[0] + "}", text: fields[1]})
		return true
	case len(fields) < 3 || len(fields) > 4:
		return false
	case kind == "token", kind == "vague":
		return p.addShapes(kind == "vague", fields)
	case kind == "prints":
		p.addTriggers(p.printers, fields[1], &form{outputs: strings.Fields(fields[0]), pattern: p.lazily(fields[2])})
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
	case "reads": // This is two forms: one for a pipe or a here-string, and one for a here-document.
		f.pattern = p.lazily("{piped}(?:" + fields[2] + ")|(?:" + fields[2] + "){fed}")
		heredoc := p.lazily(`(?m)\A[^\n]*?(?:` + fields[2] + "){heredoc}")
		p.addTriggers(p.forms, fields[1]+" + <<", &form{judge: f.judge, pattern: heredoc, multiline: true})
		fields[1] += " + |,<<<"
	case "output":
		f.pattern = p.lazily("(?m)" + fields[2])
		p.outputs[fields[1]] = append(p.outputs[fields[1]], f)
		return f.judge.accepts != nil
	default:
		return false
	}
	p.addTriggers(p.forms, fields[1], f)
	return f.judge.accepts != nil
}

func (p *tableParser) addShapes(vague bool, fields []string) bool {
	minLen, err := strconv.Atoi(fields[1])
	body := bodyClasses[fields[0]]
	for prefix := range strings.FieldsSeq(fields[2]) {
		p.shapes[prefix] = tokenShape{body: body, minLen: minLen, vague: vague}
	}
	return err == nil && body != nil
}

func (p *tableParser) addTriggers(triggers map[string][]trigger, field string, f *form) {
	keywords, alsoInLine, hasMore := strings.Cut(p.expand(field), " + ")
	if hasMore {
		f.alsoInLine = splitKeywords(alsoInLine)
	}
	for _, keyword := range splitKeywords(keywords) {
		keyword, withinWords := strings.CutPrefix(keyword, "*")
		triggers[keyword] = append(triggers[keyword], trigger{form: f, withinWords: withinWords})
	}
}

func splitKeywords(list string) []string {
	return strings.Split(strings.ReplaceAll(list, `\s`, " "), ",")
}

// expand replaces the later macros first, since they may use the earlier ones.
func (p *tableParser) expand(text string) string {
	for i := len(p.macros) - 1; i >= 0 && strings.Contains(text, "{"); i-- {
		text = strings.ReplaceAll(text, p.macros[i].name, p.macros[i].text)
	}
	return text
}

// lazily returns a function that compiles a pattern of the table on first use.
func (p *tableParser) lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(strings.ReplaceAll(p.expand(pattern), " ", gap))
	})
}
