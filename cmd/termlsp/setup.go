package main

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/termlsp/termlsp/internal/agentsetup"
	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/setup"
	"github.com/termlsp/termlsp/internal/wrapper"
	"github.com/termlsp/termlsp/internal/wrapper/render"
	"github.com/termlsp/termlsp/shellint"
)

func setupCommand() *cobra.Command {
	var s installer
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Add termlsp to your shells, editors and coding agents",
		Long: "Find your shells, editors and coding agents, show what would change in each, and do it after a yes.\n" +
			"Each file keeps a backup. Then check that an error in a new shell reaches an editor.",
		Example: "  termlsp setup\n  termlsp setup --only zsh,nvim\n  termlsp setup --undo",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			s.printer = newPrinter(os.Stdout)
			if err := s.run(); err != nil || !s.broken {
				return err
			}
			return exitStatus(1)
		},
	}
	cmd.Flags().BoolVar(&s.request.Undo, "undo", false, "take out what was added")
	cmd.Flags().BoolVarP(&s.agrees, "yes", "y", false, "do not ask")
	cmd.Flags().StringSliceVar(&s.request.Only, "only", nil, "only these, of "+strings.Join(setup.Names(), ", "))
	cmd.Flags().DurationVar(&s.timeout, "timeout", 20*time.Second, "how long each shell may take in the check")
	cmd.AddCommand(helixSetupCommand())
	for _, agent := range agentsetup.Agents() {
		cmd.AddCommand(agentSetupCommand(agent))
	}
	return cmd
}

// installer takes the user through a plan. It reports as the doctor does.
type installer struct {
	doctor
	request setup.Request
	agrees  bool
}

func (s *installer) run() error {
	parts, err := setup.Plan(context.Background(), s.request)
	if err != nil {
		return err
	}
	for _, part := range parts {
		s.width = max(s.width, len(part.Name))
	}
	s.showChanges(parts)
	s.showPlan(parts)
	if slices.ContainsFunc(parts, hasSteps) {
		if parts = s.choose(parts); len(parts) == 0 {
			s.line("Nothing was changed.")
			return nil
		}
	} else {
		s.line("There is nothing to change.")
	}

	// Until here Ctrl-C simply ends the program. From here on there are files and shells to clean up after.
	ctx, stop := untilSignalled()
	defer stop()
	s.line("")
	for i := range parts {
		s.take(ctx, &parts[i])
	}
	if !s.request.Undo {
		s.check(ctx, parts)
	}
	if ctx.Err() != nil {
		return exitStatus(interrupted)
	}
	s.showNextSteps(parts)
	return nil
}

func hasSteps(part setup.Part) bool { return len(part.Steps) > 0 }

func (s *installer) showChanges(parts []setup.Part) {
	mask := app.New(app.Options{Settings: config.NewStore("", nil)}).Guard.Masker()
	for _, part := range parts {
		for _, step := range part.Steps {
			if step.Diff == "" {
				continue
			}
			s.line("%s", s.paint(bold, part.Name+": "+step.Title))
			for line := range strings.Lines(mask(step.Diff)) {
				text := render.Printable(strings.ReplaceAll(strings.TrimSuffix(line, "\n"), "\t", "  "))
				s.line("  %s", s.paint(map[byte]colour{'+': green, '-': red}[line[0]], text))
			}
			s.line("")
		}
	}
}

// showPlan comes after the changes, so that it is on the screen with the question.
func (s *installer) showPlan(parts []setup.Part) {
	for _, part := range parts {
		var titles []string
		for _, step := range part.Steps {
			titles = append(titles, step.Title)
		}
		if len(titles) > 0 {
			s.report(cyan, part.Name, "%s", strings.Join(titles, "\n"))
		} else if part.IsDone() && !s.request.Undo {
			s.report(green, part.Name, "has termlsp already")
		}
		if part.Lacks != nil {
			s.report(yellow, part.Name, "%v", part.Lacks)
			s.broken = s.broken || len(s.request.Only) > 0 // A script has asked for just this.
		}
		for _, note := range part.Notes {
			s.report(dim, part.Name, "%s", note)
		}
	}
}

