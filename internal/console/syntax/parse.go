// Package syntax parses the console's language. It knows the grammar, and leaves the meaning of
// verbs and stages to package console. In
//
//	$links = extract @tab[shop] links | get url && run "make"
//
// there are two statements. The first sets a variable, and has the verb extract, a target, an
// argument and the stage get. Start at [Parse]. [Scan] is exported for highlighting and completion.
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
	IfLastSucceeded bool   // whether it follows &&
	Assign          string // the variable's name, without the $
	Head            Call   // the verb, or a plain value as the one argument of a Call with no Name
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
	// At most one of these is set, from the brackets of @term[…] or @tab[…].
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
	return &Error{Script: script, Offset: at.Start, Message: fmt.Sprintf(format, args...)}
}

// Line returns the line that has the fault, split at the fault.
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
	tokens []Token // those that are not yet consumed
}

// Parse reads a script. Its error is an *Error.
func Parse(script string) (statements []Statement, err error) {
	isComment := func(t Token) bool { return t.Kind == Comment }
	p := parser{script: script, tokens: slices.DeleteFunc(Scan(script), isComment)}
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
		statements = append(statements, statement)
		chained = p.take(And)
	}
	return statements, nil
}

// peek returns the next token, or an End if there is none.
func (p *parser) peek() Token {
	if len(p.tokens) == 0 {
		return Token{Kind: End, Start: len(strings.TrimRight(p.script, " \r\n"))}
	}
	return p.tokens[0]
}

// take consumes the next token if it is of a kind, and reports whether it was.
func (p *parser) take(kind Kind) bool {
	if len(p.tokens) == 0 || p.tokens[0].Kind != kind {
		return false
	}
	p.tokens = p.tokens[1:]
	// After | or &&, the statement may continue on the next line.
	for (kind == Pipe || kind == And) && p.peek().Text == "\n" {
		p.tokens = p.tokens[1:]
	}
	return true
}

// atAssignment reports whether "$name =" comes next.
func (p *parser) atAssignment() bool {
	if len(p.tokens) < 2 {
		return false
	}
	return p.tokens[0].Kind == Variable && p.tokens[1].Kind == Word && p.tokens[1].Text == "="
}

// isValue reports whether a statement that starts with a token is a plain value, and has no verb.
func isValue(token Token) bool {
	if token.Kind == Word {
		_, err := strconv.ParseFloat(token.Text, 64)
		return err == nil
	}
	return token.Kind == Variable || token.Kind == String
}

func (p *parser) statement() (s Statement, err error) {
	if p.atAssignment() {
		first := p.peek()
		name, path, _ := Path(first.Text)
		if name == "" || path != nil {
			return s, Errorf(p.script, first, "only a whole variable can be set, as in $name = …")
		}
		s.Assign = name
		p.tokens = p.tokens[2:]
	}
	if isValue(p.peek()) {
		s.Head.Args, err = p.arguments()
		if len(s.Head.Args) > 1 {
			err = Errorf(p.script, s.Head.Args[1], "expected |, ; or && after the value")
		}
	} else {
		s.Head, err = p.call("a verb, such as open or run")
	}
	for err == nil && p.take(Pipe) {
		var stage Call
		stage, err = p.call("a stage, such as get or filter")
		if stage.Target != nil {
			err = Errorf(p.script, stage.Target.Token, "a stage takes no target")
		}
		s.Stages = append(s.Stages, stage)
	}
	return s, err
}

func (p *parser) call(expected string) (call Call, err error) {
	call.Name = p.peek()
	if !p.take(Word) {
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
		args = append(args, token)
		p.tokens = p.tokens[1:]
	}
}

func (p *parser) selector(token Token) (s *Selector, err error) {
	group, inside, narrowed := strings.Cut(token.Text[1:], "[")
	inside = strings.TrimSpace(strings.TrimSuffix(inside, "]"))
	s = &Selector{Token: token, Group: strings.ToLower(group)}
	takesBrackets := s.Group == "term" || s.Group == "tab"
	isPlainGroup := !narrowed && slices.Contains([]string{"active", "all", "background"}, s.Group)
	index, indexErr := strconv.Atoi(inside)
	switch {
	case !takesBrackets && !isPlainGroup:
		return nil, Errorf(p.script, token, "a target is @active, @all, @background, @term[…] or @tab[…]")
	case !narrowed:
	case indexErr == nil:
		s.Index = &index
	case IsPattern(inside):
		if s.Pattern, err = regexp.Compile("(?i)" + inside[1:len(inside)-1]); err != nil {
			return nil, Errorf(p.script, token, "%v", strings.Replace(err.Error(), "(?i)", "", 1))
		}
	default:
		s.Name = inside
		if inside != "" && (inside[0] == '"' || inside[0] == '\'') {
			s.Name = scanString(inside).Text
		}
		if s.Name == "" {
			return nil, Errorf(p.script, token, "expected an index, a name or a /regex/ in the brackets")
		}
	}
	return s, nil
}

// IsPattern reports whether a word is a /regex/.
func IsPattern(word string) bool { return len(word) > 2 && word[0] == '/' && word[len(word)-1] == '/' }

// Path splits a variable's token into its name and the indexes and fields after that, so that
// "$links[0].url" gives "links" and the path "0", "url".
func Path(text string) (name string, path []string, ok bool) {
	end := 1
	for end < len(text) && isNameByte(text[end]) {
		end++
	}
	for rest := text[end:]; rest != ""; {
		var part string
		switch rest[0] {
		case '[':
			part, rest, ok = strings.Cut(rest[1:], "]")
		case '.':
			length := strings.IndexAny(rest[1:]+".", ".[")
			part = rest[1 : 1+length]
			rest = rest[1+length:]
			ok = true
		default:
			ok = false
		}
		if !ok || part == "" {
			return "", nil, false
		}
		path = append(path, part)
	}
	return text[1:end], path, true
}
