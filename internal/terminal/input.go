package terminal

import (
	"strings"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/shellint"
)

// maxEcho bounds a command line that has to be read from the screen.
const maxEcho = 256 << 10

// input is what is known of the line at a shell's prompt.
type input struct {
	line        string // as the shell's mark gave it
	lineIsKnown bool   // such a mark has come; otherwise the line is read from echo

	echo          *buffer.Capture // the screen from the prompt's end on
	echoSkipsLine bool            // echo starts after the typed line instead
	endsInPrompt  bool            // echo ends with text that stands before a prompt, such as readline's "(ins)"

	earlier string // the lines before the latest continuation prompt
	// promptNumber is what the script sent with that prompt, to tell a new one from a repainted one. It may be empty.
	promptNumber string
}

func (in *input) reset() {
	in.stop()
	*in = input{}
}

func (in *input) stop() {
	if in.echo != nil {
		in.echo.Stop()
	}
}

// start follows the screen from the end of a prompt, which may be a repainted one.
func (in *input) start(screen *buffer.Screen) {
	in.stop()
	in.echo = screen.Capture(maxEcho)
	in.echoSkipsLine = false
	in.endsInPrompt = false
	in.earlier = ""
}

// continueOn follows the screen from the end of a continuation prompt. One whose number has
// not changed was only repainted.
func (in *input) continueOn(screen *buffer.Screen, shell, number string) {
	if in.echo == nil {
		return
	}
	earlier := in.earlier
	if number == "" || number != in.promptNumber {
		earlier = in.submitted(shell)
		if lastRow := strings.LastIndexByte(earlier, '\n'); in.endsInPrompt && !in.lineIsKnown && lastRow >= 0 {
			earlier = earlier[:lastRow]
		}
		earlier += "\n"
	}
	in.start(screen)
	in.earlier = earlier[:min(len(earlier), maxEcho)]
	in.promptNumber = number
	in.lineIsKnown = false
}

// edited follows the screen from the end of a line that the shell has told, and that its editor has left.
func (in *input) edited(screen *buffer.Screen) {
	if in.lineIsKnown {
		in.start(screen)
		in.echoSkipsLine = true
	}
}

func (in *input) echoed() []string {
	if in.echo == nil {
		return []string{""}
	}
	text, _ := in.echo.Text()
	return strings.Split(text, "\n")
}

// submitted returns the command line, at the start of its output.
func (in *input) submitted(shell string) string {
	if !in.lineIsKnown {
		lines := in.echoed()
		if shellint.Find(shell).EchoesExpansion && len(lines) == 2 && mayExpandTo(lines[0], lines[1]) {
			lines = lines[1:]
		}
		return in.earlier + strings.Join(lines, "\n")
	}
	if shellint.Find(shell).EchoesExpansion && strings.ContainsAny(in.line, "!^") && !strings.Contains(in.line, "\n") {
		if lines := in.echoed(); len(lines) == 2 {
			return lines[1]
		}
	}
	return in.line
}

// mayExpandTo reports whether history expansion could make one line of another. The two could also have been pasted.
func mayExpandTo(typed, echoed string) bool {
	if strings.HasPrefix(typed, "^") {
		return true
	}
	for at := range len(typed) - 1 {
		if typed[at] == '!' && !strings.ContainsRune(" \t=(", rune(typed[at+1])) {
			return strings.HasPrefix(echoed, typed[:at])
		}
	}
	return false
}

// refused returns a line whose output never started, and what the shell printed in answer.
func (in *input) refused() (line, output string, ok bool) {
	lines := in.echoed()
	line = in.line
	echoedLines := 1 + strings.Count(in.line, "\n")
	if !in.lineIsKnown {
		line = in.earlier + lines[0]
		echoedLines = 1
	} else if in.echoSkipsLine {
		echoedLines = 0
	}
	output = strings.Join(lines[min(echoedLines, len(lines)):], "\n")
	// bash's DEBUG trap misses subshells, function definitions and pipelines of loops or groups. Any other silent line
	// did not run.
	ranUnseen := !in.lineIsKnown && strings.ContainsAny(line, "({|")
	return line, output, !onlyComments(line) && (output != "" || ranUnseen)
}

func onlyComments(text string) bool {
	for line := range strings.Lines(text) {
		if code := strings.TrimSpace(line); code != "" && code[0] != '#' {
			return false
		}
	}
	return true
}
