package main

import (
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/terminal"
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
			if options.Args = args; options.Shell == "" {
				options.Shell = terminal.DefaultShell()
			}
			return wrap(options)
		},
	}
	cmd.Flags().StringVar(&options.Shell, "shell", "", "the shell to run (default $SHELL)")
	cmd.Flags().BoolVar(&options.Resume, "resume", false, "bring back the last commands of this directory, for questions to be about")
	return cmd
}

func wrap(options wrapper.Options) error {
	if isTerminal(os.Stdin) && wrapper.Tried() {
		if !wrapper.ReplacedShell() {
			fmt.Fprintln(os.Stderr, "termlsp: this terminal has been through `termlsp shell` already")
			return nil
		}
		// An rc file says `exec termlsp shell`, and would say it again for ever.
		fmt.Fprintln(os.Stderr, "termlsp: your rc file starts `termlsp shell` again, so it is skipped; use the line in `termlsp autostart --help`")
		without := map[string][]string{"bash": {"--norc"}, "zsh": {"-f"}, "fish": {"--no-config"}, "pwsh": {"-NoProfile"}}
		return wrapper.RunPlain(options.Shell, without[shellint.Name(options.Shell)])
	}
	exitCode, err := wrapper.Run(options)
	if err == nil {
		return exitStatus(exitCode)
	}
	fmt.Fprintf(os.Stderr, "termlsp: starting a plain shell: %v\n", err)
	_ = wrapper.RunPlain(options.Shell, options.Args) // it returns only if that shell is the cause
	_ = wrapper.RunPlain(terminal.DefaultShell(), nil)
	return wrapper.RunPlain("sh", nil)
}

// autostarts start the wrapper in place of an interactive shell that runs no script. SELF is termlsp.
var autostarts = map[string]string{
	// Before bash 5, $0 does not name the script yet.
	"bash": `if [[ $- == *i* && -t 0 && -t 1 && -z ${BASH_EXECUTION_STRING-}${__termlsp_nonce-} && ( ! -f $0 || $0 -ef $BASH ) ]] &&
  [[ $BASH_VERSION != [34].* || $(command ps -o args= -p $$ 2>/dev/null) != *' -i '[^-]* ]]; then
  set --
  shopt -q login_shell && set -- -l
  [[ -o history ]] || set -- "$@" +o history
  exec SELF shell --shell "$BASH" -- "$@"
fi`,
	"zsh": `if [[ -o interactive && -t 0 && -t 1 && -z ${ZSH_EXECUTION_STRING-}${ZSH_SCRIPT-}${__termlsp_nonce-} ]]; then
  if [[ -o login ]]; then exec SELF shell --shell zsh -- -l; else exec SELF shell --shell zsh; fi
fi`,
	"fish": `if status is-interactive; and isatty 1; and not ps -o args= -p $fish_pid 2>/dev/null | string match -qr ' (-\w*c|--command)\b|^\S+( -[il]+| --interactive| --login)+ [^-]'
  set -l flags; status is-login; and set flags -l
  test -n "$fish_private_mode"; and set -a flags --private
  exec SELF shell --shell (status fish-path) -- $flags </dev/tty
end`,
}

func autostartCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "autostart SHELL",
		Short: "Print the lines that put every interactive shell under `termlsp shell`",
		Long:  "Put one of these lines first in your rc file, after whatever puts termlsp on PATH.",
		Example: `  eval "$(termlsp autostart bash)"    # ~/.bashrc
  eval "$(termlsp autostart zsh)"     # ~/.zshrc
  termlsp autostart fish | source     # config.fish`,
		ValidArgs: []string{"bash", "zsh", "fish"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			self, err := os.Executable()
			if err == nil && !followed() && !wrapper.Tried() && os.Getenv("TERM") != "dumb" {
				_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.ReplaceAll(autostarts[args[0]], "SELF", shellint.Quote(args[0], self)))
			}
			return err
		},
	}
}

// followed reports whether a termlsp already follows the terminal that this process runs in.
func followed() bool {
	return os.Getenv("TERM_PROGRAM") == "termlsp" || os.Getenv(shellint.NonceVariable) != "" || wrapper.Tried() && os.Getenv(shellint.SocketVariable) != ""
}
