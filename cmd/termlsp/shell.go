package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/wrapper"
	"github.com/termlsp/termlsp/shellint"
)

func shellCommand() *cobra.Command {
	var options wrapper.Options
	cmd := &cobra.Command{
		Use:   "shell [flags] [-- SHELL-ARGUMENT...]",
		Short: "Run your shell, linked to your editors, with help at the prompt",
		Example: `  termlsp shell
  termlsp shell --shell zsh -- --login`,
		RunE: func(_ *cobra.Command, args []string) error {
			options.Args = args
			if options.Shell == "" {
				options.Shell = shellint.DefaultProgram()
			}
			return wrap(options)
		},
	}
	cmd.Flags().StringVar(&options.Shell, "shell", "", "the shell to run (default $SHELL)")
	cmd.Flags().BoolVar(&options.Resume, "resume", false,
		"bring back the last commands of this directory, for questions to be about")
	return cmd
}

// wrap runs a shell under the wrapper. Whatever goes wrong, it tries to leave the user with a shell.
func wrap(options wrapper.Options) error {
	if isTerminal(os.Stdin) && wrapper.Tried() {
		if !wrapper.ReplacedShell() {
			warn("this terminal has been through `termlsp shell` already")
			return nil
		}
		// An rc file says `exec termlsp shell`, and would say it again for ever.
		warn("your rc file starts `termlsp shell` again, so it is skipped; " +
			"use the line in `termlsp autostart --help`")
		return wrapper.RunPlain(options.Shell, shellint.ForProgram(options.Shell).NoRCArgs)
	}
	exitCode, err := wrapper.Run(options)
	if err == nil {
		return exitStatus(exitCode)
	}
	warn("starting a plain shell: " + err.Error())
	// RunPlain returns only if its shell cannot be started, and then the next is tried.
	_ = wrapper.RunPlain(options.Shell, options.Args)
	_ = wrapper.RunPlain(shellint.DefaultProgram(), nil)
	return wrapper.RunPlain("sh", nil)
}

func autostartCommand() *cobra.Command {
	shells := slices.DeleteFunc(shellint.Shells(), func(name string) bool {
		return shellint.Find(name).Autostart("termlsp") == ""
	})
	return &cobra.Command{
		Use:       "autostart SHELL",
		Short:     "Print the lines that put every interactive shell under `termlsp shell`",
		Long:      "Put one of these lines first in your rc file, after whatever puts termlsp on PATH.",
		Example:   rcExamples("termlsp autostart", shells, ""),
		ValidArgs: shells,
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			self, err := os.Executable()
			if err != nil {
				return err
			}
			if followed() || wrapper.Tried() || os.Getenv("TERM") == "dumb" {
				return nil
			}
			_, err = fmt.Fprintln(cmd.OutOrStdout(), shellint.Find(args[0]).Autostart(self))
			return err
		},
	}
}

// followed reports whether a termlsp already follows the terminal that this process runs in.
func followed() bool {
	isManaged := os.Getenv("TERM_PROGRAM") == "termlsp"
	isStarting := os.Getenv(shellint.NonceVariable) != ""
	isWrapped := wrapper.Tried() && os.Getenv(shellint.SocketVariable) != ""
	return isManaged || isStarting || isWrapped
}
