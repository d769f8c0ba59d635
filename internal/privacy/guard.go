// Package privacy decides what may leave a termlsp process. It holds the secrets that the process
// knows, and the one rule for who may see a command. Whatever goes to a model, to an agent or to the
// disk passes through a [Guard].
//
// Start at [Guard.Release], which applies the rule in rule.go and then masks the [Secrets]. The package
// redact recognises secrets in a text.
package privacy

import (
	"strings"
	"sync"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/privacy/redact"
	"github.com/termlsp/termlsp/internal/record"
)

// mask stands in for a secret. It is the same text that the redactor uses.
const mask = "[REDACTED]"

// Guard applies the rule and masks secrets. It is safe for concurrent use.
type Guard struct {
	Secrets *Secrets

	settings *config.Store
	root     func() string
	workDirs workDirs
	verdicts verdicts

	// startUpPatterns reads the shells' start-up files once, when a command first needs them.
	startUpPatterns func() string
}

// New returns a guard over a set of secrets, which outside tests is Process(). root gives the
// workspace, whose settings hold for what has no directory on this machine.
func New(secrets *Secrets, settings *config.Store, root func() string) *Guard {
	return &Guard{Secrets: secrets, settings: settings, root: root, startUpPatterns: sync.OnceValue(startUpPatterns)}
}

// Visit notes a directory in which a shell or an editor works, so that its project's .env files are
// read before anything next leaves the process. It does no I/O.
func (g *Guard) Visit(dir string) { g.workDirs.visit(dir, nil) }

// Observe learns what a command, at its start or its end, tells of secrets: the values on its line,
// and the files that it loads variables from. It does no I/O.
func (g *Guard) Observe(command record.Command) {
	if command.EndedAt.IsZero() {
		g.Secrets.AddSeen(redact.Found(command.Line)...)
	}
	if command.Host != "" || command.IsPage() {
		return
	}
	g.workDirs.visit(command.Cwd, loadedFiles(command.Line))
	g.workDirs.visit(command.EndCwd, nil)
	if isScriptless(command) {
		g.workDirs.visit(command.Cwd, startUpSources())
	}
}

// Refresh learns the secrets in the settings, and in the files that Visit and Observe have noted.
func (g *Guard) Refresh() {
	g.workDirs.read(g.Secrets)
	g.Secrets.Add(Known{Held: []string{g.settings.For("").AI.APIKey}})
}

func (g *Guard) redactor() *redact.Redactor {
	g.Refresh()
	return g.Secrets.Redactor().Sparing(g.workDirs.pathExists())
}

// Mask returns a text without its secrets. Mask first and shorten afterwards, since half a secret
// is not recognised.
func (g *Guard) Mask(text string) string { return g.redactor().String(text) }

// Masker returns a function like Mask, for many texts. It knows the secrets that are known now.
func (g *Guard) Masker() func(string) string { return g.redactor().String }

// Masked returns a command without its secrets. Its line and its output are read as one text. Its
// directories stay, since they are names on the user's own disk, and commands are found by them.
func (g *Guard) Masked(command record.Command) record.Command {
	command.Output = withoutTypedAhead(command.Output, command)
	command.TypedAhead = ""
	g.redactor().Together(&command.Line, &command.Output)
	return command
}

// withoutTypedAhead masks the unknown lines that were echoed into a command's output, since each may be a password.
func withoutTypedAhead(output string, command record.Command) string {
	for typed := range strings.Lines(command.TypedAhead) {
		output = strings.TrimSuffix(strings.ReplaceAll(output+"\n", typed, mask+"\n"), "\n")
	}
	return output
}

// withholdsOutput reports whether an audience that may have a command gets it without its output.
func withholdsOutput(command record.Command, audience Audience) bool {
	// The output may show a secret that $(...) has fetched, which is not known here and so cannot be masked.
	return quotesOtherCommands(command, audience) || audience == History && redact.SubstitutesSecret(command.Line)
}

// Release returns a command as an audience may have it, or why it may not.
func (g *Guard) Release(command record.Command, audience Audience) (record.Command, error) {
	command = g.Judged(command)
	if err := g.Check(command, audience); err != nil {
		return record.Command{}, err
	}
	if withholdsOutput(command, audience) {
		command.Output = ""
	}
	if audience != History {
		masker := g.Masker()
		command.Cwd = masker(command.Cwd)
		command.EndCwd = masker(command.EndCwd)
	}
	if audience == Explainer && command.Unknown && LooksLikePassword(command.Line) {
		// The line itself is among the values that were seen, and the user wants it explained.
		known, _ := g.Secrets.Since(0)
		redact.New(known.Held...).Together(&command.Line, &command.Output)
		return command, nil
	}
	return g.Masked(command), nil
}
