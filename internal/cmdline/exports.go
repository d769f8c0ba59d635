package cmdline

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// Exports is what typed lines have done to a shell's environment, as NAME=value. A variable that the shell had from
// elsewhere, and that a line has unset, has an empty value. What a line may have done unseen, as by `source FILE`, is
// an entry whose name starts with [Unseen].
type Exports []string

// Unseen starts no variable's name.
const Unseen = "?"

// maxExports bounds a list. The oldest entries go first.
const maxExports = 64

// After returns the exports once a command has ended. names tells which of its programs are the shell's own.
func (e Exports) After(command record.Command, names record.Names) Exports {
	after := e
	for _, call := range callsOf(command) {
		if call.inSubshell {
			continue
		}
		words := Unwrap(call.values(), SameShell)
		isShells := slices.Contains(names.Functions, words[0]) || slices.Contains(names.Aliases, words[0])
		if isShells && command.Output == "" && !call.Moves() && !OneOf(words[0], "export unset set source") {
			after = after.With(Unseen + words[0] + "=" + strings.Join(words[1:], " "))
		} else {
			after = after.afterCall(call)
		}
	}
	if isPrivate := command.Private() || command.Ignored; isPrivate && !slices.Equal(after, e) {
		return e.With(Unseen + "=" + command.ID) // Not even the names may be kept.
	}
	return after
}

// afterCall knows the syntax of bash, zsh, fish, Nushell and PowerShell.
func (e Exports) afterCall(call *Call) Exports {
	words := Unwrap(call.values(), SameShell)
	args := SplitLeading(words[1:], "")
	hasFlag := func(letter, long string) bool {
		return slices.ContainsFunc(words[1:len(words)-len(args.Operands)], func(flag string) bool {
			return flag == long || !strings.HasPrefix(flag, "--") && strings.Contains(flag, letter)
		})
	}
	names := args.Operands
	switch {
	case strings.HasPrefix(words[0], "$env:"), strings.HasPrefix(words[0], "$env.") && slices.Contains(words, "="):
		return e.With(words[0][len("$env:"):] + strings.Join(words[1:], ""))
	case words[0] == "hide-env":
		return e.without(names)
	case len(names) == 0:
	case words[0] == "unset", words[0] == "export" && hasFlag("n", ""), words[0] == "set" && hasFlag("e", "--erase"):
		return e.without(names)
	case words[0] == "export":
		return e.With(names...)
	case words[0] == "set" && hasFlag("x", "--export"):
		return e.With(names[0] + "=" + strings.Join(names[1:], " "))
	case OneOf(words[0], "source .") && !strings.Contains(names[0], "activate"), words[0] == "eval":
		return e.With(Unseen + strings.ReplaceAll(Resolve(call.Dir, names[0]), "=", " ") + "=")
	}
	return e
}

// With returns the list with some more entries. A name alone gets a value that stands for any.
func (e Exports) With(entries ...string) Exports {
	for _, entry := range entries {
		if !strings.Contains(entry, "=") {
			entry += "=$" + entry
		}
		name, _, _ := strings.Cut(entry, "=")
		e = append(e.drop(name), entry)
	}
	return e[max(0, len(e)-maxExports):]
}

// Known returns the entries whose value is not left to the shell. If any other but PATH is, it adds [Unseen].
func (e Exports) Known() (known []string) {
	for _, entry := range e.drop("PATH") {
		if strings.HasPrefix(entry, Unseen) || strings.ContainsAny(entry, "$`~\x00") {
			entry = Unseen
		}
		known = append(known, entry)
	}
	return known
}

// without takes a variable that a line has set to be as it was before, which is most often so.
func (e Exports) without(names []string) Exports {
	for _, name := range names {
		if fewer := e.drop(name); len(fewer) < len(e) {
			e = fewer
		} else {
			e = e.With(name + "=")
		}
	}
	return e
}

func (e Exports) drop(name string) Exports {
	return slices.DeleteFunc(slices.Clone(e), func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
}
