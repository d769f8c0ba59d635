package redact

import (
	"slices"
	"strings"
)

// findFlags marks the value in `--password VALUE`. With an equals sign, it is an assignment.
func (s *scan) findFlags() {
	s.each(" -", func(at int) int {
		end := skip(s.text, at+1, isURLSafe)
		level := secrecyOf(s.text[at+1 : end])
		if level == plain || byteAt(s.text, end) != ' ' {
			return end
		}
		view := nearby(s.text, end)
		value := argumentAt(view, end+1)
		word := view[value.start:value.end]
		isUsage := listed(word, commonWords) || all(word, isShouting) || !some(word, isAlnum) || among(word[0], "-<[>")
		isOptions := level == likely && startsPair(word, 0) && !looksRandom(word) // --secret id=a,src=b
		if isPlaceholder(word) || isUsage || isOptions || !level.allows(word) {
			return end
		}
		value = argumentAt(s.text, end+1)
		s.mark(value.start, value.end)
		return value.end
	})
}

// argumentAt returns the shell word at from, without its quotes.
func argumentAt(text string, from int) span {
	if value, quoted := quotedValue(text, from); quoted {
		return value
	}
	return span{from, bareValueEnd(text, from)}
}

// How a program's flag carries its secret.
type carrier int

const (
	attached  carrier = iota // -pSECRET only; `-p word` means something else
	following                // -p SECRET or -pSECRET
	login                    // -u user:SECRET
	named                    // NAME SECRET, where NAME is a secret's name
)

// secretArgument is an argument that is a secret only to this program.
type secretArgument struct {
	program string
	carrier carrier
	flags   []string
}

var secretArguments = [...]secretArgument{
	{"mysql", attached, []string{"-p"}},
	{"mariadb", attached, []string{"-p"}},
	{"7z", attached, []string{"-p"}},
	{"sshpass", following, []string{"-p"}},
	{"mongo", following, []string{"-p"}},
	{"docker login", following, []string{"-p"}},
	{"podman login", following, []string{"-p"}},
	{"az login", following, []string{"-p"}},
	{"redis-cli", following, []string{"-a", "--pass"}},
	{"sqlcmd", following, []string{"-P"}},
	{"curl", login, []string{"-u", "-U", "--user", "--proxy-user"}},
	{"set", named, nil},     // fish, setenv, setx, `npm config set`
	{"machine", named, nil}, // .netrc
}

// findProgramArguments marks the secrets of `mysql -pX`, `curl -u user:X` and the like.
func (s *scan) findProgramArguments() {
	for _, rule := range secretArguments {
		s.each(rule.program, func(at int) int {
			end := at + len(rule.program)
			if !startsWord(s.text, at) {
				return end
			}
			nameEnd := skip(s.text, end, isDotted) // mysqldump, curl.exe
			if rule.carrier == named && nameEnd > end && !listed(s.text[end:nameEnd], " env x ") {
				return nameEnd
			}
			return s.markArguments(rule, nameEnd)
		})
	}
}

// markArguments reads one command's words, and returns where it stopped.
func (s *scan) markArguments(rule secretArgument, at int) int {
	previous := ""
	for {
		start := nextWord(s.text, at)
		if start == at || isLineEnd(byteAt(s.text, start)) || among(s.text[start], "|;&") {
			return at
		}
		value := argumentAt(s.text, start)
		word := s.text[value.start:value.end]
		secret, found := rule.secretIn(s.text, value, previous)
		if found && !isPlaceholder(s.text[secret.start:secret.end]) {
			s.mark(secret.start, secret.end)
		}
		at = skip(s.text, max(secret.end, value.end), func(c byte) bool { return c > ' ' && c != ';' })
		if rule.program == "sshpass" && (found || !strings.HasPrefix(word, "-")) {
			return at // a later -p is the port of ssh
		}
		previous = word
	}
}

// nextWord skips blanks and line continuations.
func nextWord(text string, at int) int {
	for {
		at = skip(text, at, isBlank)
		if !strings.HasPrefix(text[at:], "\\\n") {
			return at
		}
		at += 2
	}
}

// namesSecret takes only what is spelt like a variable, since "set password for" is prose.
func (rule secretArgument) namesSecret(word string) bool {
	if rule.program == "machine" {
		return word == "password"
	}
	return !all(word, isLetter) && all(word, isDotted) && SecretName(word)
}

// isSettingValue tells the end of `set API_TOKEN abc` from that of "set API_TOKEN before you start".
func isSettingValue(text string, value span) bool {
	word, next := text[value.start:value.end], byteAt(text, value.end)
	if word == "" || among(word[0], "(-=") || listed(word, commonWords) || listed(word, " first variable ") {
		return false
	}
	return looksRandom(word) || looksChosen(word) || all(word, isWord) && isLineEnd(next) || isQuote(byteAt(text, value.start-1))
}

// secretIn finds the secret in a word, given the word before it.
func (rule secretArgument) secretIn(text string, value span, previous string) (secret span, found bool) {
	word := text[value.start:value.end]
	if rule.carrier == named {
		return value, rule.namesSecret(previous) && isSettingValue(text, value)
	}
	found = rule.carrier != attached && slices.Contains(rule.flags, previous)
	for _, flag := range rule.flags {
		if len(flag) > 2 {
			flag += "="
		}
		if !found && strings.HasPrefix(word, flag) && text[value.start-1] <= ' ' {
			value = argumentAt(text, value.start+len(flag))
			found = value.start < value.end
		}
	}
	if found && rule.carrier == login {
		user, _, hasPassword := strings.Cut(text[value.start:value.end], ":")
		return span{min(value.start+len(user)+1, value.end), value.end}, hasPassword
	}
	return value, found
}
