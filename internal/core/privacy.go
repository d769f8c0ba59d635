package core

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/quickfix"
)

// Check says why an audience may not see a command, or returns nil.
func (c *Core) Check(command record.Command, audience privacy.Audience) error {
	return c.guard.Check(c.judged(command), audience)
}

// Release returns a command as an audience may have it, or why it may not.
func (c *Core) Release(command record.Command, audience privacy.Audience) (record.Command, error) {
	return c.guard.Release(c.judged(command), audience)
}

// variablesListener returns what hears of one shell's variables.
func (c *Core) variablesListener() func(variables []string) {
	fromStartUp := true // Later reports may be the work of a project or an agent.
	return func(variables []string) {
		c.guard.Secrets.AddVariables(variables)
		for _, variable := range variables {
			if dir, found := strings.CutPrefix(variable, "XDG_CONFIG_HOME="); found && fromStartUp {
				c.settings.Reveal(dir)
			}
		}
		fromStartUp = false
	}
}

// isUnknown reports whether a command's shell has no use for its line.
func isUnknown(command record.Command, names record.Names) bool {
	// Only our scripts tell the PATH, and PowerShell finds cmdlets that it does not list.
	exact := names.Path != "" && command.Host == "" && command.Shell != "pwsh"
	names = withPath(names)
	runnable := func(name string) bool { return quickfix.Runnable(name, command, names) }
	return privacy.IsUnknown(command, runnable, exact)
}

// judged waits for the fixes of a line that the shell did not know. One that has a fix was a slip of
// the finger, and is no secret.
func (c *Core) judged(command record.Command) record.Command {
	if !command.Unknown {
		return command
	}
	c.mu.Lock()
	r := c.lastFailure
	c.mu.Unlock()
	if t := c.owner(command.ID); t != nil {
		r = t.result(command.ID)
	}
	if r == nil || r.command.ID != command.ID {
		return command
	}
	return r.judged()
}

func (r *result) judged() record.Command {
	<-r.fixed
	command := r.command
	command.Unknown = command.Unknown && !r.isSlip
	return command
}

// rejudged applies the rule for unknown lines to a stored command, since a history may hold those
// that were stored before there was one.
func (c *Core) rejudged(stored record.Command) record.Command {
	if stored.Failed() && isUnknown(stored, record.Names{}) {
		stored.Unknown = len(c.engine.Fixes(stored, c.setting(record.Names{}))) == 0
	}
	return stored
}

// FollowsSecretPrompt reports whether a line comes straight after a command that ended while it asked
// for a password, or after tries of the same line that did. One that has not run yet has no ID.
func (t *Terminal) FollowsSecretPrompt(line record.Command) bool {
	commands := t.Commands()
	if at := slices.IndexFunc(commands, func(c record.Command) bool { return c.ID == line.ID }); at >= 0 {
		commands = commands[:at]
	}
	for _, earlier := range slices.Backward(commands) {
		if !earlier.Unknown || earlier.Line != line.Line {
			return earlier.AskedSecret
		}
	}
	return false
}

// judge decides whether a line that the shell did not know was a slip of the finger. One that is more
// likely a password is masked from now on, since `!!` and the shell's own history can bring it back.
func (t *Terminal) judge(command record.Command, hasFix bool) (isSlip bool) {
	if !command.Unknown {
		return false
	}
	if hasFix && !t.FollowsSecretPrompt(command) {
		return true
	}
	if privacy.LooksLikePassword(command.Line) {
		t.core.guard.Secrets.AddSeen(command.Line)
	}
	return false
}
