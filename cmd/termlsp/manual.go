package main

import (
	"cmp"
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
			root := cmd.Root()
			out := cmd.OutOrStdout()
			fmt.Fprintf(out, ".TH TERMLSP 1 \"\" termlsp\n.SH NAME\ntermlsp \\- %s\n.SH COMMANDS\n", roff(root.Short))
			writeManual(out, root)
			fmt.Fprint(out, ".SH FILES\n.TP\n~/.config/termlsp/config.toml\nThe settings.\n"+
				".TP\n~/.local/state/termlsp/\nThe history and the logs.\n")
		},
	}
}

func writeManual(out io.Writer, cmd *cobra.Command) {
	const flagsWidth = 72 // This leaves room for man's indent on 80 columns.
	fmt.Fprintf(out, ".SS %s\n%s\n", roff(cmd.UseLine()), roff(cmp.Or(cmd.Long, cmd.Short+".")))
	for _, block := range []string{cmd.LocalFlags().FlagUsagesWrapped(flagsWidth), cmd.Example} {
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

// roff escapes a text, so that no character or line of it is taken for a request.
func roff(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "\n", "\n\\&").Replace(text)
}
