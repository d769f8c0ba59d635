package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/fuzzy"
)

const (
	// maxClusterLetters is the most letters that a doubted flag may have and still be read as short flags
	// run together, as in -lah. Four are as likely a word that lacks a dash, such as -help.
	// grammar.MaxClusterLength allows four, since it is for flags that nothing casts doubt on, such as -czvf.
	maxClusterLetters = 3
	// minDistinctFlagLength is the shortest name of a flag that is seldom one key from another. Only such
	// a flag is corrected in a proposed line without being blamed, or taken for a mistyped subcommand.
	minDistinctFlagLength = 5
)

// fixFlag fixes a flag that is mistyped, has the wrong number of dashes, or should be a subcommand.
func (a *analyzer) fixFlag(s slot) []proposal {
	suspect, blamed := a.isSuspect(s, words().Complaints.BadFlag)
	if !suspect {
		return nil
	}
	known := a.flagsFor(s)
	if slices.Contains(known, s.Text) {
		return nil
	}
	return append(a.flagAsSubcommand(s), a.otherFlags(s, known, blamed)...)
}

// flagAsSubcommand reads `go --version` as `go version`.
func (a *analyzer) flagAsSubcommand(s slot) (found []proposal) {
	if s.Tool == nil || a.proposed {
		return nil
	}
	name := strings.TrimLeft(s.Text, "-")
	for _, command := range s.Tool.Commands {
		isVersion := command == "version" && strings.EqualFold(name, "v")
		isTypo := len(name) >= minDistinctFlagLength && fuzzy.Distance(name, command) <= fuzzy.CostDropped
		if command == name || isVersion || isTypo {
			cost := costFlagForSubcommand + fuzzy.Distance(name, command[:min(len(command), len(name))])
			found = append(found, a.replaceWord(s, command, cost).supported(byGrammar))
		}
	}
	return found
}

// otherFlags proposes the flags that may have been meant by one which is not known.
func (a *analyzer) otherFlags(s slot, known []string, blamed bool) []proposal {
	name := strings.TrimLeft(s.Text, "-")
	inUsage := a.usageWordsFor(s)
	if !blamed && !a.proposed && slices.Contains(inUsage, s.Text) {
		return nil
	}
	isOnlyArgument := len(s.Call.Words) == 2
	if blamed && isOnlyArgument && strings.EqualFold(name, "v") {
		return []proposal{a.replaceWord(s, "--version", costVersionFlag)}
	}
	if a.proposed && !blamed && len(name) < minDistinctFlagLength {
		return nil
	}
	mayBeCluster := len(name) <= maxClusterLetters

	if strings.HasPrefix(s.Text, "--") {
		cluster := s.Text[1:]
		hasExtraDash := blamed && mayBeCluster && !slices.Contains(inUsage, cluster)
		if !hasExtraDash || len(typoMatches(s.Text, known, fuzzy.CostEdit)) > 0 {
			return a.mistypedFlag(s, known, blamed)
		}
		p := a.replaceWord(s, cluster, costExtraDash)
		if s.Tool.KnowsLetters() && s.Tool.HasLetters(cluster) {
			p.support = byGrammar
		}
		return []proposal{p}
	}

	long := "-" + s.Text
	longIsKnown := slices.Contains(known, long)
	// Only the longest cluster may be a word such as -all, and only if something points to that.
	mayBeWord := len(name) == maxClusterLetters && (blamed || longIsKnown)
	if mayBeCluster && !mayBeWord {
		return nil
	}
	if !longIsKnown && slices.Contains(slices.Concat(inUsage, words().CommonFlags), long) {
		return []proposal{a.replaceWord(s, long, costMissingDash).supported(a.supportFor(s, long, known, blamed))}
	}
	return a.mistypedFlag(s, known, blamed)
}

// mistypedFlag tries ever looser readings of a flag, until one finds something.
func (a *analyzer) mistypedFlag(s slot, candidates []string, blamed bool) (found []proposal) {
	if !a.proposed {
		candidates = slices.Concat(candidates, a.usageWordsFor(s))
	}
	found = a.choose(s, candidates, blamed)
	add := func(matches []match, penalty float64, by support) {
		for _, m := range bestMatches(matches, nil) {
			found = append(found, a.guessWord(s, m.text, m.cost+penalty, by))
		}
	}
	if len(found) == 0 && !a.proposed && !strings.HasPrefix(s.Text, "--") {
		add(typoMatches("-"+s.Text, candidates, maxOneTypoCost), penaltyMissingDash, byGrammar)
	}
	firstPart, _, hasParts := strings.Cut(strings.TrimLeft(s.Text, "-"), "-")
	if len(found) == 0 && blamed && hasParts {
		add(typoMatches("--"+firstPart, candidates, maxLikelyTypoCost), penaltyDroppedFlagPart, byGrammar)
	}
	if len(found) == 0 && blamed {
		add(typoMatches(s.Text, words().CommonFlags, maxOneTypoCost), penaltyCommonFlag, unsupported)
	}
	return found
}
