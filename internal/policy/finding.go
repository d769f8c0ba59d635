package policy

import (
	"slices"
	"strings"
	"unicode"

	"github.com/termlsp/termlsp/internal/record"
)

// rule is one ground for a level of risk.
type rule struct {
	name        string
	risk        record.Risk
	description string
	mandatory   bool // No allow rule lifts it.
}

func newRule(risk record.Risk, name, description string) rule {
	return rule{name: name, risk: risk, description: description}
}

// always returns the rule as one that no allow rule lifts.
func (r rule) always() rule {
	r.mandatory = true
	return r
}

var (
	reads = newRule(record.LowRisk, "read", "only reads")
	asked = newRule(record.LowRisk, "policy.ask", "your settings ask before this").always()

	changes    = newRule(record.MediumRisk, "change", "may change things or run the project's code")
	writes     = newRule(record.MediumRisk, "write", "writes a file")
	installs   = newRule(record.MediumRisk, "install", "installs packages")
	session    = newRule(record.MediumRisk, "session", "changes the shell's state")
	unresolved = newRule(record.MediumRisk, "variable", "has an argument that only the shell knows")
	cleans     = newRule(record.MediumRisk, "clean", "deletes what can be made again, or what the agent made")
	endsOwn    = newRule(record.MediumRisk, "own-job", "ends a process that the agent started")

	deletes     = newRule(record.HighRisk, "delete", "deletes data")
	discards    = newRule(record.HighRisk, "discard", "discards work or rewrites history")
	escalates   = newRule(record.HighRisk, "escalate", "gains or grants privileges")
	publishes   = newRule(record.HighRisk, "publish", "publishes or deploys")
	kills       = newRule(record.HighRisk, "kill", "ends processes")
	administers = newRule(record.HighRisk, "machine", "changes the machine's set-up")
	secret      = newRule(record.HighRisk, "secret", "may read a secret")
	environment = newRule(record.HighRisk, "environment", "shows the whole environment")
	startup     = newRule(record.HighRisk, "startup", "may change what runs later, or who can log in")
	redefines   = newRule(record.HighRisk, "redefine", "changes what other commands do")
	opaque      = newRule(record.HighRisk, "opaque", "cannot be analysed").always()
	self        = newRule(record.HighRisk, "termlsp", "could loosen the policy or get round it").always()

	wipes       = newRule(record.Blocked, "wipe", "wipes the system, a home directory or a disk").always()
	systemWrite = newRule(record.Blocked, "system-file", "changes system files").always()
	systemCwd   = newRule(record.Blocked, "system-directory", "runs in a system directory").always()
	runsFetched = newRule(record.Blocked, "download", "runs a download unseen").always()
	forkBomb    = newRule(record.Blocked, "fork-bomb", "starts processes without end").always()
	denied      = newRule(record.Blocked, "policy.deny", "your settings forbid this").always()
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
	cover   cover
}

// isImpliedBy reports whether a finding would tell nothing new after the graver ones.
func (f finding) isImpliedBy(graver []finding) bool {
	switch f.rule {
	case reads:
		return len(graver) > 0
	case changes, writes:
		return slices.ContainsFunc(graver, func(other finding) bool { return other.subject == f.subject })
	}
	return false
}

// maxFindings bounds the subjects that are kept. Every rule that applies is kept regardless.
const maxFindings = 200

// note records that a rule applies. The subject is shown with the reason, and may be empty.
func (j *judge) note(r rule, subject string) finding {
	if len(j.findings) >= maxFindings {
		subject = ""
	}
	f := finding{rule: r, subject: subject, cover: j.cover}
	if r.mandatory {
		f.cover = uncoverable
	}
	if _, seen := j.findings[f]; !seen {
		j.findings[f] = len(j.findings)
	}
	return f
}

func (f finding) String() string {
	text := f.rule.name + ": " + f.rule.description
	if f.subject == "" {
		return text
	}
	const maxSubject = 60 // With more, a reason would not fit on a line.
	var shown []rune
	for _, r := range strings.NewReplacer(ownTemp, "$(mktemp)", ownJob, "$!", shellPID, "$$").Replace(f.subject) {
		if len(shown) == maxSubject {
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
