package analysis

import (
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/quickfix"
	"github.com/termlsp/termlsp/shellint"
)

// IsUnknown reports whether a command's shell has no use for its line, which may then be a password.
func IsUnknown(command record.Command, names record.Names) bool {
	if command.IsLog() {
		return false
	}
	// Only our scripts tell the PATH, and PowerShell finds cmdlets that it does not list.
	namesAreExact := names.Path != "" && command.Host == "" && !shellint.Find(command.Shell).HasCmdlets
	names = withPath(names)
	isRunnable := func(name string) bool { return quickfix.Runnable(name, command, names) }
	return privacy.IsUnknown(command, isRunnable, namesAreExact)
}

// JudgeStored marks a stored command as unknown if it is one that has no fix. A history from the first release
// may hold such lines, which are not stored now.
func (a *Analyzer) JudgeStored(stored record.Command) record.Command {
	if stored.Failed() && IsUnknown(stored, record.Names{}) {
		stored.Unknown = len(a.engine.Fixes(stored, a.terminalFacts(record.Names{}))) == 0
	}
	return stored
}