// choose returns the parts that the user agrees to, with those that are done.
func (s *installer) choose(parts []setup.Part) []setup.Part {
	if s.agrees {
		return parts
	}
	fmt.Fprintf(s, "\nGo ahead? %s ", s.paint(dim, "[y/N, or the names of only some]"))
	answer, err := bufio.NewReader(os.Stdin).ReadString('\n')
	if err != nil || !isTerminal(os.Stdin) {
		s.line("")
	}
	if isYes(answer) {
		return parts
	}
	names := strings.Fields(strings.ReplaceAll(answer, ",", " "))
	isOffered := func(name string) bool {
		return slices.ContainsFunc(parts, func(part setup.Part) bool { return part.Name == name })
	}
	if len(names) == 0 || slices.ContainsFunc(names, func(name string) bool { return !isOffered(name) }) {
		return nil // "not bash" must not be taken for "bash".
	}
	isDeclined := func(part setup.Part) bool { return hasSteps(part) && !slices.Contains(names, part.Name) }
	return slices.DeleteFunc(parts, isDeclined)
}

// take does a part's steps, up to the first that fails.
func (s *installer) take(ctx context.Context, part *setup.Part) {
	for _, step := range part.Steps {
		if ctx.Err() != nil {
			return
		}
		s.showWait(part.Name, step.Title)
		backup, err := step.Do(ctx)
		s.endWait()
		switch {
		case err != nil:
			s.report(red, part.Name, "%s: %v", step.Title, err)
			part.Lacks = err
			return
		case backup != "":
			s.report(green, part.Name, "%s; the old file is %s", step.Title, setup.Short(backup))
		default:
			s.report(green, part.Name, "%s", step.Title)
		}
	}
}

// showWait says what is being done, in a line that endWait takes back.
func (s *installer) showWait(name, title string) {
	if s.terminal {
		fmt.Fprint(s, s.paint(dim, fmt.Sprintf("… %-*s %.50s", s.width, name, title)))
	}
}

func (s *installer) endWait() {
	if s.terminal {
		fmt.Fprint(s, "\r\x1b[K")
	}
}

// check tries each shell, and asks each editor.
func (s *installer) check(ctx context.Context, parts []setup.Part) {
	for _, part := range parts {
		verify, passed := part.Verify, "checked: it finds termlsp"
		if slices.Contains(shellint.Shells(), part.Name) {
			passed = "checked: an error in a new shell reaches an editor"
			verify = func(ctx context.Context) error {
				ctx, cancel := context.WithTimeout(ctx, s.timeout)
				defer cancel()
				return setup.TryShell(ctx, setup.ShellProgram(part.Name))
			}
		}
		if verify == nil || part.Lacks != nil || ctx.Err() != nil {
			continue
		}
		s.showWait(part.Name, "check")
		err := verify(ctx)
		s.endWait()
		if err == nil {
			s.report(green, part.Name, "%s", passed)
		} else if ctx.Err() == nil {
			s.report(red, part.Name, "%v\nRun `%s doctor` to learn more.", err, wrapper.ProgramName())
		}
	}
}

func (s *installer) showNextSteps(parts []setup.Part) {
	var next []string
	for _, part := range parts {
		if hasSteps(part) && part.Lacks == nil && part.NextStep != "" && !slices.Contains(next, part.NextStep) {
			next = append(next, part.NextStep)
		}
	}
	if program := wrapper.ProgramName(); program != "termlsp" && len(next) > 0 && !s.request.Undo {
		next = append(next, "To run termlsp by its name, put "+setup.Short(filepath.Dir(program))+" on your PATH.")
	}
	if len(next) > 0 {
		s.line("\n%s", strings.Join(next, "\n"))
	}
}
