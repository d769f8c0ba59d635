// Package testcode reads the source of tests, in any language, as far as indentation and a few words tell:
// where a test is defined, which of its lines calls a helper, and whether it may be skipped.
//
// Lines count from 0 here. Start at [Find].
package testcode

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

var (
	testPath = lazy.Regexp(`(?i:(?:^|/)(?:tests?|specs?|__tests__|e2e|testing|test_?(?:utils?|helpers?))/)|` +
		`(?:^|/)(?:test_[^/]*|tests?\.\w+|conftest\.py)$|[._-](?:test|spec)s?\.\w+$|[a-z](?:Tests?|IT|Spec)\.\w+$`)
	definition = lazy.Regexp(`\b(?:def|func|fn|void|fun|function)\s+(?:\([^)]*\)\s*)?(\w+)`)
	titled     = lazy.Regexp(`\b[xf]?(?:it|test|specify|example|scenario|Run)\b[\w.]*[ (]\s*` +
		"(?:'([^']+)'|\"([^\"]+)\"|`([^`]+)`)")
	identifier = lazy.Regexp(`\w+`)
	// parameters end the name of one case of a test, as in "test_a[1]", "TestA/two" or "adds(int)".
	parameters = lazy.Regexp(`\s*[\[(/].*`)

	skip = lazy.Regexp(`(?i:\b(?:skip|pending|xfail|todo))|\bx(?:it|test|describe|context)\b|#\[ignore|` +
		`@(?:Disabled|Ignore|Enabled)|\b[aA]ssume|expectedFailure|\.runIf\b`)
	// skipElsewhere keeps a test from running, wherever in its file it stands.
	skipElsewhere = lazy.Regexp(`^pytestmark\b|^\S.*importorskip|allow_module_level|^//go:build|` +
		`\b(?:it|test|describe|context)\.only\b|^\s*f(?:it|describe)\b`)
)

// IsTestFile goes by a path within a project.
func IsTestFile(relative string) bool { return testPath().MatchString(filepath.ToSlash(relative)) }

// InTestModule reports whether a line of Rust is in the tests at the end of its file.
func InTestModule(lines []string, line int) bool {
	start := slices.IndexFunc(lines, func(text string) bool { return strings.HasPrefix(text, "#[cfg(test)]") })
	return start >= 0 && start < line
}

// Block is a line and those that are indented under it.
type Block struct{ First, Last int }

// Holds reports whether a line is in the block.
func (b Block) Holds(line int) bool { return b.First <= line && line <= b.Last }

// BlockAt returns the block that starts on a line.
func BlockAt(lines []string, first int) Block {
	block := Block{First: first, Last: first}
	for i := first + 1; i < len(lines); i++ {
		text := strings.TrimSpace(lines[i])
		// A bracket at the margin may end a long list of parameters, or open the body.
		goesOn := strings.HasPrefix(text, ")") || strings.HasPrefix(text, "{")
		if text != "" && indentation(lines[i]) <= indentation(lines[first]) && !goesOn {
			break
		}
		if text != "" {
			block.Last = i
		}
	}
	return block
}

