package privacy

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/syntax"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// exitNotFound is the exit code with which shells refuse an unknown name.
const exitNotFound = 127

// IsUnknown reports whether the shell does not know a line's first word, as when a password has been
// typed at the prompt.
//
// runnable says whether the shell can run a name, and exact is set if it knows every such name. Then a line
// is unknown while it still runs. Otherwise only the shell's answer shows it.
func IsUnknown(command record.Command, runnable func(name string) bool, exact bool) bool {
	if command.ByAgent || command.IsPage() {
		return false
	}
	word := firstWord(command.Line)
	if word == "" || isPath(word) || runnable(word) {
		return false
	}
	expands := strings.ContainsAny(word, "$`'\"\\%") // The shell looks for another name than this.
	// A background job gives exit code 0 even if it could not start.
	mayHaveFailed := command.ExitCode == nil || command.Failed() || strings.HasSuffix(command.Line, "&")
	switch {
	case expands && word == command.Line && LooksLikePassword(word):
		return true
	case exact && !expands && mayHaveFailed:
		return true
	case command.EndedAt.IsZero():
		return false
	}
	answer, _, _ := strings.Cut(strings.TrimSpace(command.Output), "\n")
	isNotFound := command.Failed() && *command.ExitCode == exitNotFound
	isAboutWord := answer == "" || strings.Contains(answer, word)
	return isNotFound && isAboutWord || shellError().MatchString(answer)
}

// LooksLikePassword reports whether a line is a word or two that mix capitals with digits, as hardly
// any program's name does, and has none of the flags, paths and assignments of a command.
func LooksLikePassword(line string) bool {
	first, second, _ := strings.Cut(line, " ")
	if strings.ContainsAny(line, "/=") || strings.Contains(second, " ") || strings.HasPrefix(second, "-") {
		return false
	}
	hasCapital := strings.ContainsFunc(first, unicode.IsUpper)
	return hasCapital && strings.ContainsFunc(line, unicode.IsLower) && strings.ContainsFunc(line, unicode.IsDigit)
}

// maxPasswordBytes is more than anybody types as a password.
const maxPasswordBytes = 1024

// firstWord returns the name that a line would run first, or "" if the line is plainly meant for a shell.
func firstWord(line string) string {
	if len(line) > maxPasswordBytes {
		return ""
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil { // It is another shell's language, or none.
		fields := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\n;&|<>(){", r) })
		if len(fields) == 0 || strings.Contains(fields[0], "=") {
			return ""
		}
		return fields[0]
	}
	if len(file.Stmts) == 0 {
		return ""
	}
	call := firstCall(file.Stmts[0])
	setsPath := func(assign *syntax.Assign) bool { return assign.Name.Value == "PATH" }
	if call == nil || len(call.Args) == 0 || slices.ContainsFunc(call.Assigns, setsPath) {
		return ""
	}
	return line[call.Args[0].Pos().Offset():call.Args[0].End().Offset()]
}

func firstCall(statement *syntax.Stmt) *syntax.CallExpr {
	switch command := statement.Cmd.(type) {
	case *syntax.CallExpr:
		return command
	case *syntax.BinaryCmd:
		return firstCall(command.X)
	case *syntax.TimeClause:
		if command.Stmt != nil {
			return firstCall(command.Stmt)
		}
	}
	return nil
}

func isPath(word string) bool {
	word = strings.TrimLeft(word, `'"`)
	return strings.IndexAny(word, "/.~") == 0 && strings.ContainsAny(word, `/\`)
}

// passwordPrompt matches a question for a secret, with whatever stands in for the typed characters.
var passwordPrompt = lazy.Regexp(`(?im)\b(?:password|passphrase|passcode|pin)\b[^\n]{0,80}[:?›][ *•]*(?:\^C)?$`)

// EndsAskingForSecret reports whether a failed command's last lines ask for a password. It covers
// the terminals whose modes cannot be seen: an editor's own, and the far end of ssh.
func EndsAskingForSecret(command record.Command) bool {
	const lastLines = 4 // These hold the question, and what sudo or ssh says when it gives up.
	lines := strings.Split(strings.TrimSpace(command.Output), "\n")
	end := strings.Join(lines[max(0, len(lines)-lastLines):], "\n")
	return command.Failed() && passwordPrompt().MatchString(end)
}
