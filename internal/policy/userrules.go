package policy

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
)

// userRules are [Rules], with each prefix split into words.
type userRules struct {
	confirm          record.Risk
	allow, ask, deny [][]string
}

// compile splits the rules into words. An unknown level of confirmation counts as the strictest.
func compile(rules Rules) userRules {
	compiled := userRules{allow: prefixes(rules.Allow), ask: prefixes(rules.Ask), deny: prefixes(rules.Deny)}
	switch rules.Confirm {
	case "", "high":
		compiled.confirm = record.HighRisk
	case "medium":
		compiled.confirm = record.MediumRisk
	}
	return compiled
}

// prefixes splits each of the user's rules into words, minding simple quotes.
func prefixes(list []string) (all [][]string) {
	for _, text := range list {
		words := strings.Fields(text)
		if commands, ok := fishSyntax.split(text); ok && len(commands) == 1 {
			words = commands[0]
		}
		if len(words) > 0 {
			all = append(all, words)
		}
	}
	return all
}

// applyDenyAndAsk applies the deny and ask rules to one command.
func (j *judge) applyDenyAndAsk(words []string) {
	equal := func(arg, want string) bool { return arg == want }
	possible := func(arg, want string) bool {
		return arg == want || !known(arg) || isPattern(arg) && globMatches(arg, want)
	}
	for _, prefix := range j.rules.deny {
		if j.ruleMatches(prefix, words, equal) {
			j.note(denied, strings.Join(prefix, " "))
		} else if j.ruleMatches(prefix, words, possible) {
			j.note(opaque, "it may be the denied "+strings.Join(prefix, " "))
		}
	}
	for _, prefix := range j.rules.ask {
		if j.ruleMatches(prefix, words, possible) {
			j.note(asked, strings.Join(prefix, " "))
		}
	}
}

// ruleMatches reports whether a deny or ask rule applies to a command. It errs towards a match: options
// may come between the rule's words, and the rule's own options may come in any order.
func (j *judge) ruleMatches(prefix, words []string, same func(arg, want string) bool) bool {
	if programName(prefix[0]) != programName(words[0]) {
		return false
	}
	var wanted []string
	for _, word := range prefix[1:] {
		if !isOption(word) {
			wanted = append(wanted, j.expandTilde(word))
			continue
		}
		mayBeIt := func(arg string) bool { return same(arg, word) }
		if !givesOption(words[1:], word) && !slices.ContainsFunc(words[1:], mayBeIt) {
			return false
		}
	}
	return startsWith(words[1:], wanted, same)
}

// givesOption reports whether the arguments have a long option, or every letter of a cluster.
func givesOption(args []string, option string) bool {
	if option[1] == '-' {
		return hasOption(args, option)
	}
	return !strings.ContainsFunc(option[1:], func(letter rune) bool { return !hasOption(args, "-"+string(letter)) })
}

// allowedSpan returns how many of a command's words the longest allow rule spans. It errs against a
// match: it passes over only the global options that the table knows for the program.
func (j *judge) allowedSpan(words []string) (span int) {
	for _, prefix := range j.rules.allow {
		if j.expandTilde(prefix[0]) != words[0] && (!isInstalled(words[0]) || prefix[0] != baseName(words[0])) {
			continue
		}
		args := words[1:]
		if globals := cmdline.GlobalOptions(prefix[0]); globals != "" && len(prefix) > 1 && !isOption(prefix[1]) {
			args = cmdline.SplitLeading(args, globals).Operands
		}
		n := len(prefix) - 1
		same := func(arg, want string) bool { return arg == j.expandTilde(want) }
		if len(args) >= n && slices.EqualFunc(args[:n], prefix[1:], same) {
			span = max(span, len(words)-len(args)+n)
		}
	}
	return span
}

// cover says how a part of a line stands to the user's allow rules.
type cover int

const (
	uncoverable cover = iota // No rule could cover it, as with a redirection.
	coverable
	covered
)

// withoutAllow judges what no allow rule covers.
func (j *judge) withoutAllow(walk func()) {
	outer := j.cover
	j.cover = uncoverable
	walk()
	j.cover = outer
}
