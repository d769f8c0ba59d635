package quickfix

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/files"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

// interpreterFor names an installed program that runs a file, by its extension.
func (q *inquiry) interpreterFor(file string) string {
	for _, interpreter := range words().Interpreters[filepath.Ext(file)] {
		if program, _, _ := strings.Cut(interpreter, " "); q.installed(program) {
			return interpreter
		}
	}
	return ""
}

// wrongInterpreter mends a script that was handed to a program that cannot read it.
func (q *inquiry) wrongInterpreter() (found []proposal) {
	garbled := q.output.says("syntax error", "syntaxerror", "not found", "bad substitution", "illegal option", "unknown file extension", "exec format error")
	unstarted := q.output.says("bad interpreter", "required file not found", "env: ", "interpreter")
	if !garbled && !unstarted {
		return nil
	}
	for _, s := range q.slots {
		file := q.line.Path(s.Word, s.Dir)
		if s.Kind != grammar.Source && (s.Kind != grammar.Program || !strings.Contains(s.Text, "/")) || !inventory.IsFile(file) {
			continue
		}
		firstLine, _, _ := strings.Cut(files.Head(file, maxLine), "\n")
		shebang, declared := strings.CutPrefix(firstLine, "#!")
		interpreter := q.interpreterFor(file)
		switch {
		case strings.HasSuffix(firstLine, "\r") && (q.output.says("^m", `\r`) || unstarted && declared) && q.installed("sed"):
			found = append(found, q.before(s.Call, `sed -i 's/\r$//' `+s.Raw, 0.4, "%s has Windows line ends", s.Text))
		case s.Kind == grammar.Program && interpreter != "":
			if !declared && filepath.Ext(file) != ".sh" || declared && unstarted && !q.canStart(shebang) {
				found = append(found, q.edit(s.Call, s.Span, interpreter+" "+s.Raw, 0.5, "run it with %s", interpreter))
			}
		case s.Kind == grammar.Program || !garbled || s.Tool == nil || s.Index == 0 || s.Call.Words[s.Index-1].Span != s.Program.Span:
		case s.Tool.Name == "sh" && declared && strings.Contains(shebang, "bash"):
			found = append(found, q.edit(s.Call, s.Program.Span, "bash", 0.5, "%s is a bash script", s.Text))
		case interpreter != "" && !reads(s.Tool.Name, filepath.Ext(file)):
			found = append(found, q.edit(s.Call, s.Program.Span, interpreter, 0.5, "%s is for %s", s.Text, interpreter))
		}
	}
	return allBacked(byDisk, found)
}

func reads(program, extension string) bool {
	return extension == ".sh" && (program == "source" || program == ".") || slices.ContainsFunc(words().Interpreters[extension], func(interpreter string) bool {
		return strings.TrimRight(interpreter, "0123456789") == program
	})
}

// canStart reports whether the program of a #! line exists.
func (q *inquiry) canStart(shebang string) bool {
	fields := strings.Fields(shebang)
	if len(fields) > 1 && filepath.Base(fields[0]) == "env" {
		return strings.HasPrefix(fields[1], "-") || q.installed(fields[1])
	}
	return len(fields) > 0 && inventory.Executable(fields[0])
}
