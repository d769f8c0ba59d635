package policy

import "strings"

// foreign judges a line for a shell that we cannot parse. Only plain words are understood.
func (j *judge) foreign(text string) {
	commands, ok := plainCommands(text, j.shell)
	if !ok {
		j.note(opaque, j.shell+" beyond simple words")
		if file, _ := parse(text, "bash"); file != nil { // what is blocked in bash most likely means the same here
			j.statements(file.Stmts)
		}
		return
	}
	stdin, fetches := j.stdin, j.fetches
	for _, words := range commands {
		piped := words[0] == pipeMark
		if j.stdin = stdin; piped {
			words, j.stdin = words[1:], input{given: true, fetched: j.fetches > fetches}
		} else {
			fetches = j.fetches
		}
		for oneOf(first(words), "and or not !") {
			words = words[1:]
		}
		for i, word := range words {
			if j.shell != "fish" {
				word = strings.ReplaceAll(word, `\`, "/")
			}
			words[i] = j.tilde(word)
			if strings.HasPrefix(strings.ToLower(word), "env:") {
				j.note(environment, word)
			}
		}
		if j.commands++; strings.Contains(first(words), "=") || tables().lists["foreign-keyword"].has(strings.ToLower(first(words))) {
			j.note(opaque, j.shell+" beyond simple words")
		}
		j.maybe(func() { j.run(words) })
	}
	j.stdin = stdin
}

// pipeMark comes before the words of a command that reads from the one before.
const pipeMark = "\x02"

// plainCommands splits a line into commands and words. It fails on any character that could have
// a meaning beyond quoting and separating.
func plainCommands(line, shell string) (commands [][]string, ok bool) {
	special, inSingle, inDouble := "$()<>{}`\\&", `\`, "$\\"
	if shell != "fish" {
		special, inSingle, inDouble = "$()<>{}`&@,%^!‘’‚‛“”„–—―", "‘’‚‛%", "$`“”„%"
	}
	var words []string
	var word strings.Builder
	started := false
	endWord := func() {
		if started {
			words, started = append(words, word.String()), false
			word.Reset()
		}
	}
	endCommand := func() {
		if endWord(); len(words) > 0 {
			commands, words = append(commands, words), nil
		}
	}
	for line != "" {
		c := line[0]
		switch {
		case c == '\'' || c == '"':
			text, after, closed := strings.Cut(line[1:], line[:1])
			if !closed || c == '\'' && strings.ContainsAny(text, inSingle) && (shell != "fish" || strings.HasSuffix(text, `\`)) || c == '"' && strings.ContainsAny(text, inDouble) || shell == "cmd" && c == '\'' {
				return nil, false
			}
			word.WriteString(text)
			line, started = after, true
		case strings.HasPrefix(line, "&&"), strings.HasPrefix(line, "||"):
			endCommand()
			line = line[2:]
		case c == ';' || c == '\n' || c == '|':
			if endCommand(); c == '|' {
				words = []string{pipeMark}
			}
			line = line[1:]
		case c == ' ' || c == '\t':
			endWord()
			line = line[1:]
		case c == '#' && !started && shell != "cmd":
			line = strings.TrimLeftFunc(line, func(r rune) bool { return r != '\n' })
		default:
			end := strings.IndexAny(line[1:], " \t\n;|&'\"") + 1
			if end == 0 {
				end = len(line)
			}
			if strings.ContainsAny(line[:end], special) {
				return nil, false
			}
			word.WriteString(line[:end])
			line, started = line[end:], true
		}
	}
	endCommand()
	return commands, true
}
