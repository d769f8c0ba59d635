package console

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/console/syntax"
	"github.com/termlsp/termlsp/internal/fuzzy"
)

// mode says whom a script is run for. Each mode may use fewer words than the one before.
type mode int

const (
	forPerson mode = iota
	forPlan        // A plan's results are stored, and may go to a model.
	forAgent
)

// word is what a verb and a stage have in common.
type word struct {
	name, args, help string
	minArgs, maxArgs int
	lastMode         mode // the last mode in which it may be used
}

// anyNumber is the maxArgs of a word that takes a list.
const anyNumber = 100

func (w word) usage() string { return strings.TrimSpace(w.name + " " + w.args) }

func (w word) asWord() word { return w }

// anyWord is a verb, a stage or a plain word.
type anyWord interface{ asWord() word }

// findWord looks a name up, whatever its letter case.
func findWord[W anyWord](words []W, name string) (none W, found bool) {
	for _, w := range words {
		if strings.EqualFold(w.asWord().name, name) {
			return w, true
		}
	}
	return none, false
}

// usableWords lists the words that a mode may use.
func usableWords[W anyWord](words []W, mode mode) (usable []word) {
	for _, w := range words {
		if mode <= w.asWord().lastMode {
			usable = append(usable, w.asWord())
		}
	}
	return usable
}

// compile parses a script, and returns the first fault that can be found without running it.
// variables are the names of those that are set already.
func compile(script string, variables []string, mode mode) ([]syntax.Statement, error) {
	statements, err := syntax.Parse(script)
	if err != nil {
		return nil, err
	}
	c := checker{script: script, variables: slices.Clone(variables), mode: mode}
	for _, statement := range statements {
		if err := c.checkStatement(statement); err != nil {
			return nil, err
		}
	}
	return statements, nil
}

type checker struct {
	script    string
	variables []string // those that are set so far
	mode      mode
}

func (c *checker) errorAt(token syntax.Token, format string, args ...any) error {
	return syntax.Errorf(c.script, token, format, args...)
}

func (c *checker) checkStatement(s syntax.Statement) error {
	if err := c.checkCall(s.Head, "verb", usableWords(verbs(), forPerson)); err != nil {
		return err
	}
	if strings.EqualFold(s.Head.Name.Text, "screenshot") && len(s.Head.Args) == 0 && c.mode != forAgent {
		return c.errorAt(s.Head.Name, "an argument is missing; write screenshot FILE.png") // Only an agent is shown one.
	}
	if selector := s.Head.Target; selector != nil {
		v, _ := findWord(verbs(), s.Head.Name.Text)
		switch kinds := v.kinds(c.mode); {
		case kinds == 0:
			return c.errorAt(selector.Token, "%s acts on no target", v.name)
		case kinds&kindsOf(selector) == 0:
			return c.errorAt(selector.Token, "%s acts on %ss", v.name, kinds)
		}
	}
	for _, call := range s.Stages {
		if err := c.checkCall(call, "stage", usableWords(stages(), forPerson)); err != nil {
			return err
		}
		if slices.ContainsFunc(call.Args, isVariable) {
			continue // Its arguments can be checked only when it runs.
		}
		stage, _ := findWord(stages(), call.Name.Text)
		if _, err := stage.prepare(literals(call.Args)); err != nil {
			return c.errorAt(call.Name, "%v; write %s", err, stage.usage())
		}
	}
	c.variables = append(c.variables, s.Assign)
	return nil
}

func isVariable(token syntax.Token) bool { return token.Kind == syntax.Variable }

// checkCall checks a call's variables, its name and the number of its arguments. role is "verb" or "stage".
func (c *checker) checkCall(call syntax.Call, role string, words []word) error {
	for _, arg := range call.Args {
		if !isVariable(arg) {
			continue
		}
		if name, _, _ := syntax.Path(arg.Text); !slices.Contains(c.variables, name) {
			return c.errorAt(arg, "$%s is not set", name)
		}
	}
	name := call.Name.Text
	w, found := findWord(words, name)
	switch {
	case name == "": // The statement starts with a plain value.
	case !found:
		return c.errorAt(call.Name, "there is no %s %.40q; %s", role, name, adviceFor(name, words))
	case c.mode > w.lastMode && c.mode == forPlan:
		return c.errorAt(call.Name, "%s is not for plans", w.name)
	case c.mode > w.lastMode:
		return c.errorAt(call.Name, "%s is not for agents", w.name)
	case len(call.Args) < w.minArgs:
		return c.errorAt(call.Name, "an argument is missing; write %s", w.usage())
	case len(call.Args) > 0 && w.maxArgs == 0 && role == "verb":
		const format = "%s takes no argument; a target is written as @term[%.40[2]s] or @tab[%.40[2]s]"
		return c.errorAt(call.Args[0], format, w.name, call.Args[0].Text)
	case len(call.Args) > w.maxArgs:
		const format = "one argument too many; write %s, with quotes round several words"
		return c.errorAt(call.Args[w.maxArgs], format, w.usage())
	}
	return nil
}

// adviceFor guesses what was meant by a name that is none of the words.
func adviceFor(typed string, words []word) string {
	const lettersPerTypo = 3 // A word that differs in more than a third of its letters is another word.
	if _, isStage := findWord(stages(), typed); isStage {
		return "as a stage it follows a |"
	}
	var names []string
	for _, w := range words {
		names = append(names, w.name)
	}
	nearest := fuzzy.Nearest(typed, names)
	if fuzzy.Distance(strings.ToLower(typed), nearest) <= float64(len(typed))/lettersPerTypo {
		return "did you mean " + nearest + "?"
	}
	return "help lists them"
}

// isSentence reports whether a text that is no valid script reads as a request in plain words.
func isSentence(text string) bool {
	const minWords = 3
	tokens := syntax.Scan(strings.TrimSpace(text))
	if len(tokens) < minWords || tokens[0].Kind != syntax.Word || tokens[1].Kind != syntax.Word {
		return false
	}
	hasFlag := strings.HasPrefix(tokens[1].Text, "-")
	isSyntax := func(token syntax.Token) bool { return token.Kind != syntax.Word && token.Kind != syntax.String }
	return !hasFlag && !slices.ContainsFunc(tokens, isSyntax)
}
