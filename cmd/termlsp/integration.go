package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/agent/runner"
	"github.com/termlsp/termlsp/internal/autostart"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

func integrationCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "integration SHELL",
		Short: "Print a shell's integration script, for its rc file",
		Long: "Print the script that makes a shell mark its commands. " +
			"Terminals that termlsp starts need no such line;\n" +
			"it is for shells that it cannot start, as over ssh or in a container. " +
			"The script needs no termlsp where it runs.",
		Example:   rcExamples("termlsp integration", shellint.Shells(), "at the end of "),
		ValidArgs: shellint.Shells(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one shell: %s", strings.Join(shellint.Shells(), ", "))
			}
			script, err := shellint.Script(args[0])
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), script)
			return err
		},
	}
}

// rcExamples lists, for a help text, the line with which each shell's rc file runs what `command SHELL`
// prints. The first file's name is introduced by where.
func rcExamples(command string, shells []string, where string) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 4, ' ', 0)
	for _, name := range shells {
		integration := shellint.Find(name).Integration
		fmt.Fprintf(table, "  %s\t# %s%s\n", integration.EvalOutput(command+" "+name), where, integration.RCFile)
		where = ""
	}
	table.Flush()
	return strings.TrimSuffix(text.String(), "\n")
}

// withheldCommand prints those of its arguments that name variables to keep from agents. An agent's zsh
// runs it on the variables that a cd has exported.
func withheldCommand() *cobra.Command {
	var passed []string
	cmd := &cobra.Command{
		Use:    "withheld NAME...",
		Hidden: true,
		Run: func(cmd *cobra.Command, names []string) {
			for _, name := range names {
				if runner.Withheld(name, passed) {
					fmt.Fprintln(cmd.OutOrStdout(), name)
				}
			}
		},
	}
	cmd.Flags().StringSliceVar(&passed, "pass", nil, "the names in run.passEnv")
	return cmd
}

// injectCommand replaces this process with an integrated shell. The scripts run it in place of `exec bash`,
// and an old bash's autostart to begin again.
func injectCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "inject -- SHELL [ARGUMENT...]",
		Hidden: true,
		Args:   cobra.MinimumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			nonce := os.Getenv(shellint.NonceVariable)
			if err := os.Unsetenv(shellint.NonceVariable); err != nil {
				return err
			}
			if start, ok := autostart.Take(); ok {
				args = append([]string{start.Shell}, start.Args...)
				env, _ := start.Environment()
				autostart.Adopt(env)
			}
			program, err := exec.LookPath(args[0])
			if err != nil {
				return err
			}
			env := os.Environ()
			// The user's shell has already gone, so on any failure they still get the new one, plain.
			if launch, err := terminal.Prepare(program, args[1:], "", "/", nonce, os.LookupEnv); err == nil {
				args = append(args[:1], launch.Args...)
				for name, value := range launch.Env {
					env = slices.DeleteFunc(env, func(entry string) bool { return strings.HasPrefix(entry, name+"=") })
					env = append(env, name+"="+value)
				}
			}
			return syscall.Exec(program, args, env)
		},
	}
}
