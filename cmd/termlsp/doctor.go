package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/agent/audit"
	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/assist"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/sys/xdg"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

func doctorCommand() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Start each installed shell, and say what works and what to do",
		Long: "Start each installed shell with your own start-up files, " +
			"run one command in it, and check the record.\n" +
			"The command stays out of your history, and no model is called. The exit code is 1 if anything is broken.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := untilSignalled()
			defer stop()
			d := doctor{printer: newPrinter(os.Stdout), timeout: timeout}
			d.line("termlsp %s\n", cmd.Root().Version)
			d.checkSettings()
			d.checkShells(ctx)
			d.checkAgents()
			d.line("\nLog: %s", xdg.LogFile())
			if d.broken {
				return exitStatus(1)
			}
			return nil
		},
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 20*time.Second, "how long each shell may take")
	return cmd
}

// doctor runs the checks, and prints a line for each.
type doctor struct {
	printer
	timeout time.Duration // for each shell
	broken  bool          // A check has failed.
}

// report prints the result of a check. Green is a pass, yellow a warning, red a failure and dim a mere note.
func (d *doctor) report(c colour, subject, format string, args ...any) {
	if c == red {
		d.broken = true
	}
	sign := map[colour]string{green: "✓", red: "✗", yellow: "!", dim: "-"}[c]
	indented := strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "\n            ")
	d.line("%s %-9s %s", d.paint(c, sign), subject, indented)
}

// checkAgents sums up the audit log.
func (d *doctor) checkAgents() {
	// A run falls back now and then in any set-up. More than one in ten points to a lasting cause.
	const maxFallbackRate = 0.1
	summary := audit.Read()
	if summary.Runs == 0 {
		d.report(dim, "agents", "have run no command")
		return
	}
	result := green
	if summary.FallbackRate() > maxFallbackRate {
		result = yellow
	}
	figures := fmt.Sprintf("%d runs: %.0f%% fell back, %.0f%% timed out, %s on average",
		summary.Runs, 100*summary.FallbackRate(), 100*summary.TimeoutRate(), duration(summary.MeanRunTime()))
	d.report(result, "agents", "%s", strings.TrimSpace(figures+"\n"+summary.Advice()))
}

func (d *doctor) checkSettings() {
	dir, _ := os.Getwd() // Without a directory, there is no project file to check.
	valid := true
	settings := config.NewUserStore(func(problem config.Problem) {
		valid = false
		if problem.Warning {
			d.report(yellow, "settings", "%s", problem)
		} else {
			d.report(red, "settings", "%s", problem)
		}
	}).For(dir)
	if err := timeouts.Check(); err != nil {
		d.report(yellow, "settings", "%v", err)
	}
	if valid {
		file := xdg.ConfigFile()
		if _, err := os.Stat(file); err == nil {
			d.report(green, "settings", "%s", file)
		} else {
			d.report(green, "settings", "the defaults; to change them, create %s", file)
		}
	}
	for _, hidden := range xdg.HiddenConfigFiles() {
		if _, err := os.Stat(hidden); err == nil {
			d.report(yellow, "settings", "only the restrictions in %s hold here, "+
				"since XDG_CONFIG_HOME leads elsewhere;\n"+
				"set it, or if you no longer use that file, remove it or %s", hidden, xdg.NotesDir())
		}
	}
	switch options, _, err := assist.Model(settings.AI); {
	case err == nil:
		d.report(green, "AI", "%s is set up (not called)", strings.TrimSpace(options.Provider+" "+options.Model))
	case settings.AI.Provider == "":
		d.report(dim, "AI", "%v", err)
	default:
		d.report(red, "AI", "%v", err)
	}
}

func (d *doctor) checkShells(ctx context.Context) {
	own := shellint.DefaultProgram()
	if shellint.ForProgram(own).Integration == nil {
		d.report(yellow, shellint.Name(own),
			"your shell has no integration, so its terminals give text but no commands; use one of those below")
	}
	for _, name := range shellint.Shells() {
		program := name
		if shellint.Name(own) == name {
			program = own
		}
		switch path, err := exec.LookPath(program); {
		case err == nil:
			d.checkShell(ctx, path, name)
		case program == own:
			d.report(red, name, "%s cannot be run; correct $SHELL", own)
		default:
			d.report(dim, name, "not installed")
		}
	}
}

