// Package testcode reads the source of tests, in any language, as far as indentation and a few words tell:
// where a test is defined, which of its lines calls a helper, and whether it may be skipped or not be built.
//
// Lines count from 0 here. Start at [File.Find].
package testcode

import (
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

var (
	testPath = lazy.Regexp(`(?i:(?:^|/)(?:tests?|specs?|__tests__|e2e|testing|test_?(?:utils?|helpers?))/)|` +
		`(?:^|/)(?:test_[^/]*|tests?\.\w+|conftest\.py)$|[._-](?:test|spec)s?\.\w+$|[a-z](?:Tests?|IT|Spec)\.\w+$`)
	titled = lazy.Regexp(`^[xf]?(?:it|test|specify|example|scenario|\w+\.Run)\b[\w.]*[ (]\s*` +
		`(?:'((?:[^'\\]|\\.)+)'|"((?:[^"\\]|\\.)+)"|` + "`([^`]+)`)")
	escaped = lazy.Regexp(`\\(['"\\])`)
	// opensBlock tells a header from a line of a long string, a comment, or the end of a list of parameters.
	opensBlock = lazy.Regexp(`^\s*[\w@].*(?:[:{(\[,|]|\bdo|=>)\s*(?:(?:#|//).*)?$|^\s*(?:def|class|module) `)
)

// IsTestFile goes by a path within a project.
func IsTestFile(relative string) bool { return testPath().MatchString(filepath.ToSlash(relative)) }

// File is a source file. It is indexed when that is first needed, since a run may ask about hundreds of its tests.
type File struct {
	Lines []string

	functions  func() map[string][]int // the lines that define each
	titles     func() []title
	fileSkips  func() []int
	directives func() []int // those of the C preprocessor that open, turn or close a condition
}

type title struct {
	text string
	line int
}

// New takes a file's text.
func New(text string) *File {
	f := &File{Lines: strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")}
	f.functions = sync.OnceValue(f.indexFunctions)
	f.titles = sync.OnceValue(f.indexTitles)
	f.fileSkips = sync.OnceValue(f.indexFileSkips)
	f.directives = sync.OnceValue(f.indexDirectives)
	return f
}

func (f *File) indexFunctions() map[string][]int {
	functions := map[string][]int{}
	for i, line := range f.Lines {
		if name := defines(line); name != "" {
			functions[name] = append(functions[name], i)
		}
	}
	return functions
}

// defines returns the name of the function that a line defines, or "".
func defines(line string) string {
	for _, keyword := range [...]string{"def ", "func ", "fn ", "void ", "fun ", "function "} {
		before, rest, found := strings.Cut(line, keyword)
		if !found || before != "" && !strings.ContainsAny(before[len(before)-1:], " \t") {
			continue
		}
		if strings.HasPrefix(rest, "(") { // A method of Go's has its receiver first.
			_, rest, _ = strings.Cut(rest, ") ")
		}
		if end := strings.IndexAny(rest+" ", " ([<"); end > 0 && isWord(rest[:end]) {
			return rest[:end]
		}
	}
	return ""
}

func isWord(text string) bool { return !strings.ContainsFunc(text, endsWord) }

func wordsOf(text string) []string { return strings.FieldsFunc(text, endsWord) }

func endsWord(char rune) bool {
	return char < 0x80 && char != '_' && (char|0x20 < 'a' || char|0x20 > 'z') && (char < '0' || char > '9')
}

func (f *File) indexTitles() (titles []title) {
	for i, line := range f.Lines {
		if m := titled().FindStringSubmatch(strings.TrimSpace(line)); m != nil {
			titles = append(titles, title{text: escaped().ReplaceAllString(m[1]+m[2], "$1") + m[3], line: i})
		}
	}
	return titles
}

// InTestModule reports whether a line of Rust is in the tests at the end of its file.
func (f *File) InTestModule(line int) bool {
	start := slices.IndexFunc(f.Lines, func(text string) bool { return strings.HasPrefix(text, "#[cfg(test)]") })
	return start >= 0 && start < line
}

// Block is a line and those that are indented under it.
type Block struct{ First, Last int }

// Holds reports whether a line is in the block.
func (b Block) Holds(line int) bool { return b.First <= line && line <= b.Last }

// BlockAt returns the block that starts on a line.
func (f *File) BlockAt(first int) Block {
	block := Block{First: first, Last: first}
	for i := first + 1; 0 <= first && i < len(f.Lines); i++ {
		text := strings.TrimSpace(f.Lines[i])
		// A bracket at the margin may end a long list of parameters, or open the body.
		goesOn := strings.HasPrefix(text, ")") || strings.HasPrefix(text, "{")
		if text != "" && f.indentation(i) <= f.indentation(first) && !goesOn && !f.isInString(block, i) {
			break
		}
		if text != "" {
			block.Last = i
		}
	}
	return block
}

// isInString reports whether a line goes on with a long string, which may stand at the margin.
func (f *File) isInString(block Block, line int) bool {
	backquotes := 0
	tripleQuotes := 0
	for _, text := range f.Lines[block.First:line] {
		backquotes += strings.Count(text, "`")
		tripleQuotes += strings.Count(text, `"""`)
	}
	const maxLines = 500 // A stray quote must not make the rest of the file one block.
	return (backquotes%2 == 1 || tripleQuotes%2 == 1) && line-block.First < maxLines
}

func (f *File) indentation(line int) int {
	return len(f.Lines[line]) - len(strings.TrimLeft(f.Lines[line], " \t"))
}

// withoutCase drops what names one case of a test, as in "test_a[1]", "TestA/two" or "adds(int)".
func withoutCase(test string) string {
	return strings.TrimSpace(test[:strings.IndexAny(test+"[", "[(/")])
}

// Function returns the name of the function in a test's name, and that of its class or module, if any.
func Function(test string) (function, owner string) {
	words := append([]string{"", ""}, wordsOf(withoutCase(test))...)
	return words[len(words)-1], words[len(words)-2]
}

// Find returns the definition of a test, by its function or else by its title.
func (f *File) Find(test string) (Block, bool) {
	function, owner := Function(test)
	definitions := f.functions()[function]
	if len(definitions) == 0 || strings.Contains(withoutCase(test), " ") {
		if block, ok := f.findTitle(Block{Last: len(f.Lines)}, test); ok || len(definitions) == 0 {
			return block, ok
		}
	}
	isOwner := func(header int) bool { return slices.Contains(wordsOf(f.Lines[header]), owner) }
	owned := slices.IndexFunc(definitions, func(line int) bool { return slices.ContainsFunc(f.headers(line), isOwner) })
	return f.BlockAt(definitions[max(owned, 0)]), true
}

// findTitle returns the test whose title is the longest end of a name. Go prints a title's spaces as underscores.
func (f *File) findTitle(within Block, test string) (block Block, found bool) {
	var best title
	for _, t := range f.titles() {
		fits := test == t.text || strings.HasSuffix(test, " "+t.text) ||
			strings.HasSuffix(test, "/"+strings.ReplaceAll(t.text, " ", "_"))
		if fits && within.Holds(t.line) && len(t.text) > len(best.text) {
			best = t
		}
	}
	return f.BlockAt(best.line), best.text != ""
}

// headers lists the lines that a line is indented under, nearest first.
func (f *File) headers(line int) (found []int) {
	margin := f.indentation(line)
	for i := line - 1; i >= 0 && margin > 0; i-- {
		if f.indentation(i) < margin && opensBlock().MatchString(f.Lines[i]) {
			found = append(found, i)
			margin = f.indentation(i)
		}
	}
	return found
}

var opensGroup = lazy.Regexp(`^\s*(?:RSpec\.)?(?:describe|context|suite)\b`)

// IsOnlyInGroups reports whether nothing but groups of tests, such as describe, are round a line.
func (f *File) IsOnlyInGroups(line int) bool {
	isOther := func(header int) bool { return !opensGroup().MatchString(f.Lines[header]) }
	return !slices.ContainsFunc(f.headers(line), isOther)
}

// SharesTitle reports whether several tests have a title, each in a group of its own.
func (f *File) SharesTitle(text string) bool {
	isOther := func(t title) bool { return t.text != text }
	return len(slices.DeleteFunc(slices.Clone(f.titles()), isOther)) > 1
}

var groupTitle = lazy.Regexp(`^\s*(?:describe|suite)\(\s*(?:'([^'\\]+)'|"([^"\\]+)")`)

// GroupsAt returns the titles of the groups round a line, outermost first.
func (f *File) GroupsAt(line int) (titles []string) {
	if line < 0 || line >= len(f.Lines) {
		return nil
	}
	for _, header := range slices.Backward(f.headers(line)) {
		if m := groupTitle().FindStringSubmatch(f.Lines[header]); m != nil {
			titles = append(titles, m[1]+m[2])
		}
	}
	return titles
}

// FunctionAt returns the name of the outermost function that holds a line, or "".
func (f *File) FunctionAt(line int) string {
	if line < 0 || line >= len(f.Lines) {
		return ""
	}
	for _, header := range slices.Backward(append([]int{line}, f.headers(line)...)) {
		if name := defines(f.Lines[header]); name != "" {
			return name
		}
	}
	return ""
}

// Call returns the line of a test that calls a helper. If none or several do, it is the test's first line.
func (f *File) Call(block Block, test, helper string) int {
	if strings.Contains(test, "/") {
		if subtest, ok := f.findTitle(block, test); ok {
			block = subtest
		}
	}
	var calls []int
	for i := block.First; i <= block.Last; i++ {
		if strings.Contains(f.Lines[i], helper+"(") {
			calls = append(calls, i)
		}
	}
	if len(calls) == 1 {
		return calls[0]
	}
	return block.First
}
