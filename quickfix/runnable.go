package quickfix

import (
	"path/filepath"
	"slices"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

// Runnable reports whether a command's shell has a use for a name at the start of a line: a keyword,
// a builtin, an alias, a function, a program, or a file or directory beside it.
func Runnable(name string, command record.Command, names record.Names) bool {
	own := [][]string{
		words().Keywords, words().Builtins["all"], words().Builtins[command.Shell], names.Aliases, names.Functions,
		{"[[", "coproc", "repeat", "nocorrect"},
	}
	if slices.ContainsFunc(own, func(list []string) bool { return slices.Contains(list, name) }) {
		return true
	}
	if command.Host != "" { // What exists here says nothing about there.
		return false
	}
	return inventory.LookPath(names.Path, command.Cwd, name) != "" || inventory.Exists(filepath.Join(command.Cwd, name))
}
