package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/agent/audit"
	"github.com/termlsp/termlsp/internal/assist"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/sys/xdg"
)

func doctorCommand() *cobra.Command {
	var timeout time.Duration
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Say what works, what is set up, and why an error would not show",
		Long: "Start each installed shell with your own start-up files, " +
			"run a few harmless commands in it, and check their records. Check your settings and the history too.\n" +
			"Then say what is set up, and which editors are linked to this directory.\n" +
			"The commands stay out of your history, and no model is called. The exit code is 1 if anything is broken.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := untilSignalled()
			defer stop()
			d := doctor{printer: newPrinter(os.Stdout), timeout: timeout, width: len("terminals")}
			d.line("termlsp %s\n", cmd.Root().Version)
			d.checkSettings()
			d.checkHistory(ctx)
			d.checkShells(ctx)
			d.checkAgents()
			d.checkSetUp(ctx)
			d.checkHere(ctx)
			d.line("\nLog: %s", xdg.LogFile())
			if d.broken {
				return exitStatus(1)
			}
			return nil
		},
	}
	cmd.Flags().DurationVar(&timeout, "timeout", 20*time.Second, "how long each shell, and the history, may take")
	return cmd
}

// doctor runs the checks, and prints a line for each.
type doctor struct {
	printer
	timeout time.Duration // for each shell, and for the history
	width   int           // of the column that says what a line is about
	broken  bool          // A check has failed.
}

// report prints the result of a check. Green is a pass, yellow a warning, red a failure, dim a mere note, and cyan
// something that is yet to be done.
func (d *doctor) report(c colour, subject, format string, args ...any) {
	if c == red {
		d.broken = true
	}
	sign := map[colour]string{green: "✓", red: "✗", yellow: "!", dim: "-", cyan: "→"}[c]
	subject = fmt.Sprintf("%-*s", d.width, subject)
	indented := strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "\n   "+strings.Repeat(" ", len(subject)))
	d.line("%s %s %s", d.paint(c, sign), subject, indented)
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
	switch model, err := assist.UsersModel(settings.AI); {
	case err == nil:
		d.report(green, "AI", "%s is set up (not called)", strings.TrimSpace(model.Provider+" "+model.Model))
	case settings.AI.Provider == "":
		d.report(dim, "AI", "none of your own, which only explanations need; VS Code can lend its model\n%v", err)
	default:
		d.report(red, "AI", "%v", err)
	}
}
