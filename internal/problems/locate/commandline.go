package locate

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
)

// invocation is the steps of a command line, in order. It has at least one.
type invocation []cmdline.Step

var (
	// viewers show text that was written earlier, or by someone else, so the errors in it are not
	// news. The wrappers xargs and exec are a step's program only when they have no command to run.
	viewers = []string{
		"cat", "bat", "tac", "less", "more", "head", "tail", "zcat", "grep", "egrep", "fgrep", "zgrep", "rg", "ag",
		"ack", "sed", "cut", "sort", "uniq", "wc", "diff", "ls", "tee", "man", "history", "xargs", "exec",
		"git grep", "git log", "git show", "git blame", "termlsp history", "git diff", "git status",
		"true", "false", "clear", "exit", // These show nothing at all.
	}

	// directoryFlags name where a tool does its work, and so what its paths are relative to.
	directoryFlags = []string{
		"-C", "--directory", "--chdir", "--cwd", "--dir", "--prefix", "--manifest-path", "--rootDir", "-S", "--build",
	}
)

func parseCommandLine(command record.Command, exports cmdline.Exports) invocation {
	if steps := exports.Steps(command); len(steps) > 0 {
		return steps
	}
	return invocation{{Words: []string{""}, Args: []string{""}, Dir: command.Cwd}}
}

// displays reports whether a step only shows existing text, on this machine or another.
func displays(step cmdline.Step) bool {
	step.Args = cmdline.Unwrap(step.Args, cmdline.Remote)
	wrappers := step.Words[:len(step.Words)-len(step.Args)]
	if slices.Contains(wrappers, "valgrind") {
		return false // It reports errors of its own, and ./sort may well be the user's program.
	}
	if step.Program() == "sed" && slices.Contains(step.Args, "-f") {
		return false // It may complain about its script.
	}
	if len(step.Args) > 1 && slices.Contains(viewers, step.Program()+" "+step.Args[1]) {
		return true
	}
	return slices.Contains(viewers, step.Program())
}

func (v invocation) onlyDisplays() bool {
	return !slices.ContainsFunc(v, func(step cmdline.Step) bool { return !displays(step) })
}

// listsProblems reports whether the line's output comes from `termlsp errors` or `termlsp scan`. Those problems are
// known already, and what is piped into a scan is that one's to judge.
func (v invocation) listsProblems() bool {
	for _, step := range v {
		if step.Program() == "termlsp" && len(step.Args) > 1 && cmdline.OneOf(step.Args[1], "errors scan") {
			return true
		}
		if step.Then != "|" && !verdict.IsNoise(step) {
			return false
		}
	}
	return false
}

var loopKeyword = &expression{source: `\b(?:while|until)\b`}

// loops reports whether the line runs its programs again and again.
func loops(command record.Command) bool { return loopKeyword.matches(command.Line) }

// workingDirectory is where the last step that is no viewer does its work.
func (v invocation) workingDirectory() string {
	if directories := v.directories(""); len(directories) > 0 {
		return directories[0]
	}
	return v[0].Dir
}

// runsOnly reports whether all steps that matter run one program.
func (v invocation) runsOnly(program string) bool {
	isOther := func(step cmdline.Step) bool { return step.Program() != program && !verdict.IsNoise(step) }
	return !slices.ContainsFunc(v, isOther)
}

// mentions reports whether any word of the line contains the text.
func (v invocation) mentions(text string) bool {
	return slices.ContainsFunc(v, func(step cmdline.Step) bool {
		return slices.ContainsFunc(step.Words, func(word string) bool { return strings.Contains(word, text) })
	})
}

// directories lists where the steps ran: first those that were given the path, then last to first.
func (v invocation) directories(path string) []string {
	var named, others []string
	for _, step := range slices.Backward(v) {
		if displays(step) {
			continue
		}
		if path != "" && slices.Contains(step.Words, path) {
			named = append(named, step.Dir)
			continue
		}
		if flagged := flaggedDirectory(step); flagged != step.Dir {
			others = append(others, flagged)
		}
		others = append(others, step.Dir)
	}
	return append(named, others...)
}

// directoryOfArgument returns "a/b" if some step was given "a/b/name", and otherwise ".".
func (v invocation) directoryOfArgument(name string) string {
	for _, step := range v {
		for _, word := range step.Words {
			if matched, _ := filepath.Match(filepath.Base(word), name); matched {
				return filepath.Dir(word)
			}
		}
	}
	return "."
}

// flaggedDirectory follows flags such as make's -C from the directory in which a step started.
func flaggedDirectory(step cmdline.Step) string {
	directory := step.Dir
	isMake := strings.HasSuffix(step.Program(), "make")
	for i, word := range step.Words {
		flag, value, _ := strings.Cut(word, "=")
		if attached, ok := makeDirectory(word); ok && isMake {
			flag = "-C"
			value = attached
		}
		if !slices.Contains(directoryFlags, flag) {
			continue
		}
		if value == "" && i+1 < len(step.Words) {
			value = step.Words[i+1]
		}
		if flag == "--manifest-path" {
			value = filepath.Dir(value)
		}
		directory = within(directory, value)
	}
	return directory
}

// makeDirectory finds -C in a cluster of make's flags, and returns what follows: "src" for -sCsrc.
func makeDirectory(word string) (string, bool) {
	cluster, isFlag := strings.CutPrefix(word, "-")
	attached, found := strings.CutPrefix(strings.TrimLeft(cluster, "abcdefghijklmnopqrstuvwxyz"), "C")
	return attached, isFlag && found
}

// within returns a path as seen from a directory.
func within(directory, path string) string { return cmdline.Resolve(directory, path) }

// isRooted reports whether a path is absolute, or is a container's /path on Windows.
func isRooted(path string) bool { return filepath.IsAbs(path) || strings.HasPrefix(path, "/") }
