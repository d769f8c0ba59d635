// Package tomltext reads another program's TOML file, and finds its tables in the text, so that one can be taken out
// while the user's comments and layout stay.
package tomltext

import (
	"errors"
	"fmt"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// Decode returns a text's settings. Its error names the line.
func Decode(text string) (map[string]any, error) {
	settings := map[string]any{}
	err := toml.Unmarshal([]byte(text), &settings)
	if located, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := located.Position()
		err = fmt.Errorf("line %d: %w", line, err)
	}
	return settings, err
}

// Table is where a table with a header stands, together with the tables below it that follow it.
type Table struct {
	Key        string // with dots, as in "hooks.PostToolUse"
	Start, End int    // whole lines, from the header to the last pair
}

// Find lists the tables with a key, in a text that decodes.
func Find(text, key string) (found []Table) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	isInside := false
	for parser.NextExpression() {
		node := parser.Expression()
		end := int(node.Raw.Offset + node.Raw.Length)
		if node.Kind != unstable.KeyValue {
			var name string
			name, end = headerOf(node)
			if name == key {
				found = append(found, Table{Key: key, Start: strings.LastIndexByte(text[:end], '\n') + 1})
			}
			isInside = name == key || isInside && strings.HasPrefix(name, key+".")
		}
		if isInside {
			found[len(found)-1].End = lineEnd(text, end)
		}
	}
	return found
}

// headerOf returns a table's key, and the offset at which that ends.
func headerOf(table *unstable.Node) (key string, end int) {
	var names []string
	for parts := table.Key(); parts.Next(); {
		part := parts.Node()
		names = append(names, string(part.Data))
		end = int(part.Raw.Offset + part.Raw.Length)
	}
	return strings.Join(names, "."), end
}

func lineEnd(text string, at int) int {
	if length := strings.IndexByte(text[at:], '\n'); length >= 0 {
		return at + length + 1
	}
	return len(text)
}
