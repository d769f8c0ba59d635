package policy

import (
	"path"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/sys/files"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
)

// predictable stands in for the output of the few commands that everyday paths and pids come from.
func (j *judge) predictable(statement *syntax.Stmt) []string {
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return []string{unknown}
	}
	words := literalWords(call)
	line := strings.Join(words, " ")
	switch {
	case line == "pwd":
		return j.dirs
	case line == "git rev-parse --show-toplevel":
		return j.repositoryTops()
	case oneOf(first(words), "mktemp cat"):
		return []string{j.madeOrRead(words[0], j.argumentsOf(call))}
	case listsJobs(words):
		return []string{ownJob}
	case first(words) == "nproc", line == "date +%s", line == "date +%F", line == "id -u", line == "id -g":
		return []string{someNumber}
	case tables().directories[line] != "":
		return []string{j.expandTilde(tables().directories[line])}
	}
	return []string{unknown}
}

// literalWords returns a command's words, with "" for each that is not plain text.
func literalWords(call *syntax.CallExpr) (words []string) {
	for _, word := range call.Args {
		words = append(words, word.Lit())
	}
	return words
}

// argumentsOf expands the arguments of a command that is judged in its own right too.
func (j *judge) argumentsOf(call *syntax.CallExpr) []string {
	commands := j.commands // The arguments' own commands are counted then.
	args := j.words(call.Args[1:])
	j.commands = commands
	return args
}

func listsJobs(words []string) bool {
	return len(words) == 2 && words[0] == "jobs" && oneOf(words[1], "-p -pr -rp")
}

// repositoryTops lists the root of the work tree for each directory that the shell may be in.
func (j *judge) repositoryTops() (tops []string) {
	for _, dir := range j.dirs {
		if top := repositoryTop(dir); top != "" {
			dir = top
		}
		tops = append(tops, dir)
	}
	return tops
}

// repositoryTop returns the root of the work tree that holds a directory, or "".
func repositoryTop(dir string) string {
	return filepath.ToSlash(gitdir.Find(filepath.FromSlash(dir)).Top)
}

// madeOrRead stands in for the name that mktemp prints, or for a job's pid that cat reads from a file.
func (j *judge) madeOrRead(name string, args []string) string {
	switch {
	case name == "mktemp" && j.staysTemporary(args):
		return ownTemp
	case name == "cat" && len(args) == 1 && j.holdsOwnPID(args[0]):
		return ownJob
	}
	return unknown
}

// staysTemporary reports whether mktemp's arguments put its file in a temporary directory.
func (j *judge) staysTemporary(args []string) bool {
	p := cmdline.SplitArgs(args, "-p --suffix")
	dirs := p.Values("-p --tmpdir")
	for _, template := range p.Operands {
		if strings.Contains(template, "/") || !hasOption(args, "-t -p --tmpdir") {
			dirs = append(dirs, path.Dir(template))
		}
	}
	return allKnown(args) && every(dirs, func(dir string) bool {
		return dir == "" || isAbs(dir) && j.isTemporary(j.resolve(dir+"/x"))
	})
}

// holdsOwnPID reports whether a file holds the pid of one of the agent's jobs, and nothing else.
func (j *judge) holdsOwnPID(file string) bool {
	const maxBytes = 64
	if text, written := j.writtenText[baseName(file)]; written {
		return strings.TrimSpace(text) == ownJob
	}
	return j.isByAgent() && known(file) && !isPattern(file) && every(j.absolute(file), func(name string) bool {
		pid := strings.TrimSpace(files.Head(name, maxBytes))
		return strings.Trim(pid, "0123456789") == "" && !j.traces.written[j.resolve(name)] && j.isOwnProcess(pid)
	})
}
