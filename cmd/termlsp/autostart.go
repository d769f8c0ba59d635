package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/autostart"
	"github.com/termlsp/termlsp/internal/sys/tmux"
	"github.com/termlsp/termlsp/internal/wrapper"
	"github.com/termlsp/termlsp/shellint"
)

func autostartCommand() *cobra.Command {
	shells := slices.DeleteFunc(shellint.Shells(), func(name string) bool { return !shellint.Find(name).HasAutostart() })
	return &cobra.Command{
		Use:       "autostart SHELL",
		Short:     "Print the lines that put every interactive shell under termlsp",
		Long:      "Put one of these lines first in your rc file, after whatever puts termlsp on PATH.",
		Example:   rcExamples("termlsp autostart", shells, ""),
		ValidArgs: shells,
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			output, err := os.Stdout.Stat()
			isPipe := err == nil && output.Mode()&os.ModeNamedPipe != 0
			lines, err := autostart.Lines(shellint.Find(args[0]), !isPipe)
			if err != nil {
				return err
			}
			_, err = fmt.Fprint(cmd.OutOrStdout(), lines)
			return err
		},
	}
}

// joinCommand prints the variables on which the lines of autostart act, as the shell's own exports. With --plain they
// are lines of NAME=value. With --again it is for a pane whose follower has gone, and exits with 1 if another
// has the pipe.
func joinCommand() *cobra.Command {
	var again, plain bool
	cmd := &cobra.Command{
		Use:    "join PID SHELL",
		Hidden: true,
		Args:   cobra.ExactArgs(2),
		RunE: func(_ *cobra.Command, args []string) error {
			shell := shellint.Find(args[1])
			pid, err := strconv.Atoi(args[0])
			if err != nil || !shell.HasAutostart() {
				return errors.New("give the process id and the name of a shell")
			}
			var variables autostart.Variables
			if again {
				variables, err = autostart.Rejoin(shell, pid)
			} else {
				variables = autostart.Join(shell, pid)
			}
			if errors.Is(err, tmux.ErrTaken) {
				return exitStatus(1)
			}
			if !plain {
				fmt.Print(shell.Dialect().Export(variables))
				return err
			}
			for _, name := range slices.Sorted(maps.Keys(variables)) {
				fmt.Printf("%s=%s\n", name, variables[name])
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&again, "again", false, "")
	cmd.Flags().BoolVar(&plain, "plain", false, "")
	return cmd
}

// followCommand is what tmux runs on a pane's pipe.
func followCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "follow SOCKET",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			return wrapper.Follow(args[0], autostart.Adopt)
		},
	}
}

// helpInPane shows the help that is due on standard error. If the fix key has a use then, it prints what the key is
// bound to. The scripts read its exit code, and it prints no error, since the user has not asked for anything.
func helpInPane() error {
	const keyHasNoUse, followerHasGone = 1, 3
	offer, err := wrapper.Help(os.Stdin, os.Stderr)
	switch {
	case errors.Is(err, wrapper.ErrNotWrapped):
		return exitStatus(followerHasGone)
	case err != nil || !offer.IsMade:
		return exitStatus(keyHasNoUse)
	}
	fmt.Println(offer.Binding)
	return nil
}
