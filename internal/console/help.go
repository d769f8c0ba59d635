package console

import (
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

// Help lists the language for a person.
func Help() string {
	var text strings.Builder
	text.WriteString(grammar + "\nA sentence becomes a plan.\n")
	for i, words := range [][]word{wordsOf(verbs(), forPerson), wordsOf(stages(), forPerson)} {
		text.WriteString("\n")
		for _, w := range words {
			usage := []string{"", "| "}[i] + w.usage()
			if len(usage) > 24 {
				usage += "\n" + strings.Repeat(" ", 26)
			}
			fmt.Fprintf(&text, "  %-24s  %s\n", usage, w.help)
		}
	}
	return strings.TrimSuffix(text.String(), "\n")
}

// language is as short as a model can make do with.
func language(mode mode) string {
	text := grammar
	if mode == forAgent {
		text = "VERB [TARGET] ARGS | STAGE | …; statements joined with && give the last value. Targets: @active (the default), @all, @tab[INDEX, or part of a title or URL]."
	}
	for _, w := range slices.Concat(wordsOf(verbs(), mode), wordsOf(stages(), mode)) {
		if _, isStage := named(stages(), w.name); isStage {
			text += "\n| " + w.usage()
		} else {
			text += "\n" + w.usage() + ": " + w.help
		}
	}
	return text
}

// AgentLanguage describes what an agent may write.
func AgentLanguage() string { return language(forAgent) }

// Completion is a word that may come next.
type Completion struct{ Text, Help string }

// Complete lists what the word at the end of a text may become, and gives that word.
func (c *Console) Complete(ctx context.Context, text string) (typed string, completions []Completion) {
	tokens := syntax.Scan(text)
	if last := len(tokens) - 1; last >= 0 && tokens[last].End == len(text) && !slices.Contains([]syntax.Kind{syntax.Pipe, syntax.And, syntax.End}, tokens[last].Kind) {
		typed, tokens = text[tokens[last].Start:], tokens[:last]
	}
	before := syntax.Token{Kind: syntax.End}
	if len(tokens) > 0 {
		before = tokens[len(tokens)-1]
	}
	offer := func(words []word) {
		for _, w := range words {
			completions = append(completions, Completion{w.name, w.help})
		}
	}
	switch v, isVerb := named(verbs(), before.Text); {
	case strings.HasPrefix(typed, "$"):
		c.mu.Lock()
		for _, name := range slices.Sorted(maps.Keys(c.variables)) {
			completions = append(completions, Completion{Text: "$" + name})
		}
		c.mu.Unlock()
	case before.Kind == syntax.Pipe:
		offer(wordsOf(stages(), forPerson))
	case before.Kind == syntax.End || before.Kind == syntax.And || before.Text == "=":
		offer(wordsOf(verbs(), forPerson))
	case isVerb && v.kinds(forPerson) != 0:
		completions = c.targetCompletions(ctx, v.kinds(forPerson))
	case before.Text == "export":
		completions = []Completion{{Text: "json"}, {Text: "csv"}, {Text: "txt"}}
	case before.Text == "webhook":
		for _, hook := range c.settings().Console.Webhooks {
			completions = append(completions, Completion{Text: hook.Name})
		}
	}
	return typed, slices.DeleteFunc(completions, func(c Completion) bool { return !strings.HasPrefix(c.Text, typed) })
}

func (c *Console) targetCompletions(ctx context.Context, kinds kind) []Completion {
	completions := []Completion{{"@active", "the one last used"}, {"@all", "every one"}, {"@background", "all but the active one"}}
	targets := c.known(ctx, kinds, nil)
	for _, t := range targets {
		address := t.row()[0].Value.(string)
		if t.own && !strings.ContainsAny(t.name, " ]") {
			address = "@term[" + t.name + "]"
		}
		completions = append(completions, Completion{address, t.label()})
	}
	return completions
}

// IsKeyword reports whether a word is a verb or a stage, given the token before it.
func IsKeyword(name string, before syntax.Token) bool {
	_, found := named(wordsAfter(before), name)
	return found
}

// wordsAfter lists the verbs or the stages that may follow a token.
func wordsAfter(before syntax.Token) []word {
	switch {
	case before.Kind == syntax.Pipe:
		return wordsOf(stages(), forPerson)
	case before.Kind == syntax.End || before.Kind == syntax.And || before.Text == "=":
		return wordsOf(verbs(), forPerson)
	}
	return nil
}
