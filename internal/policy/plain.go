package policy

import (
	"slices"
	"strings"
)

// plainScript judges a line for a shell that we cannot parse. Only plain words are understood.
func (j *judge) plainScript(text string) {
	commands, ok := j.shell.words().split(text)
	if !ok {
		j.note(opaque, j.shell.name+" beyond simple words")
		// What is blocked in bash most likely means the same here.
		if file, _ := parse(text, dialectOf("bash")); file != nil {
			j.statements(file.Stmts)
		}
		return
	}
	// In an unknown shell a backslash may escape, as in r\m, and what follows a # may still run.
	if j.shell.plain == nil && strings.ContainsAny(text, `\#`) {
		j.note(opaque, j.shell.name+" beyond simple words")
	}
	if special := j.shell.words().specialText; special != "" && strings.Contains(withoutPackagePatterns(text), special) {
		j.note(opaque, j.shell.name+" beyond simple words")
	}
	stdin := j.stdin
	fetches := j.fetches
	for _, words := range commands {
		piped := words[0] == pipeMark
		j.stdin = stdin
		if piped {
			words = words[1:]
			j.stdin = input{given: true, fetched: j.fetches > fetches}
		} else {
			fetches = j.fetches
		}
		for oneOf(first(words), "and or not !") {
			words = words[1:]
		}
		for i, word := range words {
			if !j.shell.words().backslashEscapes {
				word = strings.ReplaceAll(word, `\`, "/")
			}
			words[i] = j.expandTilde(word)
			if strings.HasPrefix(strings.ToLower(word), "env:") {
				j.note(environment, word)
			}
		}
		j.commands++
		program := strings.ToLower(first(words))
		isOwn := slices.Contains(strings.Fields(j.shell.words().ownCommands), program)
		if len(words) > 0 {
			words[0] = strings.TrimPrefix(words[0], j.shell.words().programPrefix)
		}
		if isOwn || strings.Contains(program, "=") || tables().lists["foreign-keyword"].has(program) {
			j.note(opaque, j.shell.name+" beyond simple words")
		}
		j.optionally(func() { j.run(words) })
	}
	j.stdin = stdin
}

// withoutPackagePatterns drops Go's ./... from a line. No shell expands that.
func withoutPackagePatterns(line string) string { return strings.ReplaceAll(line+" ", " ./... ", " ") }

// pipeMark comes before the words of a command that reads from the one before.
const pipeMark = "\x02"

// split takes a line apart into commands and words. It fails on any character that could have a
// meaning beyond quoting and separating.
func (s *plainSyntax) split(line string) (commands [][]string, ok bool) {
	var words []string
	var word strings.Builder
	started := false
	endWord := func() {
		if started {
			words = append(words, word.String())
			started = false
			word.Reset()
		}
	}
	endCommand := func() {
		endWord()
		if len(words) > 0 {
			commands = append(commands, words)
			words = nil
		}
	}
	for line != "" {
		c := line[0]
		switch {
		case c == '\'' || c == '"':
			text, after, closed := strings.Cut(line[1:], line[:1])
			if !closed || !s.isPlainQuote(text, c) {
				return nil, false
			}
			word.WriteString(text)
			line = after
			started = true
		case strings.HasPrefix(line, "&&"), strings.HasPrefix(line, "||"):
			endCommand()
			line = line[2:]
		case c == ';' || c == '\n' || c == '|':
			endCommand()
			if c == '|' {
				words = []string{pipeMark}
			}
			line = line[1:]
		case c == ' ' || c == '\t':
			endWord()
			line = line[1:]
		case c == '#' && !started && !s.noComments:
			line = strings.TrimLeftFunc(line, func(r rune) bool { return r != '\n' })
		default:
			end := strings.IndexAny(line[1:], " \t\n;|&'\"") + 1
			if end == 0 {
				end = len(line)
			}
			if strings.ContainsAny(line[:end], s.special) {
				return nil, false
			}
			word.WriteString(line[:end])
			line = line[end:]
			started = true
		}
	}
	endCommand()
	return commands, true
}

// isPlainQuote reports whether text between two quote marks surely stands for itself.
func (s *plainSyntax) isPlainQuote(text string, mark byte) bool {
	if mark == '"' {
		return !strings.ContainsAny(text, s.inDoubleQuotes)
	}
	escapesMark := s.backslashEscapes && strings.HasSuffix(text, `\`)
	return !s.noSingleQuotes && !escapesMark && !strings.ContainsAny(text, s.inSingleQuotes)
}
