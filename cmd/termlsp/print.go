package main

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/term"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/rpc"
	"github.com/termlsp/termlsp/internal/wrapper/render"
)

// colour is an SGR parameter.
type colour string

const (
	bold   colour = "1"
	dim    colour = "2"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
	blue   colour = "34"
	cyan   colour = "36"
)

const resetColour = "\x1b[0m"

// printer writes for people, in colour where that is wanted.
type printer struct {
	io.Writer
	terminal, coloured bool
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// stdoutWidth returns 0 if standard output is no terminal.
func stdoutWidth() int {
	width, _, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil {
		return 0
	}
	return width
}

func newPrinter(file *os.File) printer {
	return printer{Writer: file, terminal: isTerminal(file), coloured: isTerminal(file) && render.ColourWanted()}
}

func (p printer) paint(c colour, text string) string {
	if !p.coloured || c == "" || text == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + resetColour
}

func (p printer) line(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

func duration(d time.Duration) string {
	switch {
	case d < time.Second:
		return fmt.Sprintf("%d ms", d.Milliseconds())
	case d < time.Minute:
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return d.Round(time.Second).String()
}

func printJSON(value any) error {
	encoded, err := rpc.Marshal(value)
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(append(encoded, '\n'))
	return err
}

// warn writes a message of termlsp's own to standard error.
func warn(message string) { fmt.Fprintln(os.Stderr, "termlsp:", message) }

// userSettings returns the user's settings, whose problems are reported on standard error.
func userSettings() *config.Store {
	return config.NewUserStore(func(problem config.Problem) { warn(problem.String()) })
}

// isYes reports whether a person's answer to a [y/N] question agrees.
func isYes(answer string) bool {
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "y" || answer == "yes"
}
