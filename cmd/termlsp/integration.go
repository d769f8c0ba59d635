package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/agent/runner"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

func integrationCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "integration SHELL",
		Short: "Print a shell's integration script, for its rc file",
		Long: "Print the script that makes a shell mark its commands. Terminals that termlsp starts need no such line;\n" +
			"it is for shells that it cannot start, as over ssh or in a container. The script needs no termlsp where it runs.",
		Example: `  eval "$(termlsp integration bash)"                           # at the end of ~/.bashrc
  eval "$(termlsp integration zsh)"                            # ~/.zshrc
  termlsp integration fish | source                            # config.fish
  termlsp integration pwsh | Out-String | Invoke-Expression    # $PROFILE`,
		ValidArgs: shellint.Shells(),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("name one shell: %s", strings.Join(shellint.Shells(), ", "))
			}
			script, err := shellint.Script(args[0])
			if err == nil {
				_, err = fmt.Fprint(cmd.OutOrStdout(), script)
			}
			return err
		},
	}
}

// withheldCommand is what an agent's zsh asks about the variables that a cd has brought.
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

// injectCommand is what the scripts put in place of `exec bash`.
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
