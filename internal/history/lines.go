package history

import (
	"path"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
)

// These lists are separated by spaces.
const (
	// providingVerbs are the subcommands that install, start or sign in.
	providingVerbs = "install i ci add get sync tidy download vendor init update pull fetch generate migrate up " +
		"start restart login use activate"
	showingVerbs = "status diff log logs show blame grep list ls ps info version help doc describe inspect freeze"

	editors = "vi vim nvim nano pico emacs emacsclient hx helix kak micro code codium cursor zed subl ed notepad " +
		"sudoedit $EDITOR fg patch claude aider"
	showingPrograms = "ls ll la l dir eza exa tree cat bat less more head tail grep rg ag find fd pwd echo printf " +
		"man tldr help which type whereis file stat wc du df ps pgrep top htop lsof ss netstat env printenv history " +
		"clear cls reset date whoami id diff jq sleep true ping dig termlsp"
)

// unwrap drops the assignments and wrappers that come before the program. It keeps a runner such as
// npx, since the package that follows it is an argument which an error may ask for.
func unwrap(words []string) []string { return cmdline.Unwrap(words, cmdline.SameMachine) }

func program(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return path.Base(unwrap(words)[0])
}

// redirects reports whether a line writes its output to a file.
func redirects(words []string) bool {
	return slices.ContainsFunc(words, func(word string) bool {
		return word == "tee" || strings.Contains(word, ">") && !strings.HasPrefix(word, "2>")
	})
}

// editsFiles reports whether a line changes files in a way that cannot be done again blindly.
func editsFiles(words []string) bool {
	switch name := program(words); name {
	case "sed", "perl":
		isInPlace := func(word string) bool { return strings.HasPrefix(word, "-i") || strings.HasPrefix(word, "-pi") }
		return slices.ContainsFunc(words, isInPlace)
	case "echo", "printf", "cat":
		return redirects(words)
	default:
		return cmdline.OneOf(name, editors)
	}
}

// onlyShows reports whether a line only shows something.
func onlyShows(words []string) bool {
	name := program(words)
	if name == "" || slices.Contains(words, "--help") || slices.Contains(words, "--version") {
		return true
	}
	if redirects(words) {
		return false
	}
	args := unwrap(words)[1:]
	switch {
	case cmdline.OneOf(name, showingPrograms):
		return true
	case len(args) == 0:
		return false
	case name == "git" && cmdline.OneOf(args[0], "branch remote"):
		return len(args) == 1 || cmdline.OneOf(args[1], "-v -vv -a -r")
	}
	return cmdline.OneOf(args[0], showingVerbs)
}

// provides reports whether a line sets up what other commands need.
func provides(words []string) bool {
	if cmdline.OneOf(program(words), "mkdir touch chmod chown ln export source . ssh-add") {
		return true
	}
	const verbWithin = 3 // The verb may come late, as in `python -m pip install`.
	args := unwrap(words)[1:]
	isVerb := func(word string) bool { return cmdline.OneOf(word, providingVerbs) }
	return slices.ContainsFunc(args[:min(len(args), verbWithin)], isVerb)
}

// isLauncher reports whether words, put before a line, still run it and may supply what it lacked:
// variables, privileges, a package or an interpreter.
func isLauncher(words []string) bool {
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

// skipsWork reports whether adding a word makes a line succeed without doing its job.
func skipsWork(word string) bool {
	return cmdline.OneOf(word, "--help -h help --version --dry-run -n --list") || strings.ContainsAny(word, "|;&#>")
}

// isChainable reports whether a line means the same on either side of &&.
func isChainable(line string) bool {
	withoutHarmless := strings.NewReplacer("&&", "", ">&", "").Replace(line)
	return !strings.ContainsAny(withoutHarmless, ";&#") && !strings.Contains(line, "||")
}
