package quickfix

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
)

// situation is an entry of known_errors.toml, which explains the fields.
type situation struct {
	Tool, Line, Output, Unless string
	Says, Needs                []string
	By                         support
	Before, Instead, Why       string
	Cost                       float64
}

// situations offers what the table knows for a tool in a state.
func (q *inquiry) situations() (found []proposal) {
	for _, entry := range situationTable() {
		if !q.output.says(entry.Says...) || entry.Unless != "" && q.output.says(entry.Unless) {
			continue
		}
		for _, call := range slices.Backward(q.line.Calls) {
			if p, ok := q.apply(entry, call); ok {
				found = append(found, p)
				break
			}
		}
	}
	return found
}

var reference = pattern(`\$\{(\w+)\}`)

func (q *inquiry) apply(entry situation, call *cmdline.Call) (p proposal, ok bool) {
	slots := q.slotsOf(call)
	program, last := slots[0], slots[0] // the innermost program, and its last subcommand
	for _, s := range slots {
		switch s.Kind {
		case grammar.Program, grammar.Module:
			program, last = s, s
		case grammar.Subcommand:
			last = s
		}
	}
	name := filepath.Base(program.Text)
	if tool := grammar.Find(name); tool != nil {
		name = tool.Name
	}
	for _, s := range slots {
		if s.Kind == grammar.Subcommand && s.Start > program.Start {
			name += " " + s.Text
		}
	}
	if entry.Tool != "" && !slices.ContainsFunc(strings.Split(entry.Tool, ", "), func(tool string) bool { return strings.HasPrefix(name+" ", tool+" ") }) {
		return p, false
	}
	dir := slots[len(slots)-1].Dir
	if dir != call.Dir && !strings.HasPrefix(entry.Instead, "${") {
		return p, false // The template's own commands would work on another project than `git -C dir` does.
	}
	span := cmdline.Span{Start: program.Start, End: call.Words[len(call.Words)-1].End}
	typed := regexp.MustCompile(entry.Line).FindStringSubmatch(q.line.Raw(span))
	printed := regexp.MustCompile(entry.Output).FindStringSubmatch(q.output.text)
	if typed == nil || printed == nil {
		return p, false
	}
	groups := typed
	for _, group := range printed[1:] {
		groups = append(groups, q.line.Quote(group))
	}
	values := q.facts(dir)
	values["command"], values["program"], values["activate"] = q.line.Raw(span), program.Raw, q.activation(".venv")
	values["head"], values["rest"] = q.line.Text[span.Start:last.End], q.line.Text[last.End:span.End]
	ok = true
	expand := func(template string) string {
		return reference().ReplaceAllStringFunc(template, func(name string) string {
			name = name[2 : len(name)-1]
			if number, err := strconv.Atoi(name); err == nil {
				return groups[number]
			}
			ok = ok && (values[name] != "" || name == "rest")
			return values[name]
		})
	}
	for _, condition := range entry.Needs {
		if q.command.Host != "" || !q.holds(expand(condition), dir) {
			return p, false
		}
	}
	if p = q.edit(call, span, expand(entry.Instead), entry.Cost, "%s", entry.Why); entry.Before != "" {
		p = q.before(call, expand(entry.Before), entry.Cost, "%s", entry.Why)
	}
	p.final = true
	p.printed = len(printed) > 1
	return p.backed(entry.By), ok
}

// facts are the values that a template may name, quoted. One that is unknown is empty.
func (q *inquiry) facts(dir string) map[string]string {
	repo := gitdir.Find(dir)
	facts := map[string]string{"branch": repo.Branch(), "directory": strings.ReplaceAll(filepath.Base(dir), " ", "-")}
	if remotes := repo.Remotes(); slices.Contains(remotes, "origin") {
		facts["remote"] = "origin"
	} else if len(remotes) > 0 {
		facts["remote"] = remotes[0]
	}
	for _, trunk := range []string{"master", "main"} {
		if trunk != repo.Branch() && slices.Contains(q.refs(dir), trunk) {
			facts["trunk"] = trunk
		}
	}
	for name, value := range facts {
		if value != "" && q.command.Host == "" {
			facts[name] = q.line.Quote(value)
		} else {
			delete(facts, name)
		}
	}
	return facts
}

// failedCall guesses which call printed the error: the last one that the output names, or else
// the last one that does more than move or print.
func (q *inquiry) failedCall() *cmdline.Call {
	for _, named := range []bool{true, false} {
		for _, call := range slices.Backward(q.line.Calls) {
			name := filepath.Base(call.Words[0].Text)
			if _, _, found := cutWord(q.output.text, name, false); (found || !named) && !call.Moves() && name != "echo" {
				return call
			}
		}
	}
	return q.line.Calls[0]
}
