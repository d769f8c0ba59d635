package main

import (
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/hook"
	"github.com/termlsp/termlsp/internal/sys/panics"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
)

// hookTimeout is the longest that an agent ever waits for `termlsp hook`.
const hookTimeout = 2 * time.Second

func hookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook",
		Short: "Take a command that Claude Code or Codex has run, and show its errors in your editor",
		Long: "Take a finished command from a coding agent's hook, as JSON on standard input. It gives and clears\n" +
			"problems like any other command. The exit code is always 0, and what goes wrong is in termlsp's log.\n" +
			"`termlsp setup claude-code` and `termlsp setup codex` add the hook.",
		// An agent takes our exit code for a mistake in the arguments, 2, as an objection to its command.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		Run: func(*cobra.Command, []string) {
			if isTerminal(os.Stdin) {
				warn("this is for a coding agent to run; see 'termlsp hook --help'")
				return
			}
			takeHook()
		},
	}
}

func takeHook() {
	done := make(chan error, 1)
	go func() { done <- panics.AsError(func() error { return hook.Take(os.Stdin) }) }()
	limit := timeouts.Limit(hookTimeout)
	select {
	case err := <-done:
		if err != nil {
			slog.Warn("termlsp hook has left out a command", "error", err)
		}
	case <-time.After(limit):
		slog.Warn("termlsp hook has run out of time, and may have left out a command", "limit", limit)
	}
}