func indentation(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

// Function returns the name of the function in a test's name, and that of its class or module, if any.
func Function(test string) (function, owner string) {
	words := identifier().FindAllString(parameters().ReplaceAllString(test, ""), -1)
	words = append([]string{"", ""}, words...)
	return words[len(words)-1], words[len(words)-2]
}

// Find returns the definition of a test, by its function or else by its title.
func Find(lines []string, test string) (Block, bool) {
	function, owner := Function(test)
	found := -1
	for i, line := range lines {
		if function == "" || !strings.Contains(line, function) || defines(line) != function {
			continue
		}
		isOwner := func(header int) bool { return slices.Contains(identifier().FindAllString(lines[header], -1), owner) }
		if found < 0 || slices.ContainsFunc(headers(lines, i), isOwner) {
			found = i
		}
	}
	if block, ok := findTitle(lines, Block{Last: len(lines) - 1}, test); ok && (found < 0 || hasSpace(test)) {
		return block, true
	}
	if found < 0 {
		return Block{}, false
	}
	return BlockAt(lines, found), true
}

func hasSpace(test string) bool {
	return strings.Contains(parameters().ReplaceAllString(test, ""), " ")
}

// defines returns the name of the function that a line defines, or "".
func defines(line string) string {
	if m := definition().FindStringSubmatch(line); m != nil {
		return m[1]
	}
	return ""
}

// findTitle returns the test whose title is the longest end of a name. Go prints a title's spaces as underscores.
func findTitle(lines []string, within Block, test string) (block Block, found bool) {
	longest := 0
	for i := within.First; i <= within.Last; i++ {
		if !strings.ContainsAny(lines[i], "'\"`") {
			continue
		}
		m := titled().FindStringSubmatch(lines[i])
		if m == nil {
			continue
		}
		title := m[1] + m[2] + m[3]
		fits := test == title || strings.HasSuffix(test, " "+title) ||
			strings.HasSuffix(test, "/"+strings.ReplaceAll(title, " ", "_"))
		if fits && len(title) > longest {
			longest = len(title)
			block = BlockAt(lines, i)
		}
	}
	return block, longest > 0
}

// headers lists the lines that a line is indented under, nearest first.
func headers(lines []string, line int) (found []int) {
	margin := indentation(lines[line])
	for i := line - 1; i >= 0 && margin > 0; i-- {
		if strings.TrimSpace(lines[i]) != "" && indentation(lines[i]) < margin {
			found = append(found, i)
			margin = indentation(lines[i])
		}
	}
	return found
}

// FunctionAt returns the name of the outermost function that holds a line, or "".
func FunctionAt(lines []string, line int) string {
	if line >= len(lines) {
		return ""
	}
	for _, header := range slices.Backward(append([]int{line}, headers(lines, line)...)) {
		if name := defines(lines[header]); name != "" {
			return name
		}
	}
	return ""
}

// Call returns the line of a test that calls a helper. If none or several do, it is the test's first line.
func Call(lines []string, block Block, test, helper string) int {
	if subtest, ok := findTitle(lines, block, test); ok {
		block = subtest
	}
	var calls []int
	for i := block.First; i <= block.Last; i++ {
		if strings.Contains(lines[i], helper+"(") {
			calls = append(calls, i)
		}
	}
	if len(calls) == 1 {
		return calls[0]
	}
	return block.First
}

// Skips counts the lines that could keep a test from running: in it, above it, above the groups that hold it,
// and those that act on a whole file. For a test that it cannot find, it counts all in the file.
func Skips(lines []string, test string) (count int) {
	block, found := Find(lines, test)
	if !found {
		block = Block{Last: len(lines) - 1}
	}
	near := map[int]bool{}
	if found {
		for _, header := range append(headers(lines, block.First), block.First) {
			for i := firstAnnotation(lines, header); i <= header; i++ {
				near[i] = true
			}
		}
	}
	for i, line := range lines {
		if near[i] || block.Holds(i) {
			if skip().MatchString(line) {
				count++
			}
		} else if mayActOnFile(line) && skipElsewhere().MatchString(line) {
			count++
		}
	}
	return count
}

// mayActOnFile spares most lines the pattern.
func mayActOnFile(line string) bool {
	clues := []string{"pytestmark", "importorskip", "allow_module", "go:build", ".only", "fit", "fdescribe"}
	return slices.ContainsFunc(clues, func(clue string) bool { return strings.Contains(line, clue) })
}

// firstAnnotation returns the first line of the decorators or attributes above a line, which may be wrapped.
func firstAnnotation(lines []string, line int) int {
	first := line
	for i := line - 1; i >= 0; i-- {
		text := strings.TrimSpace(lines[i])
		isWrapped := indentation(lines[i]) > indentation(lines[line]) || strings.HasPrefix(text, ")")
		if strings.HasPrefix(text, "@") || strings.HasPrefix(text, "#[") {
			if defines(text) != "" {
				break
			}
			first = i
		} else if text == "" || !isWrapped {
			break
		}
	}
	return first
}
