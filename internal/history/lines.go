package history

import (
	"path"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
)

// providingVerbs are the subcommands that install, start or sign in.
const providingVerbs = "install i ci add get sync tidy download vendor init update pull fetch generate migrate up start restart login use activate"

// bare drops the assignments and wrappers that come before the program. It keeps a runner such as
// npx, since the package that follows it is an argument which an error may ask for.
func bare(words []string) []string { return cmdline.Unwrap(words, cmdline.SameMachine) }

func program(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return path.Base(bare(words)[0])
}

func redirects(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return word == "tee" || strings.Contains(word, ">") && !strings.HasPrefix(word, "2>")
	})
}

// edits reports whether a line changes files in a way that cannot be done again blindly.
func edits(words []string) bool {
	name := program(words)
	inPlace := slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "-i") || strings.HasPrefix(word, "-pi") })
	return cmdline.OneOf(name, "vi vim nvim nano pico emacs emacsclient hx helix kak micro code codium cursor zed subl ed notepad sudoedit $EDITOR fg patch claude aider") ||
		cmdline.OneOf(name, "sed perl") && inPlace || cmdline.OneOf(name, "echo printf cat") && redirects(words)
}

// looks reports whether a line only shows something.
func looks(words []string) bool {
	name := program(words)
	if name == "" || slices.Contains(words, "--help") || slices.Contains(words, "--version") {
		return true
	}
	if redirects(words) {
		return false
	}
	if cmdline.OneOf(name, "ls ll la l dir eza exa tree cat bat less more head tail grep rg ag find fd pwd echo printf man tldr help which type whereis "+
		"file stat wc du df ps pgrep top htop lsof ss netstat env printenv history clear cls reset date whoami id diff jq sleep true ping dig termlsp") {
		return true
	}
	rest := bare(words)[1:]
	return len(rest) > 0 && cmdline.OneOf(rest[0], "status diff log logs show blame grep list ls ps info version help doc describe inspect freeze") ||
		name == "git" && len(rest) > 0 && cmdline.OneOf(rest[0], "branch remote") && (len(rest) == 1 || cmdline.OneOf(rest[1], "-v -vv -a -r"))
}

// provides reports whether a line sets up what other commands need.
func provides(words []string) bool {
	if cmdline.OneOf(program(words), "mkdir touch chmod chown ln export source . ssh-add") {
		return true
	}
	rest := bare(words)[1:]
	return slices.ContainsFunc(rest[:min(len(rest), 3)], func(word string) bool { return cmdline.OneOf(word, providingVerbs) })
}

// launches reports whether words, put before a line, still run it and may supply what it lacked:
// variables, privileges, a package or an interpreter.
func launches(words []string) bool {
	for _, word := range words {
		supplies := func(w *cmdline.Wrapper) bool {
			named := word == w.Program || slices.Contains(w.Verbs, word)
			return named && (w.Reach == cmdline.InPackage || w.Reach == cmdline.SameMachine && w.Effect == "escalate")
		}
		starts := cmdline.IsAssignment(word) || cmdline.OneOf(word, "env python python3 -m node bash sh")
		if !starts && !slices.ContainsFunc(cmdline.Wrappers(), supplies) {
			return false
		}
	}
	return true
}

// evades reports whether adding a word makes a line succeed without doing its job.
func evades(word string) bool {
	return cmdline.OneOf(word, "--help -h help --version --dry-run -n --list") || strings.ContainsAny(word, "|;&#>")
}

// chains reports whether a line means the same on either side of &&.
func chains(line string) bool {
	return !strings.ContainsAny(strings.NewReplacer("&&", "", ">&", "").Replace(line), ";&#") && !strings.Contains(line, "||")
}
