// Package syntax reads the console's language.
package syntax

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Statement is a pipeline, and perhaps the variable that takes its value.
type Statement struct {
	IfLastSucceeded bool   // it follows &&
	Assign          string // without the $
	Head            Call   // with no Name, it has one argument, which is its value
	Stages          []Call
}

// Call is a verb or a stage with its arguments.
type Call struct {
	Name   Token
	Target *Selector // nil if none is named
	Args   []Token
}

// Selector says which terminals or tabs are meant.
type Selector struct {
	Token
	Group string // active, all, background, term or tab
	// At most one of these narrows term or tab.
	Index   *int
	Name    string
	Pattern *regexp.Regexp
}

// Error is a fault in a script.
type Error struct {
	Script  string
	Offset  int // in bytes
	Message string
}

// Errorf makes an Error at a token.
func Errorf(script string, at Token, format string, args ...any) *Error {
	return &Error{script, at.Start, fmt.Sprintf(format, args...)}
}

// Line returns the text of the line at fault, before and from the fault.
func (e *Error) Line() (before, after string) {
	after, _, _ = strings.Cut(e.Script[e.Offset:], "\n")
	return e.Script[strings.LastIndexByte(e.Script[:e.Offset], '\n')+1 : e.Offset], after
}

func (e *Error) Error() string {
	before, _ := e.Line()
	where := fmt.Sprintf("column %d", utf8.RuneCountInString(before)+1)
	if strings.Contains(strings.TrimSpace(e.Script), "\n") {
		where = fmt.Sprintf("line %d, %s", strings.Count(e.Script[:e.Offset], "\n")+1, where)
	}
	return where + ": " + e.Message
}

type parser struct {
	script string
	tokens []Token
}

// Parse reads a script. Its error is an *Error.
func Parse(script string) (statements []Statement, err error) {
	p := parser{script, slices.DeleteFunc(Scan(script), func(t Token) bool { return t.Kind == Comment })}
	if at := slices.IndexFunc(p.tokens, func(t Token) bool { return t.Kind == Broken }); at >= 0 {
		what := "quote"
		if strings.HasPrefix(p.tokens[at].Text, "@") {
			what = "target's ["
		}
		return nil, Errorf(script, p.tokens[at], "this %s is not closed", what)
	}
	for chained := false; len(p.tokens) > 0 || chained; {
		if !chained && p.take(End) {
			continue
		}
		statement, err := p.statement()
		if err != nil {
			return nil, err
		}
		statement.IfLastSucceeded = chained
		statements, chained = append(statements, statement), p.take(And)
	}
	return statements, nil
}

// peek gives an End after the last token.
func (p *parser) peek() Token {
	if len(p.tokens) == 0 {
		return Token{Kind: End, Start: len(strings.TrimRight(p.script, " \r\n"))}
	}
	return p.tokens[0]
}

func (p *parser) take(kind Kind) bool {
	if len(p.tokens) == 0 || p.tokens[0].Kind != kind {
		return false
	}
	p.tokens = p.tokens[1:]
	for (kind == Pipe || kind == And) && p.peek().Text == "\n" { // the statement goes on below
		p.tokens = p.tokens[1:]
	}
	return true
}

func (p *parser) statement() (s Statement, err error) {
	if first := p.peek(); first.Kind == Variable && len(p.tokens) > 1 && p.tokens[1].Kind == Word && p.tokens[1].Text == "=" {
		name, path, _ := Path(first.Text)
		if name == "" || path != nil {
			return s, Errorf(p.script, first, "only a whole variable can be set, as in $name = …")
		}
		s.Assign, p.tokens = name, p.tokens[2:]
	}
	first := p.peek()
	if _, notNumber := strconv.ParseFloat(first.Text, 64); first.Kind == Variable || first.Kind == String || first.Kind == Word && notNumber == nil {
		if s.Head.Args, err = p.arguments(); err == nil && len(s.Head.Args) > 1 {
			err = Errorf(p.script, s.Head.Args[1], "expected |, ; or && after the value")
		}
	} else {
		s.Head, err = p.call("a verb, such as open or run")
	}
	for err == nil && p.take(Pipe) {
		var stage Call
		if stage, err = p.call("a stage, such as get or filter"); stage.Target != nil {
			err = Errorf(p.script, stage.Target.Token, "a stage takes no target")
		}
		s.Stages = append(s.Stages, stage)
	}
	return s, err
}

func (p *parser) call(expected string) (call Call, err error) {
	if call.Name = p.peek(); !p.take(Word) {
		return call, Errorf(p.script, call.Name, "expected %s", expected)
	}
	if token := p.peek(); p.take(Target) {
		if call.Target, err = p.selector(token); err != nil {
			return call, err
		}
	}
	call.Args, err = p.arguments()
	return call, err
}

func (p *parser) arguments() (args []Token, err error) {
	for {
		token := p.peek()
		switch token.Kind {
		case Target:
			return nil, Errorf(p.script, token, "a verb takes one target, straight after it")
		case Variable:
			if _, _, ok := Path(token.Text); !ok {
				return nil, Errorf(p.script, token, "expected $name, $name[0] or $name.field")
			}
		case Word, String:
		default:
			return args, nil
		}
		args, p.tokens = append(args, token), p.tokens[1:]
	}
}

func (p *parser) selector(token Token) (s *Selector, err error) {
	group, inside, narrowed := strings.Cut(token.Text[1:], "[")
	s, inside = &Selector{Token: token, Group: strings.ToLower(group)}, strings.TrimSpace(strings.TrimSuffix(inside, "]"))
	ofKind := s.Group == "term" || s.Group == "tab"
	index, notIndex := strconv.Atoi(inside)
	switch {
	case !ofKind && (narrowed || !slices.Contains([]string{"active", "all", "background"}, s.Group)):
		return nil, Errorf(p.script, token, "a target is @active, @all, @background, @term[…] or @tab[…]")
	case !narrowed:
	case notIndex == nil:
		s.Index = &index
	case IsPattern(inside):
		if s.Pattern, err = regexp.Compile("(?i)" + inside[1:len(inside)-1]); err != nil {
			return nil, Errorf(p.script, token, "%v", strings.Replace(err.Error(), "(?i)", "", 1))
		}
	default:
		if s.Name = inside; inside != "" && (inside[0] == '"' || inside[0] == '\'') {
			s.Name = quoted(inside).Text
		}
		if s.Name == "" {
			return nil, Errorf(p.script, token, "expected an index, a name or a /regex/ in the brackets")
		}
	}
	return s, nil
}

// IsPattern reports whether a word is a /regex/.
func IsPattern(word string) bool { return len(word) > 2 && word[0] == '/' && word[len(word)-1] == '/' }

// Path splits a variable's token into its name and the indexes and fields after that.
func Path(text string) (name string, path []string, ok bool) {
	end := 1
	for end < len(text) && isNameByte(text[end]) {
		end++
	}
	for rest := text[end:]; rest != ""; {
		var part string
		if inside, indexed := strings.CutPrefix(rest, "["); indexed {
			part, rest, ok = strings.Cut(inside, "]")
		} else if rest, ok = strings.CutPrefix(rest, "."); ok {
			length := strings.IndexAny(rest+".", ".[")
			part, rest = rest[:length], rest[length:]
		}
		if !ok || part == "" {
			return "", nil, false
		}
		path = append(path, part)
	}
	return text[1:end], path, true
}
