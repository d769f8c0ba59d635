package policy

import (
	"strings"
	"unicode"

	"github.com/termlsp/termlsp/internal/record"
)

// rule is one ground for a level of risk.
type rule struct {
	name string
	risk record.Risk
	says string
	firm bool // no allow rule lifts it
}

var (
	reads = rule{"read", record.LowRisk, "only reads", false}
	asked = rule{"policy.ask", record.LowRisk, "your settings ask before this", true}

	changes    = rule{"change", record.MediumRisk, "may change things or run the project's code", false}
	writes     = rule{"write", record.MediumRisk, "writes a file", false}
	installs   = rule{"install", record.MediumRisk, "installs packages", false}
	session    = rule{"session", record.MediumRisk, "changes the shell's state", false}
	unresolved = rule{"variable", record.MediumRisk, "has an argument that only the shell knows", false}

	deletes     = rule{"delete", record.HighRisk, "deletes data", false}
	discards    = rule{"discard", record.HighRisk, "discards work or rewrites history", false}
	escalates   = rule{"escalate", record.HighRisk, "gains or grants privileges", false}
	publishes   = rule{"publish", record.HighRisk, "publishes or deploys", false}
	kills       = rule{"kill", record.HighRisk, "ends processes", false}
	administers = rule{"machine", record.HighRisk, "changes the machine's set-up", false}
	secret      = rule{"secret", record.HighRisk, "may read a secret", false}
	environment = rule{"environment", record.HighRisk, "shows the whole environment", false}
	startup     = rule{"startup", record.HighRisk, "may change what runs later, or who can log in", false}
	redefines   = rule{"redefine", record.HighRisk, "changes what other commands do", false}
	opaque      = rule{"opaque", record.HighRisk, "cannot be analysed", true}
	self        = rule{"termlsp", record.HighRisk, "could loosen the policy or get round it", true}

	wipes       = rule{"wipe", record.Blocked, "wipes the system, a home directory or a disk", true}
	systemWrite = rule{"system-file", record.Blocked, "changes system files", true}
	systemCwd   = rule{"system-directory", record.Blocked, "runs in a system directory", true}
	runsFetched = rule{"download", record.Blocked, "runs a download unseen", true}
	forkBomb    = rule{"fork-bomb", record.Blocked, "starts processes without end", true}
	denied      = rule{"policy.deny", record.Blocked, "your settings forbid this", true}
)

// weight orders reasons. An ask rule comes just above the levels that would not have asked.
func (r rule) weight() int {
	if r == asked {
		return 2*int(record.MediumRisk) + 1
	}
	return 2 * int(r.risk)
}

// finding is a rule, and the part of the line to which it applies.
type finding struct {
	rule    rule
	subject string
	allowed bool
}

// maxFindings bounds the subjects that are kept. Every rule that applies is kept regardless.
const maxFindings = 200

func (j *judge) note(r rule, subject string) {
	if len(j.findings) >= maxFindings {
		subject = ""
	}
	f := finding{r, subject, j.allowed && !r.firm}
	if _, seen := j.findings[f]; !seen {
		j.findings[f] = len(j.findings)
	}
}

func (f finding) String() string {
	text := f.rule.name + ": " + f.rule.says
	if f.subject == "" {
		return text
	}
	const longest = 60
	var shown []rune
	for _, r := range f.subject {
		if len(shown) == longest {
			shown = append(shown, '…')
			break
		}
		if !unicode.IsGraphic(r) {
			r = '…'
		}
		shown = append(shown, r)
	}
	return text + " (" + strings.TrimSpace(string(shown)) + ")"
}
