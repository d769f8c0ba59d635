package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"
)

// manualCommand prints the man page that packages install. It is made of the help texts, so the two agree.
func manualCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "manual",
		Hidden: true,
		Args:   cobra.NoArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			root, out := cmd.Root(), cmd.OutOrStdout()
			fmt.Fprintf(out, ".TH TERMLSP 1 \"\" termlsp\n.SH NAME\ntermlsp \\- %s\n.SH COMMANDS\n", roff(root.Short))
			writeManual(out, root)
			fmt.Fprint(out, ".SH FILES\n.TP\n~/.config/termlsp/config.toml\nThe settings.\n.TP\n~/.local/state/termlsp/\nThe history and the logs.\n")
		},
	}
}

func writeManual(out io.Writer, cmd *cobra.Command) {
	text := cmd.Long
	if text == "" {
		text = cmd.Short + "."
	}
	fmt.Fprintf(out, ".SS %s\n%s\n", roff(cmd.UseLine()), roff(text))
	for _, block := range []string{cmd.LocalFlags().FlagUsagesWrapped(72), cmd.Example} {
		if block != "" {
			fmt.Fprintf(out, ".PP\n.nf\n%s\n.fi\n", roff(strings.TrimRight(block, "\n")))
		}
	}
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() && cmd.Name() != "completion" {
			writeManual(out, sub)
		}
	}
}

func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "\n", "\n\\&").Replace(text)
}
