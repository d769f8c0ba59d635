package helix

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const (
	serverName = "termlsp"
	serversKey = "language-servers"
)

// entry is where one language stands in the text.
type entry struct {
	name    string
	nameEnd int
	inline  bool
	list    *list // nil if it keeps the built-in servers
}

// list is the value of language-servers.
type list struct {
	open, close int // the offsets of its brackets
	last        int // just after its last element or comma, or else its opening bracket
	lastElement int // where that element starts, or 0
}

func decode(text string) (map[string]any, error) {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return nil, errors.New("it is not UTF-8, which is all that Helix reads")
	}
	settings := map[string]any{}
	err := toml.Unmarshal([]byte(text), &settings)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	return settings, err
}

// entries finds the languages of a text that decodes.
func entries(text string) (all []entry) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	atRoot, inLanguage := true, false
	for parser.NextExpression() {
		switch node := parser.Expression(); {
		case node.Kind != unstable.KeyValue:
			if atRoot, inLanguage = false, node.Kind == unstable.ArrayTable && keyIs(node, "language"); inLanguage {
				all = append(all, entry{})
			}
		case inLanguage:
			all[len(all)-1].read(text, node)
		case atRoot && keyIs(node, "language"):
			for tables := node.Value().Children(); tables.Next(); {
				e := entry{inline: true}
				for pairs := tables.Node().Children(); tables.Node().Kind == unstable.InlineTable && pairs.Next(); {
					e.read(text, pairs.Node())
				}
				all = append(all, e)
			}
		}
	}
	return all
}

func keyIs(node *unstable.Node, name string) bool {
	key := node.Key()
	return key.Next() && key.IsLast() && string(key.Node().Data) == name
}

func end(node *unstable.Node) int { return int(node.Raw.Offset + node.Raw.Length) }

func (e *entry) read(text string, pair *unstable.Node) {
	switch value := pair.Value(); {
	case keyIs(pair, "name") && value.Kind == unstable.String:
		e.name, e.nameEnd = string(value.Data), end(pair)
	case keyIs(pair, serversKey) && value.Kind == unstable.Array:
		e.list = readList(text, pair)
	}
}

func readList(text string, pair *unstable.Node) *list {
	start := int(pair.Raw.Offset)
	l := &list{open: start + strings.Index(text[start:], "["), close: end(pair) - 1}
	l.last = l.open + 1
	for elements := pair.Value().Children(); elements.Next(); {
		element := elements.Node()
		l.lastElement, l.last = int(element.Raw.Offset), max(l.last, end(element))
		for pairs := element.Children(); pairs.Next(); {
			l.last = max(l.last, end(pairs.Node()))
		}
	}
	// No string is left, so a # starts a comment.
	for at, comment := l.last, false; at < l.close; at++ {
		comment = text[at] == '#' || comment && text[at] != '\n'
		if !comment && (text[at] == ',' || text[at] == '}') {
			l.last = at + 1
		}
	}
	return l
}

// insertion is the only kind of edit, so none of the user's text can be lost.
type insertion struct {
	at   int
	text string
}

func lineStart(text string, at int) int { return strings.LastIndexByte(text[:at], '\n') + 1 }

func indentAt(text string, at int) string {
	line := text[lineStart(text, at):]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// extended puts termlsp at the end of the list, in its layout.
func (l *list) extended(text string) []insertion {
	name, comma := quote(serverName), ","
	if text[l.last-1] == ',' || l.lastElement == 0 {
		comma = ""
	}
	if closing := lineStart(text, l.close); closing > l.last && l.lastElement != 0 {
		return []insertion{{l.last, comma}, {closing, indentAt(text, l.lastElement) + name + ",\n"}}
	} else if l.lastElement == 0 {
		return []insertion{{l.last, name}}
	}
	return []insertion{{l.last, comma + " " + name}}
}

// given adds a list to an entry that has none.
func (e entry) given(text string, servers []string) insertion {
	pair := serversKey + " = " + array(servers)
	if e.inline {
		return insertion{e.nameEnd, ", " + pair}
	}
	rest, _, _ := strings.Cut(text[e.nameEnd:], "\n")
	return insertion{e.nameEnd + len(strings.TrimSuffix(rest, "\r")), "\n" + indentAt(text, e.nameEnd) + pair}
}

// inserted takes insertions in the order of their places, and gives them the text's own line ends.
func inserted(text string, insertions []insertion) string {
	var out strings.Builder
	from, crlf := 0, 2*strings.Count(text, "\r\n") > strings.Count(text, "\n")
	for _, i := range insertions {
		if crlf {
			i.text = strings.ReplaceAll(i.text, "\n", "\r\n")
		}
		out.WriteString(text[from:i.at] + i.text)
		from = i.at
	}
	return out.String() + text[from:]
}

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

func quote(text string) string { return `"` + escapes.Replace(text) + `"` }

func array(names []string) string {
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, quote(name))
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
