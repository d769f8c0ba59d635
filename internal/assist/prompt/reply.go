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
	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/shellint"
)

// These limit the work and the screen space that a rambling reply can take.
const (
	maxFixes       = 8
	maxArrays      = 50  // places at which to try to read the array
	maxDescription = 300 // characters
)

// suggestion is a fix as the model writes it.
type suggestion struct{ Command, Description, Relevance string }

var (
	arrayStart = lazy.Regexp(`\[\s*\{`)
	emptyArray = lazy.Regexp("(?m)(?:^|:|```(?:json)?)\\s*\\[\\s*\\]\\s*(?:$|```)")
	// shellBlock matches a block of Markdown that holds one line, and is labelled with any shell's name.
	shellBlock = sync.OnceValue(func() *regexp.Regexp {
		labels := strings.Join(append(shellint.Shells(), "sh", "shell", "console", "powershell"), "|")
		return regexp.MustCompile("(?m)^ *```(?:" + labels + ") *\n *(?:\\$ )?(.+)\n *```")
	})
)

// ParseFixes returns the commands that a reply suggests, best first. It fails if the reply is in no known form.
func ParseFixes(reply string) ([]record.Fix, error) {
	suggestions := inJSON(reply)
	if suggestions == nil {
		suggestions = inBlocks(reply)
	}
	if suggestions == nil && !emptyArray().MatchString(reply) {
		return nil, errors.New("the model has suggested no command: " + oneLine(reply))
	}
	return toFixes(suggestions), nil
}

// inJSON reads an array of fixes, wherever it stands.
func inJSON(reply string) []suggestion {
	for _, at := range arrayStart().FindAllStringIndex(reply, maxArrays) {
		var items []json.RawMessage
		if json.NewDecoder(strings.NewReader(reply[at[0]:])).Decode(&items) != nil {
			continue
		}
		suggestions := make([]suggestion, len(items))
		for i, item := range items {
			_ = json.Unmarshal(item, &suggestions[i]) // A field of the wrong type stays empty.
		}
		if slices.ContainsFunc(suggestions, func(o suggestion) bool { return o.Command != "" }) {
			return suggestions
		}
	}
	return nil
}

// inBlocks reads the blocks of one line each. The paragraph before a block describes it.
func inBlocks(reply string) (suggestions []suggestion) {
	from := 0
	for _, at := range shellBlock().FindAllStringSubmatchIndex(reply, maxFixes) {
		paragraphs := strings.Split(strings.TrimSpace(reply[from:at[0]]), "\n\n")
		description := strings.TrimSuffix(paragraphs[len(paragraphs)-1], ":")
		suggestions = append(suggestions, suggestion{Command: reply[at[2]:at[3]], Description: description})
		from = at[1]
	}
	return suggestions
}

// Suggested returns the commands that an answer suggests.
func Suggested(answer string) []record.Fix {
	if found := toFixes(inJSON(answer)); len(found) > 0 {
		return found
	}
	suggestions := inBlocks(answer)
	for i := range suggestions {
		suggestions[i].Description = "" // The answer itself is shown.
	}
	return toFixes(suggestions)
}

func oneLine(text string) string {
	return strings.Join(strings.Fields(clip.Chars(maxDescription).Clip(buffer.Plain(text))), " ")
}

// toFixes drops the repeats and the lines that are unsafe to type, and sorts the rest by relevance.
func toFixes(suggestions []suggestion) (found []record.Fix) {
	for _, o := range suggestions {
		line := strings.TrimSpace(o.Command)
		if !policy.Typeable(line) || slices.ContainsFunc(found, func(f record.Fix) bool { return f.Line == line }) {
			continue
		}
		found = append(found, record.Fix{
			Kind:        record.TerminalCommand,
			Title:       line,
			Line:        line,
			Description: oneLine(o.Description),
			Relevance:   record.ParseRelevance(strings.ToLower(o.Relevance)),
			Source:      record.FromAI,
		})
	}
	slices.SortStableFunc(found, func(a, b record.Fix) int { return int(b.Relevance - a.Relevance) })
	return found[:min(len(found), maxFixes)]
}

// Cleaner takes escape sequences out of a reply as it streams.
type Cleaner struct {
	Emit func(text string) // may be nil
	held string
}

// Add takes the next piece. What follows an ESC is held until its line ends, since the rest of the
// sequence may be in the next piece.
func (c *Cleaner) Add(piece string) {
	const maxHeld = 512 // A stray ESC in a long line must not stop the stream.
	c.held += piece
	lineStart := strings.LastIndexByte(c.held, '\n') + 1
	ready := len(c.held)
	if at := strings.IndexByte(c.held[lineStart:], 0x1b); at >= 0 && len(c.held) < maxHeld {
		ready = lineStart + at
	}
	c.pass(ready)
}

// Finish passes on the rest.
func (c *Cleaner) Finish() { c.pass(len(c.held)) }

func (c *Cleaner) pass(length int) {
	text := buffer.Plain(c.held[:length])
	c.held = c.held[length:]
	if text != "" && c.Emit != nil {
		c.Emit(text)
	}
}
