package config

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// parseTOML parses a settings file, or says where its syntax is broken. The file is UTF-8, unless it
// starts with the byte order mark of UTF-16, as one that Windows PowerShell's `>` has written does.
func parseTOML(path string, data []byte) (document, *Problem) {
	doc := document{source: path}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return doc, &Problem{Source: path, Message: "cannot be read: " + err.Error()}
	}
	data = bytes.TrimLeft(data, "\ufeff") // Some tools add a mark to a file that has one already.
	data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
	data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	if err := toml.Unmarshal(data, &doc.tree); err != nil {
		return doc, syntaxProblem(path, data, err)
	}
	doc.lines, _ = keyLines(data)
	return doc, nil
}

// keyLines finds the line of each dotted name, as far as the syntax holds.
// It also returns the prefix of the last table that it entered.
func keyLines(data []byte) (lines map[string]int, table string) {
	index := lineIndex{data: data, line: 1, lines: map[string]int{}, entries: map[string]int{}}
	var parser unstable.Parser
	parser.Reset(data)
	for parser.NextExpression() {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			index.addPair(table, node)
		} else {
			table = index.addKey("", node)
		}
	}
	return index.lines, table
}

// lineIndex collects the line of each key while the parser goes through a file.
type lineIndex struct {
	data         []byte
	offset, line int // how far lines have been counted; keys come in order
	lines        map[string]int
	entries      map[string]int // how many [[name]] headers there have been
}

// maxNameBytes cuts off dotted names, which can nest without limit. No known key comes near it.
const maxNameBytes = 200

// record notes the line on which a name first appears.
func (x *lineIndex) record(name string, node *unstable.Node) {
	if offset := int(node.Raw.Offset); offset > x.offset {
		x.line += bytes.Count(x.data[x.offset:offset], []byte("\n"))
		x.offset = offset
	}
	if x.lines[name] == 0 {
		x.lines[name] = x.line
	}
}

// addKey records a node's name and returns it as the prefix of what it holds.
func (x *lineIndex) addKey(prefix string, node *unstable.Node) string {
	for parts := node.Key(); parts.Next() && len(prefix) < maxNameBytes; {
		part := parts.Node()
		name := prefix + string(part.Data[:min(len(part.Data), maxNameBytes)])
		x.record(name, part)
		if node.Kind == unstable.ArrayTable && parts.IsLast() {
			x.entries[name]++
		}
		if count := x.entries[name]; count > 0 {
			name = entryName(name, count-1)
			x.record(name, part)
		}
		prefix = name + "."
	}
	return prefix
}

func (x *lineIndex) addPair(prefix string, pair *unstable.Node) {
	prefix = x.addKey(prefix, pair)
	value := pair.Value()
	x.addInline(prefix, value)
	if value.Kind != unstable.Array || len(prefix) >= maxNameBytes {
		return
	}
	entries := value.Children()
	for i := 0; entries.Next(); i++ {
		name := entryName(strings.TrimSuffix(prefix, "."), i)
		x.record(name, entries.Node())
		x.addInline(name+".", entries.Node())
	}
}

func (x *lineIndex) addInline(prefix string, value *unstable.Node) {
	if value.Kind == unstable.InlineTable {
		for inner := value.Children(); inner.Next(); {
			x.addPair(prefix, inner.Node())
		}
	}
}

// syntaxProblem turns the parser's error into a problem with a line, a key and a hint.
func syntaxProblem(path string, data []byte, err error) *Problem {
	problem := &Problem{Source: path, Message: "invalid TOML"}
	syntax, ok := errors.AsType[*toml.DecodeError](err)
	if !ok {
		return problem
	}
	problem.Line, _ = syntax.Position()
	lines := bytes.SplitAfter(data, []byte("\n"))
	row := min(max(problem.Line, 1), len(lines)) - 1
	line := string(lines[row])

	name, value, _ := strings.Cut(line, "=")
	_, table := keyLines(bytes.Join(lines[:row], nil))
	problem.Key = settingsKeys().declaredName(table + name)
	problem.Message += ": " + withoutQuotedText(strings.TrimPrefix(syntax.Error(), "toml: "))
	if hint := syntaxHint(line, strings.TrimSpace(value)); hint != "" {
		problem.Message += "; " + hint
	}
	return problem
}

// withoutQuotedText cuts a parser's message where it starts to repeat the input, which may be a secret.
func withoutQuotedText(message string) string {
	for _, start := range []string{`"`, "U+", "strconv."} {
		message, _, _ = strings.Cut(message, start)
	}
	return printable(strings.TrimRight(strings.TrimSuffix(strings.TrimSpace(message), "but got"), " :,"))
}

// oddSpaces are the non-breaking and invisible spaces that come with text copied from a web page.
const oddSpaces = "\u00a0\u202f\u200b\u3000"

// syntaxHint says how to mend a line that does not parse, or returns "". value is what follows its "=".
func syntaxHint(line, value string) string {
	switch {
	case !utf8.ValidString(line), strings.Contains(line, "\x00"):
		return "the text is in another encoding: save the file as UTF-8"
	case strings.ContainsAny(line, "“”‘’"):
		return "use straight quotes"
	case strings.ContainsAny(line, oddSpaces):
		return "the line holds a non-breaking or invisible space: type it again"
	case strings.HasPrefix(line, "```"):
		return "remove the Markdown fence"
	case strings.Contains(line, `"`) && strings.Contains(line, `\`):
		return "put paths and patterns with backslashes in 'single quotes'"
	case value != "" && !strings.ContainsAny(value[:1], `"'[{+-0123456789`):
		return "text needs quotes"
	}
	return ""
}
