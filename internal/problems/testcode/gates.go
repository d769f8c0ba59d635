package testcode

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// This file finds what decides whether some code is run or built at all.

var (
	readsVariable = lazy.Regexp(`[gG]etenv|LookupEnv|environ\b|\.env\b|\bENV\b|env::var|EnvironmentVariable`)
	variableName  = lazy.Regexp(`\b[A-Z][A-Z0-9_]+\b`)
	leavesOut     = lazy.Regexp(`\bskip\.If|os\.Exit\(0\)`)
	// assigned matches a variable or a constant of a whole file.
	assigned = lazy.Regexp(`^(?:\t|(?:export )?(?:var|const|let) )?(\w+)[\w :]*= `)
)

// hooks are run for a test without being named by it.
const hooks = "TestMain setUp setUpClass setUpModule pytest_runtest_setup pytest_collection_modifyitems"

// Gate reports whether a test may be skipped by a variable of the environment, and which names are near.
func (f *File) Gate(test string, helpers []*File) (variables []string, isGated bool) {
	reached := f.Reach(test, helpers)
	maySkip := leavesOut().MatchString(reached) || slices.ContainsFunc(strings.Split(reached, "\n"), isSkip)
	return variableName().FindAllString(reached, -1), maySkip && readsVariable().MatchString(reached)
}

// Reach returns the code that a test may run. It follows the names that the test uses to their definitions, in its
// own file and in helpers.
func (f *File) Reach(test string, helpers []*File) string {
	definitions := map[string][]string{}
	wanted := strings.Fields(hooks)
	for _, file := range append([]*File{f}, helpers...) {
		wanted = append(wanted, file.addDefinitions(definitions)...)
	}
	texts := []string{f.Annotations(test)}
	wanted = append(wanted, wordsOf(texts[0])...)
	for i := 0; i < len(wanted); i++ {
		for _, text := range definitions[wanted[i]] {
			texts = append(texts, text)
			wanted = append(wanted, wordsOf(text)...)
		}
		delete(definitions, wanted[i])
	}
	return strings.Join(texts, "\n")
}

// addDefinitions adds the text of each function and variable, and returns the fixtures that every test gets.
func (f *File) addDefinitions(definitions map[string][]string) (automatic []string) {
	for i, line := range f.Lines {
		name := defines(line)
		if m := assigned().FindStringSubmatch(line); m != nil {
			name = m[1]
		}
		if name == "" {
			continue
		}
		text := strings.Join(f.Lines[f.firstAnnotation(i):f.BlockAt(i).Last+1], "\n")
		definitions[name] = append(definitions[name], text)
		if strings.Contains(text, "autouse") {
			automatic = append(automatic, name)
		}
	}
	return automatic
}

var directive = lazy.Regexp(`^\s*#\s*(if|el|endif)\w*(.*)`)

func (f *File) indexDirectives() (lines []int) {
	for i, line := range f.Lines {
		if strings.Contains(line, "#") && directive().MatchString(line) {
			lines = append(lines, i)
		}
	}
	return lines
}

// Macros returns the words in the conditions of the C preprocessor that a line stands under.
func (f *File) Macros(line int) (words []string) {
	depth := 0
	above, _ := slices.BinarySearch(f.directives(), line)
	for _, i := range slices.Backward(f.directives()[:above]) {
		m := directive().FindStringSubmatch(f.Lines[i])
		switch {
		case m[1] == "endif":
			depth++
		case depth == 0:
			words = append(words, wordsOf(m[2])...)
		case m[1] == "if":
			depth--
		}
	}
	return words
}

// Attributes returns the text of the attributes above a line, and above the blocks that hold it.
func (f *File) Attributes(line int) string {
	if line < 0 || line >= len(f.Lines) {
		return ""
	}
	var found []string
	for _, header := range append(f.headers(line), line) {
		found = append(found, f.Lines[f.firstAnnotation(header):header]...)
	}
	return strings.Join(found, "\n")
}
