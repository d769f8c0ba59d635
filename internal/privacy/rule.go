package privacy

import "github.com/termlsp/termlsp/internal/record"

// Audience is who wants a command.
type Audience int

// These are the audiences that the rule tells apart.
const (
	// Model is any prompt or context, which holds commands that nobody has picked.
	Model Audience = iota
	// Explainer is the model, when the user has asked it to explain this very command.
	Explainer
	// Agent is a client of `termlsp mcp`.
	Agent
	// History is whatever keeps commands on the disk for later.
	History
	// Audit is the log of what agents have asked for.
	Audit
	// Page is a file that shows the user an output which they have asked for.
	Page
)

// Check says why an audience may not see a command, or returns nil. The answer rests on the record,
// its verdict and the settings, so it is the same for every kind of terminal, open or closed.
func (g *Guard) Check(command record.Command, audience Audience) error {
	return refusal(g.refusalReason(g.Judged(command), audience))
}

// CheckDir says why an audience may not see what a directory holds, or returns nil.
func (g *Guard) CheckDir(dir string, audience Audience) error {
	return refusal(g.exclusion(record.Command{Cwd: dir}, audience))
}

// AskedToSend returns a command whose own line asks for it to go to a model, as `termlsp run --ai` does. Such a line
// is no stray password, and its shell's private mode does not hold it back. The settings still may.
func AskedToSend(command record.Command) record.Command {
	command.Unknown = false
	command.Incognito = false
	return command
}

// SharesTerminals reports whether agents may know of the user's terminals at all.
func (g *Guard) SharesTerminals() bool { return g.settings.For(g.root()).MCP.UserTerminals }

func refusal(why string) error {
	if why == "" {
		return nil
	}
	return record.Refuse(record.Disabled, "%s", why)
}

// refusalReason is the rule. It says why an audience may not see a command, or returns "".
func (g *Guard) refusalReason(command record.Command, audience Audience) string {
	const kept = ", so it goes to no model, agent or file"
	isUsers := !command.ByAgent && !command.IsPage()
	switch {
	case audience == Agent && isUsers && !g.SharesTerminals():
		return "the user's terminals are not shared; see mcp.userTerminals"
	case command.Incognito:
		return "the command is private: its shell kept no history" + kept
	case command.Private():
		return "the command is private: it starts with a space" + kept
	case command.Unknown && audience != Explainer:
		return "a line that the shell does not know may be a password" + kept + ", unless you ask to explain it"
	case audience == History && g.isIgnored(command):
		return "the shell keeps this line out of its own history"
	case (audience == History || audience == Audit) && runsUnstored():
		return "termlsp was started by a line that is kept off the disk"
	case audience == Page, audience == Audit:
		return ""
	}
	return g.exclusion(command, audience)
}

// exclusion says which setting keeps a command from an audience, or returns "".
func (g *Guard) exclusion(command record.Command, audience Audience) string {
	dirs := []string{command.Cwd}
	if command.EndCwd != "" && command.EndCwd != command.Cwd { // The line may be `cd secret && cat key`.
		dirs = append(dirs, command.EndCwd)
	}
	if command.Host != "" {
		dirs = append(dirs, g.root())
	}
	for _, dir := range dirs {
		settings := g.settings.For(dir)
		if audience != History && settings.AI.Excludes(dir, command.Line) {
			return "ai.exclude keeps this command or its directory from every model"
		}
		if audience == History && (!settings.History.Enabled || settings.History.Excludes(dir, command.Line)) {
			return "history.enabled or history.exclude keeps this command off the disk"
		}
	}
	return ""
}

// quotesOtherCommands reports whether a command's output may show lines that the rule holds back from an audience.
func quotesOtherCommands(command record.Command, audience Audience) bool {
	if audience == Page {
		return false
	}
	isSession := audience != Explainer && !command.ByAgent && opensShell().MatchString(command.Line)
	return isSession || command.HasNested || listsCommands().MatchString(command.Line)
}
