package narrow

import (
	"slices"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/problems/verdict"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

// Ships reports whether a line does more than check, in a way that must not be repeated in passing: it commits, pushes,
// publishes or deploys, itself or in a script that it runs.
func Ships(command record.Command) bool {
	return slices.ContainsFunc(cmdline.Steps(command), func(step cmdline.Step) bool {
		script := verdict.ScriptOf(step)
		inner := cmdline.Steps(record.Command{Line: script.Text, Shell: "bash", Cwd: script.Dir})
		return ships(step) || slices.ContainsFunc(inner, ships)
	})
}

const (
	remoteTools = "gh glab ssh scp rsync kubectl helm terraform tofu pulumi aws gcloud az fly vercel twine"
	gitReaders  = "status diff ls-files log show rev-parse describe grep"
)

var shippingWord = lazy.Regexp(`^(?:\./)?(?:\w+[/:_-])*(?:deploy|publish|release|push|commit|upload|migrate)` +
	`(?:$|[.:_A-Z-])`)

func ships(step cmdline.Step) bool {
	operands := cmdline.SplitArgs(step.Args[1:], cmdline.GlobalOptions(step.Program())).Operands
	uses := verdict.UsesOf(step.Args)
	switch {
	case step.Program() == "git":
		return len(operands) > 0 && !cmdline.OneOf(operands[0], gitReaders)
	case verdict.IsNoise(step), len(uses) > 0 && uses[0].Checker != "junit": // Maven and Gradle also deploy.
		return false
	case step.Program() == "pre-commit":
		return false
	}
	return cmdline.OneOf(step.Program(), remoteTools) || slices.Contains(step.Args, "--push") ||
		slices.ContainsFunc(append(operands, step.Args[0]), shippingWord().MatchString)
}
