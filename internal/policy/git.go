package policy

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
)

// git judges git's global options, and then its subcommand in the directory that they name.
func (j *judge) git(args []string) {
	p := cmdline.SplitLeading(args, cmdline.GlobalOptions("git"))
	for _, setting := range p.Values("-c --config-env") {
		if key, value, _ := strings.Cut(setting, "="); !harmlessGitSetting(key, value) {
			j.note(opaque, "git -c "+key)
			j.inSubshell(func() { j.code(strings.TrimPrefix(value, "!"), "sh") })
		}
	}
	if globals := args[:len(args)-len(p.Operands)]; hasOption(globals, "--exec-path") && len(p.Operands) > 0 {
		j.note(opaque, "git --exec-path")
	} else if len(p.Values("--git-dir --work-tree")) > 0 { // Another repository's settings can run commands.
		j.note(changes, "git --git-dir")
	}
	j.inSubshell(func() {
		for _, dir := range p.Values("-C --work-tree") {
			j.moveTo(dir)
		}
		if len(p.Values("--git-dir --work-tree")) > 0 {
			j.elsewhere(func() { j.gitVerb(first(p.Operands), rest(p.Operands)) })
		} else {
			j.gitVerb(first(p.Operands), rest(p.Operands))
		}
	})
}

// harmlessGitSetting reports whether a setting cannot make git run a command of the line's choosing.
func harmlessGitSetting(key, value string) bool {
	key = strings.ToLower(key)
	if oneOf(key, "core.pager core.editor sequence.editor") && oneOf(value, "cat true less vi vim nano") {
		return true
	}
	return tables().lists["git-setting"].has(key)
}

// gitVerb judges a subcommand of git.
func (j *judge) gitVerb(verb string, args []string) {
	name := strings.TrimSpace("git " + verb)
	if !known(verb) || isPattern(verb) {
		j.note(opaque, "git with a computed command")
	}
	// A message or a search is text, whatever it looks like.
	if oneOf(verb, "commit tag merge stash notes log") {
		args = withoutValues(args, "-m -am --message --grep --author -S -G --format --pretty")
	}
	words := append([]string{verb}, args...)
	matched := j.noteEntries("git", words)
	j.writeAll(valuesOf(args, "--output --output-directory"))
	j.elsewhere(func() { j.gitRuns(verb, args) })
	if j.gitDiscards(verb, args) {
		j.deletion(discards, name, cleanedPaths(verb, args))
		matched = true
	}
	if verb == "config" {
		j.gitConfig(args)
		return
	}
	if !matched && (verb == "" || tables().onlyReads("git", words) || gitLists(verb, args)) {
		j.note(reads, "")
		j.noteUnknownArgs(name, args)
		if oneOf(verb, "show diff log blame grep cat-file") {
			files := operands(args, "")
			if verb == "grep" {
				files = rest(files)
			}
			for _, file := range files {
				j.noteProtected(j.kindOf(file[strings.IndexByte(file, ':')+1:])&secretFile, file)
			}
		}
		return
	}
	j.mayChange(name)
	j.traces.movedHead = j.traces.movedHead || !oneOf(verb, "add rm mv restore commit stash apply")
	switch files := operands(args, "-b --branch --depth"); {
	case verb == "mv" && len(files) > 1:
		j.pathArguments(args)
		for _, source := range files[:len(files)-1] {
			j.traceMove(source, files[len(files)-1])
		}
	case verb == "clone" && len(files) > 1, verb == "init" && len(files) > 0:
		j.writeTree(files[len(files)-1])
	case verb == "apply":
		j.pathArguments(args)
		j.writeTree(cmp.Or(first(valuesOf(args, "--directory")), "."))
	case verb == "worktree" && first(files) == "add":
		j.write(first(files[1:]))
	case verb != "add":
		j.pathArguments(args)
	}
}

// withoutValues drops the word after each of the options, unless that is an option too.
func withoutValues(args []string, options string) (kept []string) {
	for ; len(args) > 0; args = rest(args) {
		kept = append(kept, args[0])
		if oneOf(args[0], options) && !isOption(first(args[1:])) {
			args = args[1:]
		}
	}
	return kept
}

// gitLists reports whether a command that can also make things only lists them.
func gitLists(verb string, args []string) bool {
	words := operands(args, "--contains --merged --no-merged --points-at --sort --format")
	switch verb {
	case "branch", "tag":
		lists := len(words) == 0 || hasExactOption(args, "-l --list")
		return lists && !hasOption(args, "-u -m -c -d --set-upstream-to --unset-upstream --edit-description")
	case "remote", "reflog", "submodule":
		return len(words) == 0
	}
	return false
}

