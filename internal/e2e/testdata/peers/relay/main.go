// Command relay only copies between its terminal and a bash, which is the least that any wrapper costs.
package main

import (
	"io"
	"log"
	"os"
	"os/exec"

	"github.com/creack/pty"
	"golang.org/x/term"
)

func main() {
	inner, err := pty.Start(exec.Command("bash"))
	if err == nil {
		_, err = term.MakeRaw(0)
	}
	if err != nil {
		log.Fatal(err)
	}
	go io.Copy(inner, os.Stdin)      //nolint:errcheck // it ends with the terminal
	_, _ = io.Copy(os.Stdout, inner) // likewise
}
