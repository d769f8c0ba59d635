package console

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/console/syntax"
	"github.com/termlsp/termlsp/internal/fuzzy"
)

// mode says whom a script is run for.
type mode int

const (
	forPerson mode = iota
	forPlan        // its results are stored, and may go to a model
	forAgent
)

// word is what a verb and a stage have in common.
type word struct {
	name, args, help string
	least, most      int  // arguments
	only             mode // the last mode in which it may be used
}

const many = 100

func (w word) usage() string { return strings.TrimSpace(w.name + " " + w.args) }

func (w word) describe() word { return w }

func named[W interface{ describe() word }](words []W, name string) (found W, known bool) {
	if at := slices.IndexFunc(words, func(w W) bool { return strings.EqualFold(w.describe().name, name) }); at >= 0 {
		return words[at], true
	}
	return found, false
}

func wordsOf[W interface{ describe() word }](words []W, mode mode) (usable []word) {
	for _, w := range words {
		if mode <= w.describe().only {
			usable = append(usable, w.describe())
		}
	}
	return usable
}

// compile parses a script, and finds every fault that can be found without running it.
func compile(script string, variables []string, mode mode) ([]syntax.Statement, error) {
	statements, err := syntax.Parse(script)
	if err != nil {
		return nil, err
	}
	c := checker{script, slices.Clone(variables), mode}
	for _, statement := range statements {
		if err := c.statement(statement); err != nil {
			return nil, err
		}
	}
	return statements, nil
}

type checker struct {
	script    string
	variables []string
	mode      mode
}

func (c *checker) statement(s syntax.Statement) error {
	if err := c.call(s.Head, "verb", wordsOf(verbs(), forPerson)); err != nil {
		return err
	}
	if v, _ := named(verbs(), s.Head.Name.Text); s.Head.Target != nil {
		if kinds := v.kinds(c.mode); kinds == 0 || kindsOf(s.Head.Target)&kinds == 0 {
			return syntax.Errorf(c.script, s.Head.Target.Token, "%s acts on %s", v.name, map[kind]string{0: "no target", terminals: "terminals", tabs: "tabs"}[kinds])
		}
	}
	for _, call := range s.Stages {
		if err := c.call(call, "stage", wordsOf(stages(), forPerson)); err != nil {
			return err
		}
		literal := !slices.ContainsFunc(call.Args, func(arg syntax.Token) bool { return arg.Kind == syntax.Variable })
		if stage, _ := named(stages(), call.Name.Text); literal {
			if _, err := stage.prepare(literals(call.Args)); err != nil {
				return syntax.Errorf(c.script, call.Name, "%v; write %s", err, stage.usage())
			}
		}
	}
	c.variables = append(c.variables, s.Assign)
	return nil
}

func (c *checker) call(call syntax.Call, what string, words []word) error {
	for _, arg := range call.Args {
		if arg.Kind != syntax.Variable {
			continue
		} else if name, _, _ := syntax.Path(arg.Text); !slices.Contains(c.variables, name) {
			return syntax.Errorf(c.script, arg, "$%s is not set", name)
		}
	}
	name := call.Name.Text
	w, known := named(words, name)
	switch {
	case name == "": // a value
	case !known:
		return syntax.Errorf(c.script, call.Name, "there is no %s %.40q%s", what, name, advice(name, words))
	case c.mode > w.only:
		return syntax.Errorf(c.script, call.Name, "%s is not for %s", w.name, map[mode]string{forPlan: "plans", forAgent: "agents"}[c.mode])
	case len(call.Args) < w.least:
		return syntax.Errorf(c.script, call.Name, "an argument is missing; write %s", w.usage())
	case len(call.Args) > 0 && w.most == 0 && what == "verb":
		return syntax.Errorf(c.script, call.Args[0], "%s takes no argument; a target is written as @term[%.40[2]s] or @tab[%.40[2]s]", w.name, call.Args[0].Text)
	case len(call.Args) > w.most:
		return syntax.Errorf(c.script, call.Args[w.most], "one argument too many; write %s, with quotes round several words", w.usage())
	}
	return nil
}

func advice(typed string, words []word) string {
	names := make([]string, len(words))
	for i, w := range words {
		names[i] = w.name
	}
	if _, isStage := named(stages(), typed); isStage {
		return "; as a stage it follows a |"
	} else if nearest := fuzzy.Nearest(typed, names); fuzzy.Distance(strings.ToLower(typed), nearest) <= float64(len(typed))/3 {
		return "; did you mean " + nearest + "?"
	}
	return "; help lists them"
}

// IsSentence reports whether a text that is no valid script reads as a request in plain words.
func IsSentence(text string) bool {
	const fewest = 3
	tokens := syntax.Scan(strings.TrimSpace(text))
	if len(tokens) < fewest || tokens[0].Kind != syntax.Word || tokens[1].Kind != syntax.Word || strings.HasPrefix(tokens[1].Text, "-") {
		return false
	}
	return !slices.ContainsFunc(tokens, func(t syntax.Token) bool { return t.Kind != syntax.Word && t.Kind != syntax.String })
}
