package policy

import (
	"slices"
	"strings"
)

// oneOf reports whether word is in a list that is separated by spaces.
func oneOf(word, list string) bool {
	for entry := range strings.SplitSeq(list, " ") {
		if entry == word && word != "" {
			return true
		}
	}
	return false
}

func isOption(word string) bool { return len(word) > 1 && word[0] == '-' }

// spells reports whether an argument gives an option: a letter may be in a cluster, and a long
// option may have a value or be cut short, as getopt allows.
func spells(arg, option string) bool {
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

// has reports whether any of the options, separated by spaces, is given.
func has(args []string, options string) bool {
	for _, arg := range args {
		if arg == "--" {
			break
		}
		if !isOption(arg) {
			continue
		}
		for option := range strings.SplitSeq(options, " ") {
			if spells(arg, option) {
				return true
			}
		}
	}
	return false
}

// hasExactly is for an option that lowers the risk, where a near miss must not count.
func hasExactly(args []string, options string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.ContainsFunc(args, func(arg string) bool { return oneOf(arg, options) })
}

// option reads the option at the start of args, given those that take a value. It returns the one
// of them that it is, if any, and how many words it takes.
func option(args []string, valued string) (name, value string, width int) {
	arg := args[0]
	withNext := func(name string) (string, string, int) {
		if len(args) == 1 {
			return name, "", 1
		}
		return name, args[1], 2
	}
	if name, value, joined := strings.Cut(arg, "="); oneOf(name, valued) && len(name) > 2 {
		if joined {
			return name, value, 1
		}
		return withNext(name)
	}
	for i := 1; arg[1] != '-' && i < len(arg); i++ {
		if name := "-" + arg[i:i+1]; oneOf(name, valued) {
			if i+1 < len(arg) {
				return name, arg[i+1:], 1
			}
			return withNext(name)
		}
	}
	return "", "", 1
}

// parsed is a command's arguments, taken apart.
type parsed struct {
	operands []string
	options  [][2]string // those with a value
}

// split takes arguments apart. With stop, options end at the first operand, as they do for a wrapper.
func split(args []string, valued string, stop bool) (p parsed) {
	for len(args) > 0 {
		switch {
		case args[0] == "--":
			p.operands = append(p.operands, args[1:]...)
			return p
		case isOption(args[0]):
			name, value, width := option(args, valued)
			if args = args[width:]; name != "" {
				p.options = append(p.options, [2]string{name, value})
			}
		case stop:
			p.operands = args
			return p
		default:
			p.operands, args = append(p.operands, args[0]), args[1:]
		}
	}
	return p
}

func (p parsed) values(names string) (values []string) {
	for _, option := range p.options {
		if oneOf(option[0], names) {
			values = append(values, option[1])
		}
	}
	return values
}

func operands(args []string, valued string) []string { return split(args, valued, false).operands }

func valuesOf(args []string, names string) []string { return split(args, names, false).values(names) }

func first(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[0]
}

func rest(words []string) []string { return words[min(1, len(words)):] }

// startsWith reports whether the operands may begin with the wanted words. As it is not known which
// options take a value, the word after one may be passed over. The word "..." passes over any.
func startsWith(args, wanted []string, same func(arg, want string) bool) bool {
	if len(wanted) == 0 {
		return true
	}
	anywhere := wanted[0] == "..."
	if anywhere {
		wanted = wanted[1:]
	}
	afterOption, tries := false, 0
	for i, arg := range args {
		if isOption(arg) || strings.HasPrefix(arg, "+") { // cargo +nightly
			afterOption = !strings.Contains(arg, "=")
			continue
		}
		if same(arg, wanted[0]) {
			if tries++; tries > maxDirs || startsWith(args[i+1:], wanted[1:], same) {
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