// gitRuns judges the commands that git is told to run.
func (j *judge) gitRuns(verb string, args []string) {
	j.inSubshell(func() {
		switch {
		case verb == "bisect" && first(args) == "run":
			j.run(args[1:])
		case verb == "submodule" && slices.Contains(args, "foreach"):
			command := cmdline.SplitLeading(args[slices.Index(args, "foreach")+1:], "").Operands
			j.code(strings.Join(command, " "), "sh")
		case verb == "rebase":
			for _, script := range valuesOf(args, "-x --exec") {
				j.code(script, "sh")
			}
		case anyHasPrefix(args, "ext::"):
			j.note(opaque, "git with ext::")
		}
	})
}

// gitDiscards reports whether a subcommand discards work. It covers the cases that depend on an
// operand's form, and the table has the others.
func (j *judge) gitDiscards(verb string, args []string) bool {
	switch verb {
	case "push":
		return anyHasPrefix(args, "+") || anyHasPrefix(args, ":") // These force or delete a branch.
	case "clean":
		dryRun := hasExactOption(withoutValues(args, "-e --exclude"), "-n -nd -dn -ndx -nx -xdn --dry-run")
		return !dryRun || hasOption(args, "-e --exclude --no-dry-run")
	case "commit":
		return hasOption(args, "--amend") && !j.isHeadUnpushed()
	case "rm":
		return !hasExactOption(args, "--cached")
	case "restore":
		return !hasExactOption(args, "--staged -S") || hasOption(args, "--worktree -W")
	case "rebase":
		return !hasExactOption(args, "--continue --abort --quit --show-current-patch")
	case "reset": // Moving the branch drops commits from it, but unstaging drops nothing.
		words := operands(args, "")
		if j.isByAgent() && hasExactOption(args, "--soft") && !hasOption(args, "--mixed") && allKnown(args) {
			return false // All that the commits held stays staged.
		}
		return len(words) == 1 && words[0] != "HEAD" && !slices.Contains(args, "--") && !j.looksLikeFile(words[0])
	case "checkout":
		words := operands(args, "-b -B --orphan")
		namesPaths := len(words) > 1 || slices.Contains(args, "--") && args[len(args)-1] != "--"
		if namesPaths {
			return true
		}
		return len(words) == 1 && !hasExactOption(args, "-b -t --track --detach") && j.looksLikeFile(words[0])
	}
	return false
}

// cleanedPaths returns the paths to which a git clean is confined, or nil. It deletes no more there than rm would.
func cleanedPaths(verb string, args []string) []string {
	paths := operands(args, "-e --exclude")
	isPathspec := func(word string) bool { return isPattern(word) || strings.HasPrefix(word, ":") }
	if verb != "clean" || hasOption(args, "-e --exclude") || slices.ContainsFunc(paths, isPathspec) {
		return nil
	}
	return paths
}

// isHeadUnpushed reports whether an agent's git would surely find a commit that no remote branch or tag holds.
func (j *judge) isHeadUnpushed() bool {
	return j.isByAgent() && !j.traces.movedHead && every(j.dirs, func(dir string) bool {
		if !known(dir) || !j.lstat(j.resolve(dir)).exists {
			return false
		}
		top := repositoryTop(j.resolve(dir))
		return top != "" && j.gitListsNothing(top, "for-each-ref", "--count=1", "--contains=HEAD", "refs/remotes", "refs/tags")
	})
}

// looksLikeFile tells a path from the name of a branch or a tag, such as v1.2 or release/2.x.
func (j *judge) looksLikeFile(word string) bool {
	extension := strings.TrimPrefix(path.Ext(word), ".")
	switch {
	case !known(word), isPattern(word), isAbs(word):
	case strings.HasPrefix(word, "."), strings.HasPrefix(word, ":"), strings.HasSuffix(word, "/"):
	case strings.HasSuffix(word, "file"): // Makefile and Dockerfile have no extension.
	case extension != "" && extension != "x" && !strings.ContainsAny(extension[:1], "0123456789"):
	default:
		return slices.ContainsFunc(j.dirs, func(dir string) bool { return j.lstat(dir + "/" + word).exists })
	}
	return true
}

// gitConfig judges reading or changing one of git's settings.
func (j *judge) gitConfig(args []string) {
	p := cmdline.SplitArgs(args, "-f --file --type --default")
	words := p.Operands
	verb := ""
	if oneOf(first(words), "get set list unset edit") {
		verb = words[0]
		words = words[1:]
	}
	changing := oneOf(verb, "set unset edit") ||
		hasOption(args, "--unset --unset-all --add --replace-all --remove-section --rename-section --edit -e")
	if !changing && (len(words) < 2 || hasExactOption(args, "--get --get-all --get-regexp")) {
		j.view("git", p.Values("-f --file"))
		j.noteUnknownArgs("git config", args)
		return
	}
	j.mayChange("git config")
	j.writeAll(p.Values("-f --file"))
	if hasOption(args, "--system") {
		j.note(systemWrite, "git config --system")
	}
	if !harmlessGitSetting(first(words), first(rest(words))) {
		j.note(redefines, "git config "+first(words))
	}
}
