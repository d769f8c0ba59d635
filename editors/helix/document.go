package helix

import (
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/termlsp/termlsp/internal/sys/tomltext"
	"github.com/termlsp/termlsp/internal/sys/userfile"
)

const (
	serverName = "termlsp"
	serversKey = "language-servers"
)

// entry is where one language stands in the text.
type entry struct {
	name    string
	nameEnd int   // the offset just after name = "..."
	inline  bool  // true for { name = "..." }, and false for a [[language]] table
	list    *list // nil if it keeps the built-in servers
}

// list is the value of language-servers.
type list struct {
	pair        int // where its key starts
	ours        int // where the element "termlsp" starts, or 0
	open, close int // the offsets of its brackets
	last        int // just after its last element or comma, or else its opening bracket
	lastElement int // where that element starts, or 0
}

func decode(text string) (map[string]any, error) {
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return nil, errors.New("it is not UTF-8, which is all that Helix reads")
	}
	return tomltext.Decode(text)
}

// entries finds the languages of a text that decodes.
func entries(text string) (all []entry) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	atRoot := true
	inLanguage := false
	for parser.NextExpression() {
		switch node := parser.Expression(); {
		case node.Kind != unstable.KeyValue:
			atRoot = false
			inLanguage = node.Kind == unstable.ArrayTable && keyIs(node, "language")
			if inLanguage {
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
		e.name = string(value.Data)
		e.nameEnd = end(pair)
	case keyIs(pair, serversKey) && value.Kind == unstable.Array:
		e.list = readList(text, pair)
	}
}

func readList(text string, pair *unstable.Node) *list {
	start := int(pair.Raw.Offset)
	l := &list{pair: start, open: start + strings.Index(text[start:], "["), close: end(pair) - 1}
	l.last = l.open + 1
	for elements := pair.Value().Children(); elements.Next(); {
		element := elements.Node()
		l.lastElement = int(element.Raw.Offset)
		l.last = max(l.last, end(element))
		if string(element.Data) == serverName {
			l.ours = l.lastElement
		}
		for pairs := element.Children(); pairs.Next(); {
			l.last = max(l.last, end(pairs.Node()))
		}
	}
	// A closing brace or a comma may still follow. No string does, so any # starts a comment.
	inComment := false
	for at := l.last; at < l.close; at++ {
		inComment = text[at] == '#' || inComment && text[at] != '\n'
		if !inComment && (text[at] == ',' || text[at] == '}') {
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

// addServer puts termlsp at the end of the list, in the list's own layout.
func (l *list) addServer(text string) []insertion {
	name := quote(serverName)
	if l.lastElement == 0 {
		return []insertion{{at: l.last, text: name}}
	}
	comma := ","
	if text[l.last-1] == ',' {
		comma = ""
	}
	if closing := lineStart(text, l.close); closing > l.last { // The closing bracket is on a later line.
		line := userfile.IndentAt(text, l.lastElement) + name + ",\n"
		return []insertion{{at: l.last, text: comma}, {at: closing, text: line}}
	}
	return []insertion{{at: l.last, text: comma + " " + name}}
}

// addList gives a list of servers to an entry that has none, just after its name.
func (e entry) addList(text string, servers []string) insertion {
	pair := serversKey + " = " + array(servers)
	if e.inline {
		return insertion{at: e.nameEnd, text: ", " + pair}
	}
	rest, _, _ := strings.Cut(text[e.nameEnd:], "\n")
	lineEnd := e.nameEnd + len(strings.TrimSuffix(rest, "\r"))
	return insertion{at: lineEnd, text: "\n" + userfile.IndentAt(text, e.nameEnd) + pair}
}

// applyInsertions needs the insertions in the order of their offsets. It gives them the line ends that
// most of the text has.
func applyInsertions(text string, insertions []insertion) string {
	var out strings.Builder
	from := 0
	for _, i := range insertions {
		out.WriteString(text[from:i.at] + userfile.WithLineEnds(text, i.text))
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
