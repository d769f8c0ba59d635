package main

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/termlsp/termlsp/internal/config"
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

// printer writes for people, in colour where that is wanted.
type printer struct {
	io.Writer
	terminal, coloured bool
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

func newPrinter(file *os.File) printer {
	return printer{file, isTerminal(file), isTerminal(file) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"}
}

func (p printer) paint(c colour, text string) string {
	if !p.coloured || c == "" || text == "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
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

// userSettings reports problems on standard error.
func userSettings() *config.Store {
	return config.NewUserStore(func(problem config.Problem) {
		fmt.Fprintln(os.Stderr, "termlsp:", problem)
	})
}
