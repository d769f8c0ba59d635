package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/agent/audit"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/sys/xdg"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

func doctorCommand() *cobra.Command {
	var patience time.Duration
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Start each installed shell, and say what works and what to do",
		Long: "Start each installed shell with your own start-up files, run one command in it, and check the record.\n" +
			"The command stays out of your history, and no model is called. The exit code is 1 if anything is broken.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			ctx, stop := untilSignalled()
			defer stop()
			d := doctor{printer: newPrinter(os.Stdout), patience: patience}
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
	cmd.Flags().DurationVar(&patience, "timeout", 20*time.Second, "how long each shell may take")
	return cmd
}

type doctor struct {
	printer
	patience time.Duration
	broken   bool
}

func (d *doctor) say(c colour, subject, format string, args ...any) {
	sign := map[colour]string{green: "✓", red: "✗", yellow: "!", dim: "-"}[c]
	d.broken = d.broken || c == red
	d.line("%s %-9s %s", d.paint(c, sign), subject, strings.ReplaceAll(fmt.Sprintf(format, args...), "\n", "\n            "))
}

// checkAgents sums up the audit log.
func (d *doctor) checkAgents() {
	const troubling = 0.1
	summary, c := audit.Read(), green
	if summary.Runs == 0 {
		d.say(dim, "agents", "have run no command")
		return
	} else if summary.FallbackRate() > troubling {
		c = yellow
	}
	figures := fmt.Sprintf("%d runs: %.0f%% fell back, %.0f%% timed out, %s on average",
		summary.Runs, 100*summary.FallbackRate(), 100*summary.TimeoutRate(), duration(summary.MeanRunTime()))
	d.say(c, "agents", "%s", strings.TrimSpace(figures+"\n"+summary.Advice()))
}

func (d *doctor) checkSettings() {
	file, sound := xdg.ConfigFile(), true
	dir, _ := os.Getwd() // without one there is no project file to check
	settings := config.NewUserStore(func(problem config.Problem) {
		if sound = false; problem.Warning {
			d.say(yellow, "settings", "%s", problem)
		} else {
			d.say(red, "settings", "%s", problem)
		}
	}).For(dir)
	if err := timeouts.Check(); err != nil {
		d.say(yellow, "settings", "%v", err)
	}
	if _, err := os.Stat(file); sound && err == nil {
		d.say(green, "settings", "%s", file)
	} else if sound {
		d.say(green, "settings", "the defaults; to change them, create %s", file)
	}
	for _, hidden := range xdg.HiddenConfigFiles() {
		if _, err := os.Stat(hidden); err == nil {
			d.say(yellow, "settings", "only the restrictions in %s hold here, since XDG_CONFIG_HOME leads elsewhere;\n"+
				"set it, or if you no longer use that file, remove it or %s", hidden, xdg.NotesDir())
		}
	}
	switch options, _, err := core.Model(settings.AI); {
	case err == nil:
		d.say(green, "AI", "%s is set up (not called)", strings.TrimSpace(options.Provider+" "+options.Model))
	case settings.AI.Provider == "":
		d.say(dim, "AI", "%v", err)
	default:
		d.say(red, "AI", "%v", err)
	}
}

func (d *doctor) checkShells(ctx context.Context) {
	own := terminal.DefaultShell()
	if name := shellint.Name(own); !slices.Contains(shellint.Shells(), name) {
		d.say(yellow, name, "your shell has no integration, so its terminals give text but no commands; use one of those below")
	}
	for _, name := range shellint.Shells() {
		program := name
		if shellint.Name(own) == name {
			program = own
		}
		if found, err := exec.LookPath(program); err != nil && program == own {
			d.say(red, name, "%s cannot be run; correct $SHELL", own)
		} else if err != nil {
			d.say(dim, name, "not installed")
		} else if took, err := d.try(ctx, found, name); err != nil {
			d.say(red, name, "%s: %v", found, err)
		} else {
			d.say(green, name, "%s: command line, output, exit code and directory are exact (first prompt in %s)", found, duration(took))
		}
	}
}

// try runs one command in a shell, and returns how long the first prompt took.
func (d *doctor) try(ctx context.Context, program, name string) (time.Duration, error) {
	scratch, err := os.MkdirTemp("", "termlsp-doctor")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(scratch)
	ctx, cancel := context.WithTimeout(ctx, d.patience)
	defer cancel()
	events, start := newFollower(), time.Now()
	engine := core.New(config.NewStore("", nil), events)
	defer engine.Close()
	t, err := engine.Create(terminal.Options{Shell: program, Cols: 100, Rows: 30}, terminal.Spawn{HistoryFile: filepath.Join(scratch, "history")})
	if err != nil {
		return 0, err
	}
	t.Start()
	await := func(what, advice string, done func() bool) error {
		for !done() {
			select {
			case <-events.changed:
				continue
			case <-events.closed:
				what = "it ended before " + what
			case <-ctx.Done():
				what = fmt.Sprintf("%v passed without %s", d.patience, what)
			}
			return errors.New(what + ".\n" + advice + lastLines(t))
		}
		return nil
	}
	atPrompt := func() bool { return t.Info().State == record.Prompt }
	if err := await("its first prompt", "Check whether a start-up file waits for input, exits or starts another program, such as tmux.\n"+
		`To skip such a line under termlsp, test for TERM_PROGRAM=termlsp.`, atPrompt); err != nil {
		return 0, err
	}
	took, cwd := time.Since(start), t.Info().Cwd
	const line = ` /bin/sh -c 'echo termlsp; exit 3'`
	if err := t.Write([]byte(line + "\r")); err != nil {
		return 0, err
	}
	const advice = "A prompt theme or plugin may be replacing the hooks. Try again without it, and please report which it is."
	if err := await("the end of a command", advice, func() bool { return len(t.Commands()) > 0 && atPrompt() }); err != nil {
		return 0, err
	}
	switch got := t.Commands()[0]; {
	case strings.TrimSpace(got.Line) != strings.TrimSpace(line) || !got.Trusted || got.Shell != name || got.Cwd != cwd:
		return 0, fmt.Errorf("the command was recorded as %q in %s.\n%s", got.Line, got.Cwd, advice)
	case got.ExitCode == nil || *got.ExitCode != 3:
		return 0, fmt.Errorf("the exit code is wrong.\n%s", advice)
	case got.Output != "termlsp":
		return 0, fmt.Errorf("a hook's text gets into commands' output: %q.\nHave it print from the prompt instead", got.Output)
	}
	return took, nil
}

func lastLines(t *core.Terminal) string {
	text, _ := t.Text(300)
	if text = strings.TrimSpace(text); text == "" {
		return ""
	}
	return "\nIt last printed:\n  " + strings.ReplaceAll(text, "\n", "\n  ")
}
