package core

import (
	"os"
	"slices"

	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// Assess judges a line under the rules of its directory and of the workspace, so that leaving
// the workspace leaves no rule behind.
func (c *Core) Assess(request policy.Request) record.Assessment {
	return policy.Assess(c.withRules(request))
}

func (c *Core) withRules(request policy.Request) policy.Request {
	here, root := c.settings.For(request.Cwd).Policy, c.settings.For(c.Root()).Policy
	levels := []string{"low", "medium", "high"}
	request.Home, _ = os.UserHomeDir() // without one, no path is taken for it
	request.Rules = policy.Rules{
		Confirm: levels[max(0, min(slices.Index(levels, here.Confirm), slices.Index(levels, root.Confirm)))],
		Allow:   here.Allow, Ask: slices.Concat(here.Ask, root.Ask), Deny: slices.Concat(here.Deny, root.Deny),
	}
	if request.Shell == "" || request.Shell == "." { // an editor's own terminal, whose shell is not known
		request.Shell = "bash"
	}
	return request
}

// ShellName is the name by which the policy knows a shell's program.
func ShellName(program string) string { return shellint.Name(program) }
