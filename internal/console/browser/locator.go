package browser

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// locator names elements, in a part of Playwright's language, since agents know that. It is a CSS selector, or steps
// such as text=Save and role=button[name="Save"], joined by " >> ". script/locate.js finds the elements.
type locator struct {
	Steps []step `json:"steps"`
	// Strict says that an action needs the only match. For plain CSS it takes the first.
	Strict bool `json:"strict"`

	source string
	frame  int // an index of [action.frames], or anyFrame
}

const anyFrame = -1

type step struct {
	Kind    string   `json:"kind"`  // css, text, role, label, placeholder or nth
	Value   string   `json:"value"` // the selector, the role or the number
	Wording *wording `json:"wording,omitzero"`
}

// wording says what a text must be like.
type wording struct {
	// How is equal, part, regex, or whole, which overlooks letter case and the signs round the text.
	How   string `json:"how"`
	Text  string `json:"text"`
	Flags string `json:"flags"`
}

const (
	stepSeparator = " >> "
	quotedText    = `"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`
	regexText     = `/(?:[^/\\]|\\.)+/[imsu]*`
)

var (
	// An unquoted text may hold a lone quote, so only the first form lets a separator stand in a text.
	firstStep = lazy.Regexp(`(?s)^((?:text|label|placeholder)=(?:` + quotedText + `|` + regexText + `|.*?)|` +
		`(?:` + quotedText + `|\\.|.)*?)(` + stepSeparator + `|$)`)
	namedStep = lazy.Regexp(`(?s)^([a-z]+)=(.*)$`)
	roleStep  = lazy.Regexp(`(?s)^([a-z]+)\s*(?:\[\s*name\s*(\*?)=\s*(` +
		quotedText + `|` + regexText + `|[\pL\pN][^\]"']*)\s*([is]?)\s*\])?$`)
	hasText   = lazy.Regexp(`(?s)^(.*?):has-text\((` + quotedText + `)\)(?:\s+([^>+~,\s].*))?$`)
	isQuoted  = lazy.Regexp(`(?s)^(?:` + quotedText + `)$`)
	isRegex   = lazy.Regexp(`(?s)^` + regexText + `$`)
	backslash = lazy.Regexp(`(?s)\\(.)`)
)

func parseLocator(source string) (locator, error) {
	l := locator{source: source, frame: anyFrame}
	for rest, more := strings.TrimSpace(source), true; more; {
		m := firstStep().FindStringSubmatch(rest)
		rest = strings.TrimSpace(rest[len(m[0]):])
		more = m[2] != ""
		if err := l.add(m[1]); err != nil {
			return l, fmt.Errorf("%q: %w", source, err)
		}
	}
	if len(l.Steps) == 0 {
		return l, fmt.Errorf("%q names no element; write frame=1 >> SELECTOR", source)
	}
	first := l.Steps[0]
	l.Strict = len(l.Steps) > 1 || first.Kind != "css" || first.Wording != nil
	return l, nil
}

func (l *locator) add(text string) (err error) {
	s := step{Kind: "css", Value: text}
	if m := namedStep().FindStringSubmatch(text); m != nil {
		s = step{Kind: m[1], Value: strings.TrimSpace(m[2])}
	}
	var inner string // what follows :has-text()
	switch s.Kind {
	case "css":
		if m := hasText().FindStringSubmatch(s.Value); m != nil {
			s.Value = m[1]
			if s.Value == "" || strings.HasSuffix(s.Value, " ") {
				s.Value += "*"
			}
			s.Wording = &wording{How: "part", Text: parseWording(m[2]).Text}
			inner = m[3]
		}
	case "text", "label", "placeholder":
		s = step{Kind: s.Kind, Wording: parseWording(s.Value)}
	case "role":
		s, err = parseRole(s.Value)
	case "nth":
		if _, err := strconv.Atoi(s.Value); err != nil || len(l.Steps) == 0 {
			return errors.New("write nth after a selector, with a number from 0, as in li >> nth=2")
		}
	case "frame":
		index, err := strconv.Atoi(s.Value)
		if err != nil || index < 0 || len(l.Steps) > 0 || l.frame != anyFrame {
			return errors.New("write frame first, with a number from 0, as in frame=1 >> button")
		}
		l.frame = index
		return nil
	default:
		return fmt.Errorf("there is no %s=; use CSS, text=, role=, label= or placeholder=", s.Kind)
	}
	if s.Wording != nil && strings.TrimSpace(s.Wording.Text) == "" {
		return errors.New("the text to look for is empty")
	}
	l.Steps = append(l.Steps, s)
	if inner != "" {
		return l.add(inner)
	}
	return err
}

func parseRole(text string) (step, error) {
	m := roleStep().FindStringSubmatch(text)
	if m == nil {
		return step{}, errors.New("write a role as in role=button, or role=button[name='Save']")
	}
	role, isPart, name, isCaseSensitive := m[1], m[2] != "", m[3], m[4] == "s"
	s := step{Kind: "role", Value: role}
	if name == "" {
		return s, nil
	}
	s.Wording = parseWording(name)
	switch {
	case s.Wording.How == "regex":
	case isPart:
		s.Wording.How = "part"
	case !isCaseSensitive:
		s.Wording.How = "whole"
	}
	return s, nil
}

func parseWording(text string) *wording {
	switch {
	case isQuoted().MatchString(text):
		return &wording{How: "equal", Text: backslash().ReplaceAllString(text[1:len(text)-1], "$1")}
	case isRegex().MatchString(text):
		end := strings.LastIndexByte(text, '/')
		return &wording{How: "regex", Text: text[1:end], Flags: text[end+1:]}
	}
	return &wording{How: "whole", Text: text}
}

// sought returns the words that the locator's last step looks for.
func (l locator) sought() string {
	last := l.Steps[len(l.Steps)-1]
	if last.Wording != nil {
		return last.Wording.Text
	}
	return last.Value
}
