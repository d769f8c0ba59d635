package quickfix

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
	"github.com/termlsp/termlsp/quickfix/internal/prose"
)

// IsQuestion reports whether a line is a sentence for a model. In doubt it is not: a line that
// runs and fails can still be helped, but one that was sent cannot be taken back.
func (e *Engine) IsQuestion(line, shell, cwd string, setting Setting) bool {
	line = strings.TrimSpace(line)
	grade := prose.Judge(line)
	if grade == prose.None || promptSign().MatchString(line) || isShell(line) {
		return false
	}
	s := newSurroundings(&e.index, record.Command{Line: line, Shell: shell, Cwd: cwd}, setting)
	fields := strings.Fields(line)
	switch first, second := fields[0], append(fields, "")[1]; {
	case slices.Contains(words().Keywords, first):
		return !s.startsCommand(second) && !startsBlock().MatchString(line)
	case s.startsCommand(first), slices.Contains(words().Talkers, first):
		return false
	case takesSubcommand(first, second), !prose.IsWord(first) && slices.Contains(words().Subcommands, second):
		return false
	case isKnownProgram(first):
		return grade == prose.Certain
	default:
		return !s.nearMiss(first, second, grade)
	}
}

var (
	// startsBlock matches a line that the shell would go on reading.
	startsBlock = pattern(`^(?:for|foreach|select) \w+ in\b|^case \S+ in\b|^(?:function|switch) \S+$|^\w+ [($"\[!]|[;{]\s*(?:do|then)?$`)
	assignment  = pattern(`^[\w:]+(?:\[.*\])?\+?=`)
	cmdlet      = pattern(`^[A-Z][a-z]+(?:To|From)?-[A-Z]\w+$`)
)

// isShell reports whether a line is valid shell that is more than plain commands, or the start of such.
func isShell(line string) bool {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if strings.ContainsAny(line[:1], "$`\"'({[<>!#&\\") {
		return err == nil || syntax.IsIncomplete(err) || strings.ContainsAny(line[:1], "$[&") // the last are PowerShell's too
	}
	if err != nil {
		return strings.HasSuffix(line, "|")
	}
	found := strings.HasSuffix(line, `\`)
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.BinaryCmd:
			found = found || node.Op == syntax.Pipe || node.Op == syntax.PipeAll
		case *syntax.IfClause, *syntax.ForClause, *syntax.WhileClause, *syntax.CaseClause, *syntax.FuncDecl, *syntax.CoprocClause:
			found = true
		case *syntax.Word:
			return false
		}
		return !found
	})
	return found
}

// startsCommand reports whether a line's first field is something that the shell knows what to do with.
func (s *surroundings) startsCommand(field string) bool {
	if end := strings.IndexAny(field, ";|&<>()"); end > 0 {
		field = field[:end]
	}
	if strings.ContainsAny(field, `/\~$`) || assignment().MatchString(field) || s.installed(field) {
		return true
	}
	if s.command.Shell == "pwsh" {
		return cmdlet().MatchString(field) || slices.ContainsFunc(s.shellNames(), func(name string) bool { return strings.EqualFold(name, field) })
	}
	return field != "" && s.command.Cwd != "" && inventory.IsDir(s.command.Cwd+"/"+field)
}

func isKnownProgram(name string) bool {
	return slices.Contains(words().Common, name) || slices.Contains(words().Absent, name) || grammar.Find(name) != nil
}

func takesSubcommand(program, word string) bool {
	tool := grammar.Find(program)
	return tool != nil && slices.Contains(tool.Commands, word)
}

// nearMiss reports whether a sentence's first word is better read as a slip for a familiar program.
func (s *surroundings) nearMiss(first, second string, grade prose.Grade) bool {
	familiar := slices.Concat(words().Common, s.Names.Aliases, s.usedWith(""))
	matches := slips(first, familiar, plainSlip)
	if slices.ContainsFunc(matches, func(m match) bool { return takesSubcommand(m.text, second) }) {
		return !prose.IsWord(second) || grade < prose.Certain
	}
	if len(matches) == 0 || prose.IsWord(first) {
		return false
	}
	switch meant := matches[0]; {
	case slices.Contains(words().Talkers, meant.text):
		return true
	case strings.EqualFold(strings.TrimSuffix(first, "s"), meant.text): // Find the logs, or tests are failing
		return false
	default:
		return meant.cost <= 0.65 || grade < prose.Certain && len(first) > 3
	}
}
