package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/autostart"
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
			if start, ok := autostart.Take(); ok {
				options.Shell, options.Args = start.Shell, start.Args
				options.Env, options.Handed = start.Environment()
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
	if options.Env != nil {
		autostart.Adopt(options.Env)
	}
	// RunPlain returns only if its shell cannot be started, and then the next is tried.
	_ = wrapper.RunPlain(options.Shell, options.Args)
	_ = wrapper.RunPlain(shellint.DefaultProgram(), nil)
	return wrapper.RunPlain("sh", nil)
}
