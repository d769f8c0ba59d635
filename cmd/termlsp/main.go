// Command termlsp watches shells, and tells editors what ran, what broke and how to fix it.
//
// This package only parses flags, calls the packages below it, and prints. Each subcommand has a file of its own.
package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/sys/files"
	"github.com/termlsp/termlsp/internal/sys/footprint"
	"github.com/termlsp/termlsp/internal/sys/tty"
	"github.com/termlsp/termlsp/internal/sys/xdg"
	"github.com/termlsp/termlsp/server"
	"github.com/termlsp/termlsp/shellint"
)

// version is set by the linker in a release.
var version = ""

// exitStatus ends the program with a code and no message.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

const (
	// ownFailure is the exit code when termlsp itself could not do what was asked.
	ownFailure = 2
	// interrupted is the exit code when termlsp was told to stop before its work was done.
	interrupted = 130
)

func main() {
	footprint.Shrink()
	slog.SetDefault(slog.New(privacy.LogHandler(slog.NewTextHandler(logFile{}, nil))))
	tty.Escapes(os.Stdout)
	err := rootCommand().Execute()
	if status, ok := errors.AsType[exitStatus](err); ok {
		os.Exit(int(status))
	}
	if err != nil {
		warn(err.Error())
		os.Exit(ownFailure)
	}
}

// logFile finds the log only when there is a line for it, since finding it may mean a look at each ancestor process.
type logFile struct{}

func (logFile) Write(line []byte) (int, error) { return files.Log(xdg.LogFile()).Write(line) }

func rootCommand() *cobra.Command {
	var stdio bool
	root := &cobra.Command{
		Use:   "termlsp",
		Short: "Tell editors what ran in the terminal, what broke and how to fix it",
		Example: `  termlsp setup              add termlsp to your shells, editors and agents
  termlsp shell              your shell, linked to your editors, with help at the prompt
  termlsp run 'make test'    run a line, and show what came of it
  termlsp doctor             learn why something does not work
  termlsp --stdio            serve an editor`,
		Version:       currentVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if !stdio {
				return cmd.Help()
			}
			return serve(cmd.Version)
		},
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.Flags().BoolVar(&stdio, "stdio", false, "speak JSON-RPC and LSP on standard input and output")
	root.Flags().Int("clientProcessId", 0, "ignored; some editors pass it to every language server")
	root.Flags().Lookup("clientProcessId").Hidden = true
	root.AddCommand(
		shellCommand(), autostartCommand(), fixCommand(), explainCommand(), askCommand(), promptCommand(),
		consoleCommand(), planCommand(), mcpCommand(), policyCommand(), runCommand(), historyCommand(),
		errorsCommand(), scanCommand(), hookCommand(), joinCommand(), followCommand(),
		doctorCommand(), setupCommand(), integrationCommand(), manualCommand(), injectCommand(), withheldCommand(),
	)
	return root
}

func currentVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}

// lineOf makes a shell's line of arguments. One argument is the line itself, and several are its words.
func lineOf(args []string, shell string) string {
	if len(args) == 1 {
		return args[0]
	}
	return shellint.Join(shellint.Name(shell), args)
}

// untilSignalled returns a context that ends when the program is told to. Catching the signals
// also gives shells their default handling, even if termlsp was started with them ignored.
func untilSignalled() (context.Context, context.CancelFunc) {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // A write to a closed output then only fails.
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		select {
		case received := <-signals:
			if received == syscall.SIGHUP {
				cancel(errHungUp)
			}
			cancel(nil)
		case <-ctx.Done():
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		cancel(nil)
	}
}

// errHungUp is the cause of untilSignalled's end when the window has been closed.
var errHungUp = fmt.Errorf("the terminal has closed: %w", context.Canceled)

func serve(version string) error {
	ctx, stop := untilSignalled()
	defer stop()
	if err := server.Serve(ctx, os.Stdin, os.Stdout, version); err != nil {
		return exitStatus(1)
	}
	return nil
}
