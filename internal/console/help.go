package console

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/console/syntax"
)

const grammar = `VERB [TARGET] ARGUMENTS | STAGE | …   Join statements with ; or &&.
Targets: @active (the default), @all, @background, and @term[…] or @tab[…]
with an index, a /regex/, or a part of a name, title or URL.
$x = … keeps a value for $x, $x[0] or $x.field. Quoted strings are literal.`

const selectorGrammar = "SELECTOR: CSS, text=Save, role=button[name='Save'] or label=Email; A >> B is B in A."

const agentGrammar = "VERB [TARGET] ARGS | STAGE | …; statements joined with && give the last value. " +
	"Targets: @active (the default), @all, @tab[INDEX, or part of a title or URL]."

// tabsOnly describes, for an agent, the verbs that also act on terminals for others.
var tabsOnly = map[string]string{
	"open":   `open "URL": open a tab`,
	"list":   "list: the tabs",
	"close":  "close: close the tab",
	"errors": "errors: the page's errors",
	"output": "output: what it has logged",
	"wait":   `wait ["SELECTOR"] [10s]: for the page, an element, or a time`,
}

// help lists the language for a person.
func help(call) (any, error) {
	lines := []string{grammar, selectorGrammar, "A sentence becomes a plan.", ""}
	for _, v := range verbs() {
		lines = append(lines, helpLine(v.usage(), v.help))
	}
	lines = append(lines, "")
	for _, s := range stages() {
		lines = append(lines, helpLine("| "+s.usage(), s.help))
	}
	return strings.Join(lines, "\n"), nil
}

// helpLine lays out two columns. A usage that is too wide for its column gets a line of its own.
func helpLine(usage, help string) string {
	const usageWidth = 24
	if len(usage) > usageWidth {
		usage += "\n  " + strings.Repeat(" ", usageWidth)
	}
	return fmt.Sprintf("  %-*s  %s", usageWidth, usage, help)
}

// language describes the language for a model, as briefly as it can make do with.
func language(mode mode) string {
	lines := []string{grammar, selectorGrammar}
	if mode == forAgent {
		lines = []string{agentGrammar, selectorGrammar}
	}
	for _, w := range usableWords(verbs(), mode) {
		line := w.usage() + ": " + w.help
		if mode == forAgent {
			line = cmp.Or(tabsOnly[w.name], line)
		}
		lines = append(lines, line)
	}
	for _, w := range usableWords(stages(), mode) {
		lines = append(lines, "| "+w.usage())
	}
	return strings.Join(lines, "\n")
}

// AgentLanguage describes what an agent may write.
func AgentLanguage() string { return language(forAgent) }

// Completion is a word that may come next.
type Completion struct{ Text, Help string }

// Complete returns the unfinished word at the end of a text, and what that may become.
func (c *Console) Complete(ctx context.Context, text string) (typed string, completions []Completion) {
	tokens := syntax.Scan(text)
	if len(tokens) > 0 {
		last := tokens[len(tokens)-1]
		isSeparator := last.Kind == syntax.Pipe || last.Kind == syntax.And || last.Kind == syntax.End
		if last.End == len(text) && !isSeparator {
			typed = text[last.Start:]
			tokens = tokens[:len(tokens)-1]
		}
	}
	before := syntax.Token{Kind: syntax.End}
	if len(tokens) > 0 {
		before = tokens[len(tokens)-1]
	}
	verb, _ := findWord(verbs(), before.Text)
	switch {
	case strings.HasPrefix(typed, "$"):
		c.mu.Lock()
		for _, name := range slices.Sorted(maps.Keys(c.variables)) {
			completions = append(completions, Completion{Text: "$" + name})
		}
		c.mu.Unlock()
	case verb.kinds(forPerson) != 0:
		completions = c.targetCompletions(ctx, verb.kinds(forPerson))
	case before.Text == "export":
		completions = []Completion{{Text: "json"}, {Text: "csv"}, {Text: "txt"}}
	case before.Text == "webhook":
		for _, hook := range c.settings().Console.Webhooks {
			completions = append(completions, Completion{Text: hook.Name})
		}
	default:
		for _, w := range wordsAfter(before) {
			completions = append(completions, Completion{Text: w.name, Help: w.help})
		}
	}
	return typed, slices.DeleteFunc(completions, func(c Completion) bool { return !strings.HasPrefix(c.Text, typed) })
}

func (c *Console) targetCompletions(ctx context.Context, kinds kind) []Completion {
	completions := []Completion{
		{"@active", "the one last used"}, {"@all", "every one"}, {"@background", "all but the active one"},
	}
	for _, t := range c.known(ctx, kinds, nil) {
		selector := t.selector()
		if t.own && !strings.ContainsAny(t.name, " ]") {
			selector = "@term[" + t.name + "]"
		}
		completions = append(completions, Completion{Text: selector, Help: t.label()})
	}
	return completions
}

// IsKeyword reports whether a word is a verb or a stage, given the token before it.
func IsKeyword(name string, before syntax.Token) bool {
	_, found := findWord(wordsAfter(before), name)
	return found
}

// wordsAfter lists the verbs or the stages that may follow a token.
func wordsAfter(before syntax.Token) []word {
	switch {
	case before.Kind == syntax.Pipe:
		return usableWords(stages(), forPerson)
	case before.Kind == syntax.End || before.Kind == syntax.And || before.Text == "=":
		return usableWords(verbs(), forPerson)
	}
	return nil
}
