package shellint

import (
	"strconv"
	"strings"
)

// AnswerFile is a named pipe in the directory of [InboxVariable], by which a shell in a pane gets its help.
//
// The shell opens it, and then sends a [HelpWanted] mark with a request: a word that it uses only once, a space, and
// its width. It reads one line, which [Answer] makes. After any other line, or none, it runs `termlsp prompt help`.
const AnswerFile = "answer"

// ColumnsOf returns the width in a request, or 0.
func ColumnsOf(request string) int {
	_, width, _ := strings.Cut(request, " ")
	columns, _ := strconv.Atoi(width) // The user may have unset COLUMNS.
	return columns
}

// Answer returns the line that has a shell print a text. With lendsKey, the shell also lends termlsp the key for fixes,
// which has the given binding otherwise.
func Answer(request string, lendsKey bool, binding, text string) string {
	const separator = "\x1f"
	offer := ""
	if lendsKey {
		offer = "yes"
	}
	forPrintf := strings.NewReplacer(`\`, `\\`, "\n", `\n`).Replace(text)
	return strings.Join([]string{request, offer, binding, forPrintf}, separator) + "\n"
}
