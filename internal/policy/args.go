package policy

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
)

// oneOf and isOption are short names for the two tests that nearly every file here makes.
func oneOf(word, list string) bool { return cmdline.OneOf(word, list) }
func isOption(word string) bool    { return cmdline.IsOption(word) }

// isSpellingOf reports whether an argument gives an option. A letter may be in a cluster, and a long
// option may have a value or be cut short, as getopt allows.
func isSpellingOf(arg, option string) bool {
	name, _, _ := strings.Cut(arg, "=")
	switch {
	case !isOption(arg):
		return false
	case len(option) == 2:
		return arg[1] != '-' && strings.Contains(name[1:], option[1:])
	case strings.HasPrefix(option, "--"):
		return len(name) > 2 && strings.HasPrefix(option, name)
	}
	return name == option
}

// hasOption reports whether any of the options, separated by spaces, is given.
func hasOption(args []string, options string) bool {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if !isOption(arg) {
			continue
		}
		for option := range strings.SplitSeq(options, " ") {
			if isSpellingOf(arg, option) {
				return true
			}
		}
	}
	return false
}

// hasExactOption is like [hasOption] for an option that lowers the risk, where a near miss must not count.
func hasExactOption(args []string, options string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.ContainsFunc(args, func(arg string) bool { return oneOf(arg, options) })
}

// operands returns the arguments that are neither options nor the values of the valued ones.
func operands(args []string, valued string) []string { return cmdline.SplitArgs(args, valued).Operands }

// valuesOf returns the values of the named options, wherever they stand.
func valuesOf(args []string, names string) []string {
	return cmdline.SplitArgs(args, names).Values(names)
}

// first returns the first word, or "" if there is none.
func first(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}

// rest returns all words but the first.
func rest(words []string) []string { return words[min(1, len(words)):] }

// startsWith reports whether the operands may begin with the wanted words. As it is not known which
// options take a value, the word after one may be passed over. The word "..." passes over any.
func startsWith(args, wanted []string, same func(arg, want string) bool) bool {
	const maxTries = 8 // After so many, a match is assumed, since backtracking could take very long.
	if len(wanted) == 0 {
		return true
	}
	anywhere := wanted[0] == "..."
	if anywhere {
		wanted = wanted[1:]
	}
	afterOption := false
	tries := 0
	for i, arg := range args {
		if isOption(arg) || strings.HasPrefix(arg, "+") { // The latter is as in `cargo +nightly`.
			afterOption = !strings.Contains(arg, "=")
			continue
		}
		if same(arg, wanted[0]) {
			tries++
			if tries > maxTries || startsWith(args[i+1:], wanted[1:], same) {
				return true
			}
		}
		if !afterOption && !anywhere {
			return false
		}
		afterOption = false
	}
	return false
}

func anyHasPrefix(words []string, prefix string) bool {
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, prefix) })
}

func allKnown(words []string) bool { return every(words, known) }

func every(words []string, test func(string) bool) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return !test(word) })
}
