package core

import (
	"fmt"
	"os"
	"slices"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/ports"
	"github.com/termlsp/termlsp/quickfix"
	"github.com/termlsp/termlsp/quickfix/rule"
)

// overtaken is the backlog from which a command is too long ago for its fixes to be of use.
const overtaken = 64

// offlineFixes are those of the user's rules, and then the engine's.
func (t *Terminal) offlineFixes(command record.Command, names record.Names, settings config.Fixes) (fixes []record.Fix) {
	if !settings.Enabled || t.queue.backlog() > overtaken {
		return nil
	}
	for _, r := range settings.Rules {
		own := rule.Rule{Command: r.Command, URL: r.URL, Description: r.Description, Matcher: rule.Matcher{
			CommandLine: t.core.pattern(r.CommandLineMatcher), Exit: r.Exit,
			Output: t.core.pattern(r.LineMatcher), FromTop: r.Anchor == "top", Offset: r.Offset, Length: r.Length,
		}}
		if fix, found := own.Fix(command, config.ExpandTemplate); found {
			fixes = append(fixes, fix)
		}
	}
	setting := t.core.setting(names)
	if command.Failed() {
		setting.Worked = t.core.worked()
		t.consultHistory(command, &setting)
	}
	return append(fixes, t.core.engine.Fixes(command, setting)...)
}

func (c *Core) setting(names record.Names) quickfix.Setting {
	setting := quickfix.Setting{Names: withPath(names), Privileged: os.Geteuid() == 0, PortHolder: c.portHolder}
	setting.Home, _ = os.UserHomeDir() // Without one, no path is taken for it.
	return setting
}

// withPath takes our own PATH for that of a shell which has not told its, as under an editor's integration.
func withPath(names record.Names) record.Names {
	if names.Path == "" {
		names.Path = os.Getenv("PATH")
	}
	return names
}

// worked lists the lines that have succeeded in any terminal.
func (c *Core) worked() (lines []string) {
	for _, t := range c.Terminals() {
		for _, command := range t.Commands() {
			if command.ExitCode != nil && !command.Failed() && !command.Private() && !quickfix.MayHideFailure(command) && command.Host == "" {
				lines = append(lines, command.Line)
			}
		}
	}
	return lines
}

func (c *Core) portHolder(port int) (pid int, description string) {
	holder, found := ports.Holder(port)
	if !found {
		return 0, ""
	}
	description = fmt.Sprintf("%s (process %d)", holder.Name, holder.PID)
	for _, t := range c.Terminals() {
		if info := t.Info(); info.PID != 0 && (info.PID == holder.PID || slices.Contains(holder.Ancestors, info.PID)) {
			description += fmt.Sprintf(" in the terminal %q", info.Name)
		}
	}
	return holder.PID, description
}
