package testcode

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

var (
	skip = lazy.Regexp(`\.(?:[sS]kip\w*|xfail|todo|runIf|importorskip|expectedFailure)\b|@\w*(?:skip|Disabled|Ignore|` +
		`Enabled)|` +
		`^\s*(?:skip|pending)(?:$|\(| ['"]| if | unless )|\bskip: |[ ,]:(?:skip|pending)\b|SkipTest|#\[ignore|` +
		`^\s*x(?:it|test|describe|context)\b|\bassume[A-Z]`)
	skipClues = []string{
		"kip", "ending", "xfail", "xit", "xtest", "xdescribe", "xcontext", "[ignore", ".todo", "abled", "Ignore",
		"ssume", "expectedF", "runIf",
	}

	// fileSkip keeps a test from running, wherever in its file it stands.
	fileSkip = lazy.Regexp(`^pytestmark\b|^\S.*importorskip|allow_module_level|^//go:build|` +
		`\b(?:it|test|describe|context)\.only\b|^\s*f(?:it|describe)\b`)
	fileSkipClues = []string{"pytestmark", "importorskip", "allow_module", "go:build", ".only", "fit", "fdescribe"}
)

// hasClue spares most lines a pattern.
func hasClue(line string, clues []string) bool {
	return slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(line, clue) })
}

func isSkip(line string) bool { return hasClue(line, skipClues) && skip().MatchString(line) }

func (f *File) indexFileSkips() (lines []int) {
	for i, line := range f.Lines {
		if hasClue(line, fileSkipClues) && fileSkip().MatchString(line) {
			lines = append(lines, i)
		}
	}
	return lines
}

// near returns the lines that are about a test: its own, and the headers of its groups, each with its annotations.
// For a test that it cannot find, that is the whole file.
func (f *File) near(test string) (near []Block, found bool) {
	block, found := f.Find(test)
	if !found {
		return []Block{{Last: len(f.Lines) - 1}}, false
	}
	near = []Block{{First: f.firstAnnotation(block.First), Last: block.Last}}
	for _, header := range f.headers(block.First) {
		near = append(near, Block{First: f.firstAnnotation(header), Last: header})
	}
	return near, true
}

// Annotations returns the text that may give a test a mark.
func (f *File) Annotations(test string) string {
	var lines []string
	if near, found := f.near(test); found {
		for _, block := range near {
			lines = append(lines, f.Lines[block.First:block.Last+1]...)
		}
	}
	for _, line := range f.fileSkips() {
		lines = append(lines, f.Lines[line])
	}
	return strings.Join(lines, "\n")
}

// Skips counts the lines that could keep a test from running: in it, above it, above the groups that hold it,
// and those that act on a whole file. For a test that it cannot find, it counts all in the file.
func (f *File) Skips(test string) (count int) {
	near, found := f.near(test)
	for _, block := range near {
		for _, line := range f.Lines[block.First : block.Last+1] {
			if isSkip(line) {
				count++
			}
		}
	}
	for _, line := range f.fileSkips() {
		// An `it.only` on the test itself, or on its group, makes it run.
		if !found || !slices.ContainsFunc(near, func(block Block) bool { return block.Holds(line) }) {
			count++
		}
	}
	return count
}

// firstAnnotation returns the first line of the decorators or attributes above a line, which may be wrapped.
func (f *File) firstAnnotation(line int) int {
	first := line
	for i := line - 1; i >= 0; i-- {
		text := strings.TrimSpace(f.Lines[i])
		isAnnotation := (strings.HasPrefix(text, "@") || strings.HasPrefix(text, "#[")) && defines(text) == ""
		isWrapped := f.indentation(i) > f.indentation(line) || strings.HasPrefix(text, ")")
		if text == "" || !isAnnotation && !isWrapped {
			break
		}
		if isAnnotation {
			first = i
		}
	}
	return first
}
