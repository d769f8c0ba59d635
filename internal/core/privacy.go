package core

import (
	"slices"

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

// FollowsSecretPrompt reports whether a command, or with "" the next line, comes straight after one
// that ended while it asked for a password.
func (t *Terminal) FollowsSecretPrompt(commandID string) bool {
	commands := t.Commands()
	if at := slices.IndexFunc(commands, func(c record.Command) bool { return c.ID == commandID }); at >= 0 {
		commands = commands[:at]
	}
	return len(commands) > 0 && commands[len(commands)-1].AskedSecret
}
