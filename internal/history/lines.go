package history

import (
	"path"
	"slices"
	"strings"
)

// providingVerbs are the subcommands that install, start or sign in.
const providingVerbs = "install i ci add get sync tidy download vendor init update pull fetch generate migrate up start restart login use activate"

func among(word, list string) bool {
	return word != "" && strings.Contains(" "+list+" ", " "+word+" ")
}

func assigns(word string) bool { return strings.Index(word, "=") > 0 && word[0] != '-' }

// bare drops what comes before the program.
func bare(words []string) []string {
	for len(words) > 1 && (assigns(words[0]) || among(words[0], "sudo doas env time command")) {
		words = words[1:]
	}
	return words
}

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
	return among(name, "vi vim nvim nano pico emacs emacsclient hx helix kak micro code codium cursor zed subl ed notepad sudoedit $EDITOR fg patch claude aider") ||
		among(name, "sed perl") && inPlace || among(name, "echo printf cat") && redirects(words)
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
	if among(name, "ls ll la l dir eza exa tree cat bat less more head tail grep rg ag find fd pwd echo printf man tldr help which type whereis "+
		"file stat wc du df ps pgrep top htop lsof ss netstat env printenv history clear cls reset date whoami id diff jq sleep true ping dig termlsp") {
		return true
	}
	rest := bare(words)[1:]
	return len(rest) > 0 && among(rest[0], "status diff log logs show blame grep list ls ps info version help doc describe inspect freeze") ||
		name == "git" && len(rest) > 0 && among(rest[0], "branch remote") && (len(rest) == 1 || among(rest[1], "-v -vv -a -r"))
}

// provides reports whether a line sets up what other commands need.
func provides(words []string) bool {
	if among(program(words), "mkdir touch chmod chown ln export source . ssh-add") {
		return true
	}
	rest := bare(words)[1:]
	return slices.ContainsFunc(rest[:min(len(rest), 3)], func(word string) bool { return among(word, providingVerbs) })
}

// launches reports whether words, put before a line, still run it.
func launches(words []string) bool {
	return !slices.ContainsFunc(words, func(word string) bool {
		return !assigns(word) && !among(word, "sudo doas env npx bunx pnpm yarn uv uvx poetry pipenv bundle run exec python python3 -m node bash sh")
	})
}

// evades reports whether adding a word makes a line succeed without doing its job.
func evades(word string) bool {
	return among(word, "--help -h help --version --dry-run -n --list") || strings.ContainsAny(word, "|;&#>")
}

// chains reports whether a line means the same on either side of &&.
func chains(line string) bool {
	return !strings.ContainsAny(strings.NewReplacer("&&", "", ">&", "").Replace(line), ";&#") && !strings.Contains(line, "||")
}
