package locate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// step is one program that a command line runs.
type step struct {
	words     []string
	directory string
}

func (s step) program() string { return filepath.Base(s.words[0]) }

// invocation is the steps of a command line, in order. It has at least one.
type invocation []step

const (
	maxCommandBytes = 16 << 10
	maxSteps        = 64
)

var (
	// wrappers run the rest of their words as a command.
	wrappers = []string{"sudo", "time", "nice", "nohup", "command", "builtin", "exec", "xargs", "and", "or"}
	shells   = []string{"sh", "bash", "dash", "zsh", "fish"}

	// viewers show text that was written earlier, or by someone else.
	viewers = []string{
		"cat", "bat", "tac", "less", "more", "head", "tail", "zcat", "grep", "egrep", "fgrep", "zgrep", "rg", "ag", "ack",
		"sed", "cut", "sort", "uniq", "wc", "diff", "ls", "tee", "man", "history",
		"git grep", "git log", "git show", "git blame", "termlsp history",
	}

	// directoryFlags name where a tool does its work, and so what its paths are relative to.
	directoryFlags = []string{"-C", "--directory", "--chdir", "--cwd", "--dir", "--prefix", "--manifest-path", "--rootDir", "-S", "--build"}
	makeFlags      = &expression{source: `^-[a-z]*C(.*)$`}
)

func parseCommandLine(line, cwd string) invocation {
	w := &commandWalker{directory: cwd}
	w.walkLine(line)
	if len(w.steps) == 0 {
		return invocation{{words: []string{""}, directory: w.directory}}
	}
	return w.steps
}

func (s step) displays() bool {
	return slices.Contains(viewers, s.program()) || len(s.words) > 1 && slices.Contains(viewers, s.program()+" "+s.words[1])
}

func (v invocation) onlyDisplays() bool {
	return !slices.ContainsFunc(v, func(s step) bool { return !s.displays() })
}

func (v invocation) mentions(text string) bool {
	return slices.ContainsFunc(v, func(s step) bool {
		return slices.ContainsFunc(s.words, func(word string) bool { return strings.Contains(word, text) })
	})
}

// directories lists where the steps ran: first those that were given the path, then last to first.
func (v invocation) directories(path string) []string {
	var named, others []string
	for _, s := range slices.Backward(v) {
		if s.displays() {
			continue
		}
		if slices.Contains(s.words, path) {
			named = append(named, s.directory)
			continue
		}
		if flagged := s.flaggedDirectory(); flagged != s.directory {
			others = append(others, flagged)
		}
		others = append(others, s.directory)
	}
	return append(named, others...)
}

// directoryOfArgument is "a/b" if some step was given "a/b/name".
func (v invocation) directoryOfArgument(name string) string {
	for _, s := range v {
		for _, word := range s.words {
			if matched, _ := filepath.Match(filepath.Base(word), name); matched {
				return filepath.Dir(word)
			}
		}
	}
	return "."
}

func (s step) flaggedDirectory() string {
	directory := s.directory
	for i, word := range s.words {
		flag, value, _ := strings.Cut(word, "=")
		if m := makeFlags.groups(word); m != nil && strings.HasSuffix(s.program(), "make") {
			flag, value = "-C", m[1]
		}
		if !slices.Contains(directoryFlags, flag) {
			continue
		}
		if value == "" && i+1 < len(s.words) {
			value = s.words[i+1]
		}
		if flag == "--manifest-path" {
			value = filepath.Dir(value)
		}
		directory = within(directory, value)
	}
	return directory
}

// within is path as seen from a directory.
func within(directory, path string) string {
	if isRooted(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(directory, path)
}

// isRooted also knows a container's /path on Windows.
func isRooted(path string) bool { return filepath.IsAbs(path) || strings.HasPrefix(path, "/") }

// commandWalker follows the working directory through a command line.
type commandWalker struct {
	directory, previous string
	pushed              []string
	steps               []step
}

func (w *commandWalker) walkLine(line string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(clip(line, maxCommandBytes)), "")
	if err == nil {
		syntax.Walk(file, w.visit)
		return
	}
	// The syntax of another shell: its plain words are still worth having.
	for part := range strings.FieldsFuncSeq(line, func(char rune) bool { return strings.ContainsRune(";&|\n", char) }) {
		w.run(strings.Fields(part))
	}
}

func (w *commandWalker) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Subshell:
		w.inSubshell(func() {
			for _, statement := range node.Stmts {
				syntax.Walk(statement, w.visit)
			}
		})
		return false
	case *syntax.CallExpr:
		var words []string
		for _, word := range node.Args {
			words = append(words, w.literal(word.Parts, false))
		}
		w.run(words)
		return false
	}
	return true
}

func (w *commandWalker) inSubshell(walk func()) {
	outer := *w
	w.pushed = slices.Clone(w.pushed)
	walk()
	outer.steps = w.steps
	*w = outer
}

func (w *commandWalker) run(words []string) {
	for len(words) > 0 && slices.Contains(wrappers, words[0]) {
		words = words[1:]
	}
	if len(words) == 0 {
		return
	}
	switch s := (step{words, w.directory}); {
	case words[0] == "pushd":
		w.pushed = append(w.pushed, w.directory)
		w.changeDirectory(words)
	case words[0] == "cd":
		w.changeDirectory(words)
	case words[0] == "popd" && len(w.pushed) > 0:
		last := len(w.pushed) - 1
		w.directory, w.pushed = w.pushed[last], w.pushed[:last]
	case slices.Contains(shells, s.program()) && len(words) > 2 && words[1] != "" && words[1][0] == '-' && strings.HasSuffix(words[1], "c"):
		w.inSubshell(func() { w.walkLine(words[2]) })
	case len(w.steps) < maxSteps:
		w.steps = append(w.steps, s)
	}
}

func (w *commandWalker) changeDirectory(words []string) {
	target := words[len(words)-1]
	switch {
	case len(words) == 1:
		target = home()
	case target == "-":
		target = w.previous
	}
	w.previous, w.directory = w.directory, within(w.directory, target)
}

// literal is a word without its quotes. An expansion that cannot be known adds nothing.
func (w *commandWalker) literal(parts []syntax.WordPart, quoted bool) string {
	var text strings.Builder
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			value := part.Value
			if !quoted {
				value = strings.ReplaceAll(value, `\`, "")
				if i == 0 && (value == "~" || strings.HasPrefix(value, "~/")) {
					value = home() + value[1:]
				}
			}
			text.WriteString(value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(w.literal(part.Parts, true))
		case *syntax.ParamExp:
			if part.Param != nil && part.Param.Value == "HOME" {
				text.WriteString(home())
			} else if part.Param != nil && part.Param.Value == "PWD" {
				text.WriteString(w.directory)
			}
		}
	}
	return text.String()
}

func home() string {
	directory, _ := os.UserHomeDir() // without one, the path just does not resolve
	return directory
}
