package privacy

import (
	"regexp"
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/record"
)

// notFound is the status with which shells refuse a name.
const notFound = 127

// complaintLines is how far into an output a shell's refusal of the line can stand.
const complaintLines = 3

// IsUnknown reports whether the shell has no use for a line's first word, as when a password has
// been typed at the prompt. runnable says whether the shell can run a name. Where it is exact, a
// line is held back while it still runs; elsewhere only the shell's answer shows it.
func IsUnknown(command record.Command, runnable func(name string) bool, exact bool) bool {
	word := firstWord(command.Line)
	if command.ByAgent || command.IsPage() || word == "" || isPath(word) || runnable(word) {
		return false
	}
	exact = exact && !strings.ContainsAny(word, "$`'\"\\%") // The shell expands these before it looks.
	if command.EndedAt.IsZero() {
		return exact
	}
	lines := strings.SplitN(strings.TrimSpace(command.Output), "\n", complaintLines+1)
	start := strings.Join(lines[:min(len(lines), complaintLines)], "\n")
	if command.Failed() && *command.ExitCode == notFound {
		return exact || start == "" || strings.Contains(start, word) || shellComplaint().MatchString(start)
	}
	inBackground := strings.HasSuffix(command.Line, "&") // Its refusal comes after its end.
	return shellComplaint().MatchString(start) || exact && inBackground
}

// shellComplaint matches a message of the shell's own. All but PowerShell sign theirs, in any language.
var shellComplaint = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^-?(?:\S*/)?(?:(?:ba|z|fi|da|k)?sh[-.\d]*|\(eval\)):|^ParserError:|is not recognized as `)
})

var leadingAssignment = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[A-Za-z_]\w*\+?=(?:"[^"]*"|'[^']*'|\$?\([^)]*\)|[^\s;&|])*`)
})

// firstWord returns the name that a line would run first, or "" if it only assigns.
func firstWord(line string) string {
	const operators = " \t\n;&|<>()"
	for {
		line = strings.TrimLeft(line, operators+"{!")
		word := line
		if end := strings.IndexAny(line, operators); end >= 0 {
			word = line[:end]
		}
		if !strings.Contains(word, "=") {
			return word
		}
		assigned := leadingAssignment().FindString(line)
		if assigned == "" {
			return word
		}
		line = line[len(assigned):]
	}
}

func isPath(word string) bool {
	for _, start := range []string{"/", "./", "../", "~/", `.\`, `..\`} {
		if strings.HasPrefix(strings.TrimLeft(word, `'"`), start) {
			return true
		}
	}
	return false
}

// passwordPrompt matches a question for a secret, with whatever stands in for the typed characters.
var passwordPrompt = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?im)\b(?:password|passphrase|passcode|pin)\b[^\n]{0,80}[:?›][ *•]*(?:\^C)?$`)
})

// EndsAskingForSecret reports whether a failed command's last lines ask for a password. It covers
// the terminals whose modes cannot be seen: an editor's own, and the far end of ssh.
func EndsAskingForSecret(command record.Command) bool {
	const lastLines = 4 // The question, and what sudo or ssh says when it gives up.
	lines := strings.Split(strings.TrimSpace(command.Output), "\n")
	end := strings.Join(lines[max(0, len(lines)-lastLines):], "\n")
	return command.Failed() && passwordPrompt().MatchString(end)
}

// privateShell matches a line that starts a shell which keeps no history.
var privateShell = sync.OnceValue(func() *regexp.Regexp {
	const fish = `\bfish(?:\s+-\S+)*\s+(?:--private|-[a-zA-Z]*P)`
	const noFile = `\bHISTFILE=(?:/dev/null|''|"")?\s+(?:\S+\s+)*?(?:\S*/)?(?:bash|zsh|sh|\$SHELL)(?:$|\s)`
	const noList = `\bbash\s.*\+o\s+history\b`
	return regexp.MustCompile(fish + "|" + noFile + "|" + noList)
})

// StartsPrivateShell reports whether a line opens a private mode in a shell of its own. That shell
// sends no marks, so all that is typed in it is this line's output.
func StartsPrivateShell(line string) bool {
	mayBe := strings.Contains(line, "fish") || strings.Contains(line, "HISTFILE") || strings.Contains(line, "history")
	return mayBe && privateShell().MatchString(line)
}