func (d *doctor) checkShell(ctx context.Context, program, name string) {
	took, err := d.runProbe(ctx, program, name)
	if err != nil {
		d.report(red, name, "%s: %v", program, err)
		return
	}
	d.report(green, name, "%s: command line, output, exit code and directory are exact (first prompt in %s)",
		program, duration(took))
}

// The probe is the line that each shell runs. It reads the same in all of them, and its leading space
// keeps it out of the history.
const (
	probeLine     = ` /bin/sh -c 'echo termlsp; exit 3'`
	probeOutput   = "termlsp"
	probeExitCode = 3
)

const (
	startUpAdvice = "Check whether a start-up file waits for input, exits or starts another program, such as tmux.\n" +
		"To skip such a line under termlsp, test for TERM_PROGRAM=termlsp."
	hookAdvice = "A prompt theme or plugin may be replacing the hooks. " +
		"Try again without it, and please report which it is."
)

// runProbe starts a shell and runs the probe in it. It returns how long the first prompt took.
func (d *doctor) runProbe(ctx context.Context, program, name string) (time.Duration, error) {
	scratch, err := os.MkdirTemp("", "termlsp-doctor")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	ctx, cancel := context.WithTimeout(ctx, d.timeout)
	defer cancel()
	start := time.Now()
	a := app.New(app.Options{Settings: config.NewStore("", nil)})
	defer a.Close()
	spawn := terminal.Spawn{HistoryFile: filepath.Join(scratch, "history")}
	t, err := a.Core.Create(terminal.Options{Shell: program, Cols: 100, Rows: 30}, spawn)
	if err != nil {
		return 0, err
	}
	t.Local.Start()
	await := func(what, advice string, done func() bool) error {
		switch err := t.WaitUntil(ctx, done); {
		case err == nil:
			return nil
		case errors.Is(err, terminal.ErrEnded):
			what = "it ended before " + what
		default:
			what = fmt.Sprintf("%v passed without %s", d.timeout, what)
		}
		return errors.New(what + ".\n" + advice + lastLines(t))
	}
	atPrompt := func() bool { return t.Info().State == record.Prompt }
	if err := await("its first prompt", startUpAdvice, atPrompt); err != nil {
		return 0, err
	}
	took := time.Since(start)
	cwd := t.Info().Cwd

	if err := t.Write([]byte(probeLine + "\r")).Err(ctx); err != nil {
		return 0, err
	}
	hasEnded := func() bool { return len(t.Commands()) > 0 && atPrompt() }
	if err := await("the end of a command", hookAdvice, hasEnded); err != nil {
		return 0, err
	}
	return took, checkProbe(t.Commands()[0], name, cwd)
}

// checkProbe says what is wrong with the record of the probe, which ran in the named shell in cwd.
func checkProbe(got record.Command, shell, cwd string) error {
	isProbe := strings.TrimSpace(got.Line) == strings.TrimSpace(probeLine)
	switch {
	case !isProbe || !got.Trusted || got.Shell != shell || got.Cwd != cwd:
		return fmt.Errorf("the command was recorded as %q in %s.\n%s", got.Line, got.Cwd, hookAdvice)
	case got.ExitCode == nil || *got.ExitCode != probeExitCode:
		return fmt.Errorf("the exit code is wrong.\n%s", hookAdvice)
	case got.Output != probeOutput:
		const advice = "Have it print from the prompt instead"
		return fmt.Errorf("a hook's text gets into commands' output: %q.\n%s", got.Output, advice)
	}
	return nil
}

// lastLines quotes the end of a terminal's text, for a message that says why a shell is stuck.
func lastLines(t *core.Terminal) string {
	const limit = 300 // This is enough for an error, or for a question that a start-up file asks.
	text := strings.TrimSpace(t.Local.ScreenText(limit).Text)
	if text == "" {
		return ""
	}
	return "\nIt last printed:\n  " + strings.ReplaceAll(text, "\n", "\n  ")
}
