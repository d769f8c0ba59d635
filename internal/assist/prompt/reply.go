package prompt

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
)

const (
	maxFixes       = 8
	maxArrays      = 50
	maxDescription = 300
)

type offer struct{ Command, Description, Relevance string }

var (
	arrayStart = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\s*\{`) })
	emptyArray = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?m)(?:^|:|```(?:json)?)\\s*\\[\\s*\\]\\s*(?:$|```)")
	})
	shellBlock = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?m)^ *```(?:sh|bash|zsh|fish|shell|console|pwsh|powershell) *\n *(?:\\$ )?(.+)\n *```")
	})
)

// ParseFixes reads the JSON array in a reply, wherever it stands, and returns its fixes, best first.
func ParseFixes(reply string) ([]record.Fix, error) {
	for _, at := range arrayStart().FindAllStringIndex(reply, maxArrays) {
		var items []json.RawMessage
		if json.NewDecoder(strings.NewReader(reply[at[0]:])).Decode(&items) != nil {
			continue
		}
		offers := make([]offer, len(items))
		for i, item := range items {
			_ = json.Unmarshal(item, &offers[i]) // a field of the wrong type stays empty
		}
		if slices.ContainsFunc(offers, func(o offer) bool { return o.Command != "" }) {
			return fixes(offers), nil
		}
	}
	if emptyArray().MatchString(reply) {
		return nil, nil
	}
	return nil, errors.New("the model's reply holds no JSON array of fixes")
}

// Suggested returns the commands that an answer suggests.
func Suggested(answer string) []record.Fix {
	if found, err := ParseFixes(answer); err == nil && len(found) > 0 {
		return found
	}
	var offers []offer
	for _, block := range shellBlock().FindAllStringSubmatch(answer, maxFixes) {
		offers = append(offers, offer{Command: block[1]})
	}
	return fixes(offers)
}

func fixes(offers []offer) (found []record.Fix) {
	for _, o := range offers {
		line := strings.TrimSpace(o.Command)
		if !policy.Typeable(line) || slices.ContainsFunc(found, func(f record.Fix) bool { return f.Line == line }) {
			continue
		}
		description := clip.Chars(maxDescription).Clip(buffer.Plain(o.Description))
		found = append(found, record.Fix{
			Kind: record.TerminalCommand, Title: line, Line: line, Description: strings.Join(strings.Fields(description), " "),
			Relevance: record.ParseRelevance(strings.ToLower(o.Relevance)), Source: record.FromAI,
		})
	}
	slices.SortStableFunc(found, func(a, b record.Fix) int { return int(b.Relevance - a.Relevance) })
	return found[:min(len(found), maxFixes)]
}

// Cleaner takes escape sequences out of a reply as it streams.
type Cleaner struct {
	Emit func(text string) // may be nil
	held string
	all  strings.Builder
}

// Add takes the next piece. What follows an ESC waits for its line's end, in case the sequence is cut.
func (c *Cleaner) Add(piece string) {
	const maxHeld = 512
	c.held += piece
	lineStart := strings.LastIndexByte(c.held, '\n') + 1
	ready := len(c.held)
	if at := strings.IndexByte(c.held[lineStart:], 0x1b); at >= 0 && len(c.held) < maxHeld {
		ready = lineStart + at
	}
	c.pass(ready)
}

// Finish passes on the rest, and returns all that was passed on.
func (c *Cleaner) Finish() string {
	c.pass(len(c.held))
	return c.all.String()
}

func (c *Cleaner) pass(length int) {
	text := buffer.Plain(c.held[:length])
	c.held = c.held[length:]
	if c.all.WriteString(text); text != "" && c.Emit != nil {
		c.Emit(text)
	}
}
