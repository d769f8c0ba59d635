package analysis

import (
	"cmp"
	"os"
	"slices"

	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/shellint"
)

// confirmLevels are the values of policy.confirm, the strictest first.
var confirmLevels = []string{"low", "medium", "high"}

// Assess judges a line under the rules of its directory and of the workspace, so that leaving the workspace
// leaves no rule behind. The request may name its shell by a path.
func (a *Analyzer) Assess(request policy.Request) record.Assessment {
	return policy.Assess(a.withRules(request))
}

// Judge is like [Analyzer.Assess], for a caller that goes on to ask about the line or to run it.
func (a *Analyzer) Judge(request policy.Request) policy.Verdict {
	return policy.Judge(a.withRules(request))
}

func (a *Analyzer) withRules(request policy.Request) policy.Request {
	here := a.settings.For(request.Cwd).Policy
	root := a.settings.For(a.workspace.Root()).Policy
	stricter := min(slices.Index(confirmLevels, here.Confirm), slices.Index(confirmLevels, root.Confirm))
	request.Rules = policy.Rules{
		Confirm: confirmLevels[max(0, stricter)],
		Allow:   here.Allow,
		Ask:     slices.Concat(here.Ask, root.Ask),
		Deny:    slices.Concat(here.Deny, root.Deny),
	}
	request.Home, _ = os.UserHomeDir()                           // Without one, no path is taken for it.
	request.Shell = shellint.Name(cmp.Or(request.Shell, "bash")) // An editor may not have named its terminal's shell.
	return request
}

// Allows reports whether a line may run when a person has only picked it from a list.
func (a *Analyzer) Allows(line, shell, dir string) bool {
	verdict := a.Assess(policy.Request{Line: line, Shell: shell, Cwd: dir})
	return verdict.Risk < record.HighRisk && !verdict.RequiresConfirmation
}
