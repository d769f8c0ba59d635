package analysis

import (
	"slices"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/record"
)

// isIgnored reports whether diagnostics.enabled or diagnostics.ignore leave a whole command out. Its verdict must
// not count either, since it would clear the problems that the command has only found again.
func isIgnored(command record.Command, settings config.Diagnostics) bool {
	if len(settings.Ignore) > 0 && slices.ContainsFunc(cmdline.Programs(command), settings.IgnoresTool) {
		return true
	}
	return !settings.Enabled
}

// withoutIgnored leaves out the locations that diagnostics.ignore names, by their tool or by a program of their
// command. Another command may show one of the second sort, so the verdict goes with it.
func withoutIgnored(found record.Analysis, settings config.Diagnostics) record.Analysis {
	if len(settings.Ignore) == 0 {
		return found
	}
	programs := cmdline.Programs(found.Command)
	var kept []record.Location
	for _, location := range found.Locations {
		ignores := func(tool string) bool { return settings.IgnoresKind(tool, string(location.Kind)) }
		switch {
		case ignores(location.Tool):
		case slices.ContainsFunc(programs, ignores):
			found.Verdict = nil
		default:
			kept = append(kept, location)
		}
	}
	found.Locations = kept
	return found
}
