package privacy

import (
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// A shell without our script, as in an editor's own terminal, reports neither its variables nor its
// modes. What can be known of them is read here, from its start-up files and from its lines.

var startUpFiles = []string{
	"~/.profile", "~/.bash_profile", "~/.bashrc", "~/.zshenv", "~/.zprofile", "~/.zshrc", "~/.config/fish/config.fish",
}

func startUpSources() (sources []source) {
	for _, file := range startUpFiles {
		sources = append(sources, source{path: file})
	}
	return sources
}

func isScriptless(command record.Command) bool {
	return !command.Trusted && !command.ByAgent && !command.IsPage() && command.ID != "" && command.Host == ""
}

// startUpPatterns returns HISTIGNORE and zsh's HISTORY_IGNORE as one list in bash's form.
func startUpPatterns() string {
	entries := os.Environ()
	for _, file := range startUpFiles {
		entries = append(entries, readEnvFile(resolve("", file), inForce)...)
	}
	var patterns []string
	for _, entry := range entries {
		switch name, value, _ := strings.Cut(entry, "="); name {
		case "HISTIGNORE":
			patterns = append(patterns, value)
		case "HISTORY_IGNORE":
			patterns = append(patterns, strings.NewReplacer("(", "@(", ":", `\:`).Replace(value))
		}
	}
	return strings.Join(patterns, ":")
}

func (g *Guard) isIgnored(command record.Command) bool {
	return command.Ignored || isScriptless(command) && shellint.Ignores(g.startUpPatterns(), command.Line)
}

// mode is a way to stop a shell's history, with the statements that begin and end it.
type mode struct{ begin, end *regexp.Regexp }

var modes = sync.OnceValue(func() []mode {
	statement := func(pattern string) *regexp.Regexp {
		return regexp.MustCompile(`(?:^|[;&|\n])\s*(?:export\s+)?(?:` + pattern + `)\s*(?:$|[;&|\n#])`)
	}
	const nothing = `(?:''|""|/dev/null)?`
	return []mode{
		{statement(`set\s+\+o\s+history`), statement(`set\s+-o\s+history`)},
		{statement(`unset\s.*\bHISTFILE\b[\w ]*|HISTFILE=` + nothing), statement(`HISTFILE=\S+`)},
		{statement(`(?:HISTSIZE|SAVEHIST)=0`), statement(`(?:HISTSIZE|SAVEHIST)=\S+`)},
		{statement(`fc\s+-p`), statement(`fc\s+-P`)},
		{statement(`set\s+(?:-[gxU]+\s+)*fish_private_mode\s+\w+`), statement(`set\s+-\w*e\w*\s+fish_private_mode`)},
		{statement(`(?i)Set-PSReadLineOption\s.*SaveNothing`), statement(`(?i)Set-PSReadLineOption\s.*Save(?:Incrementally|AtExit)`)},
	}
})

// Modes is the set of private modes that a shell's lines have begun and not ended.
type Modes uint8

// After returns the modes once a line has run.
func (m Modes) After(line string) Modes {
	if !mentionsHistory(line) { // Most lines need no pattern compiled.
		return m
	}
	for i, mode := range modes() {
		switch {
		case mode.begin.MatchString(line):
			m |= 1 << i
		case mode.end.MatchString(line):
			m &^= 1 << i
		}
	}
	return m
}

func mentionsHistory(line string) bool {
	line = strings.ToLower(line)
	return strings.Contains(line, "hist") || strings.Contains(line, "fish") || strings.Contains(line, "fc ")
}

// privateShell matches a line that starts a shell which keeps no history.
var privateShell = sync.OnceValue(func() *regexp.Regexp {
	const fish = `\bfish(?:\s+-\S+)*\s+(?:--private|-[a-zA-Z]*P)`
	const noFile = `\bHISTFILE=(?:/dev/null|''|"")?\s+(?:\S+\s+)*?(?:\S*/)?(?:bash|zsh|sh|\$SHELL)(?:$|\s)`
	const noList = `\bbash\s.*\+o\s+history\b`
	return regexp.MustCompile(fish + "|" + noFile + "|" + noList)
})

// BeginsPrivateMode reports whether a line is private by its words, before any shell has said so. It
// may go on to print and to exit, or start a private shell, all of whose text is this line's output.
func BeginsPrivateMode(line string) bool {
	return Modes(0).After(line) != 0 || mentionsHistory(line) && privateShell().MatchString(line)
}
