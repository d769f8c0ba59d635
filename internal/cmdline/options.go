package cmdline

import (
	"strings"
)

// Args are a program's arguments, taken apart as getopt would.
type Args struct {
	Operands []string
	Options  []Option // only those with a value
}

// Option is an option with its value.
type Option struct{ Name, Value string }

// SplitArgs takes apart arguments among which options may stand anywhere. valued lists the options
// that take a value, separated by spaces, as in "-o --output".
func SplitArgs(args []string, valued string) Args { return splitArgs(args, valued, false) }

// SplitLeading is like [SplitArgs], but options end at the first operand, as they do for a wrapper.
func SplitLeading(args []string, valued string) Args { return splitArgs(args, valued, true) }

func splitArgs(args []string, valued string, leading bool) Args {
	var split Args
	for len(args) > 0 {
		switch {
		case args[0] == "--":
			split.Operands = append(split.Operands, args[1:]...)
			return split
		case IsOption(args[0]):
			option, width := readOption(args, valued)
			if option.Name != "" {
				split.Options = append(split.Options, option)
			}
			args = args[width:]
		case leading:
			split.Operands = args
			return split
		default:
			split.Operands = append(split.Operands, args[0])
			args = args[1:]
		}
	}
	return split
}

// Values returns the values of the named options, which are separated by spaces.
func (a Args) Values(names string) []string {
	var values []string
	for _, option := range a.Options {
		if OneOf(option.Name, names) {
			values = append(values, option.Value)
		}
	}
	return values
}

// IsOption reports whether a word starts with a dash. A lone dash is an operand.
func IsOption(word string) bool { return len(word) > 1 && word[0] == '-' }

// readOption reads the option at the start of args, and tells how many words it takes up.
// The option is zero unless it is one of valued.
func readOption(args []string, valued string) (option Option, width int) {
	arg := args[0]
	withNext := func(name string) (Option, int) {
		if len(args) == 1 {
			return Option{Name: name}, 1
		}
		return Option{Name: name, Value: args[1]}, 2
	}
	if name, value, joined := strings.Cut(arg, "="); len(name) > len("-x") && OneOf(name, valued) {
		if joined {
			return Option{Name: name, Value: value}, 1
		}
		return withNext(name)
	}
	if strings.HasPrefix(arg, "--") {
		return Option{}, 1
	}
	// In a cluster such as -xvf, the first letter that takes a value ends the cluster.
	for i := 1; i < len(arg); i++ {
		if name := "-" + arg[i:i+1]; OneOf(name, valued) {
			if i+1 < len(arg) {
				return Option{Name: name, Value: arg[i+1:]}, 1
			}
			return withNext(name)
		}
	}
	return Option{}, 1
}

// OneOf reports whether word is in a list that is separated by spaces.
func OneOf(word, list string) bool {
	for entry := range strings.SplitSeq(list, " ") {
		if entry == word && word != "" {
			return true
		}
	}
	return false
}
