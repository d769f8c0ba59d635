package shellint

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"unicode"
)

// Kind says what a mark announces.
type Kind uint8

// These kinds have a letter of their own. A to D mean the same in OSC 633 and OSC 133.
const (
	// Other is a mark of no use here.
	Other Kind = iota
	// PromptStart is A.
	PromptStart
	// InputStart is B, the end of the prompt.
	InputStart
	// OutputStart is C. Text is the command line, if the sender gives it here.
	OutputStart
	// CommandEnd is D.
	CommandEnd
	// CommandLine is E. Text is the line.
	CommandLine
	// Continuation is G, the end of a continuation prompt. Text may number it.
	Continuation
)

// These kinds are sent as properties, in the form P;Name=Text.
const (
	// Cwd gives the shell's directory.
	Cwd Kind = Continuation + 1 + iota
	// Hello says that a shell has loaded our script. Text is its name, and Host its host.
	Hello
	// Edited says that the line editor has finished drawing the input.
	Edited
	// Aside says that what follows is neither input nor output. The letter F means the same.
	Aside
	// Path gives the shell's PATH.
	Path
	// Aliases gives the names of the shell's aliases, apart by white space.
	Aliases
	// Functions gives the names of its functions in the same way.
	Functions
	// Key names what the key for fixes is bound to. Text is "user" for something of the user's own.
	Key
	// Private has the Text "1" while the shell is in a private mode.
	Private
	// Ignored says that the shell keeps the line that has been entered out of its history.
	Ignored
	// IgnorePatterns gives bash's HISTIGNORE.
	IgnorePatterns
	// Wrapped gives the id of the terminal that `termlsp shell` has made of this one.
	Wrapped
	// Bound says that the line which follows is also the command of a key, in a shell that cannot tell which ran it.
	Bound
	// KeyPressed says that the user has pressed the key for fixes, in a pane where no wrapper sees the keys.
	KeyPressed
	// HelpWanted says that a shell in a pane waits for a line in [AnswerFile]. Its Text is the request.
	HelpWanted
	// Sync has a token, by which the program that wrote it can tell when all earlier output has been read.
	Sync
)

// Mark is one parsed OSC 633, 133 or 7.
type Mark struct {
	Kind     Kind
	Text     string
	Host     string
	ExitCode *int
	Nonce    string // empty unless one of our scripts signed it
}

var letters = map[string]Kind{
	"A": PromptStart,
	"B": InputStart,
	"C": OutputStart,
	"D": CommandEnd,
	"E": CommandLine,
	"F": Aside,
	"G": Continuation,
}

var properties = map[string]Kind{
	"Cwd":            Cwd,
	"Hello":          Hello,
	"Edited":         Edited,
	"Aside":          Aside,
	"Path":           Path,
	"Aliases":        Aliases,
	"Functions":      Functions,
	"FixKey":         Key,
	"Private":        Private,
	"Ignored":        Ignored,
	"HistIgnore":     IgnorePatterns,
	"TermlspWrapped": Wrapped,
	"Bound":          Bound,
	"FixKeyPressed":  KeyPressed,
	"HelpWanted":     HelpWanted,
	"TermlspSync":    Sync,
}

// signature starts the last field of our own marks, which holds the nonce.
const signature = ";n="

// parse reads the text between "ESC ]" and the terminator.
func parse(body string) Mark {
	code, rest, _ := strings.Cut(body, ";")
	if code == "7" {
		return parseDirectory(rest)
	}
	var mark Mark
	if at := strings.LastIndex(rest, signature); at >= 0 && code == "633" {
		mark.Nonce = rest[at+len(signature):]
		rest = rest[:at]
	}
	letter, args, _ := strings.Cut(rest, ";")
	first, more, _ := strings.Cut(args, ";")
	mark.Kind = letters[letter]
	switch {
	case mark.Kind == CommandEnd:
		if exitCode, err := strconv.Atoi(first); err == nil {
			mark.ExitCode = &exitCode
		}
	case code == "133":
		mark.readOptions(args)
	case mark.Kind == CommandLine || mark.Kind == Continuation:
		mark.Text = unescape(first)
	case letter == "P":
		key, value, _ := strings.Cut(first, "=")
		mark.Kind = properties[key]
		mark.Text = unescape(value)
		if mark.Kind == Hello {
			mark.Host = unescape(more)
		}
	}
	return mark
}

// readOptions reads the key=value fields of OSC 133.
func (m *Mark) readOptions(options string) {
	if m.Kind == CommandLine || m.Kind == Continuation || m.Kind == Aside {
		m.Kind = Other // These letters are OSC 633's alone.
	}
	for option := range strings.SplitSeq(options, ";") {
		key, value, _ := strings.Cut(option, "=")
		switch {
		case m.Kind == OutputStart && key == "cmdline_url":
			m.Text, _ = url.PathUnescape(value)
			m.Text = strings.ToValidUTF8(m.Text, "\ufffd")
		case m.Kind == PromptStart && key == "k" && value != "i": // It is a continuation or a right prompt.
			m.Kind = Other
		}
	}
}

// parseDirectory reads OSC 7. It does not use url.Parse: senders leave "#", "?" and spaces as they are.
func parseDirectory(address string) Mark {
	scheme, rest, _ := strings.Cut(address, "://")
	at := strings.IndexByte(rest, '/')
	if at < 0 || scheme != "file" && scheme != "kitty-shell-cwd" {
		return Mark{}
	}
	host := rest[:at]
	path := rest[at:]
	if decoded, err := url.PathUnescape(path); err == nil && scheme == "file" {
		path = decoded
	}
	if len(path) > 2 && path[2] == ':' { // A Windows path is sent as /C:/Users.
		path = path[1:]
	}
	return Mark{Kind: Cwd, Text: strings.ToValidUTF8(path, "\ufffd"), Host: host}
}

// unescape decodes a value of OSC 633: "\\" is a backslash and "\xHH" one character.
func unescape(value string) string {
	var text strings.Builder
	for {
		before, after, found := strings.Cut(value, `\`)
		text.WriteString(before)
		if !found {
			return strings.ToValidUTF8(text.String(), "\ufffd")
		}
		if len(after) >= 3 && after[0] == 'x' {
			if code, err := strconv.ParseUint(after[1:3], 16, 8); err == nil {
				text.WriteRune(rune(code))
				value = after[3:]
				continue
			}
		}
		text.WriteByte('\\')
		value = strings.TrimPrefix(after, `\`)
	}
}

// Escape encodes a value of OSC 633.
func Escape(value string) string {
	var text strings.Builder
	for _, r := range value {
		switch {
		case r == '\\':
			text.WriteString(`\\`)
		case r == ';' || unicode.IsControl(r):
			fmt.Fprintf(&text, `\x%02x`, r)
		default:
			text.WriteRune(r)
		}
	}
	return text.String()
}
