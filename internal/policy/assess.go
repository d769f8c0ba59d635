package policy

import "github.com/termlsp/termlsp/internal/record"

// Rules are the user's settings under policy.
type Rules struct {
	Confirm          string // the least level that needs a yes: "low", "medium" or "high"
	Allow, Ask, Deny []string
}

// Request is a command line, and where it would run.
type Request struct {
	Line  string
	Shell string // such as "bash"
	Cwd   string
	Home  string
	Env   []string // NAME=value, set for it by whoever supplies the line
	Rules Rules
}

// Assess judges a line. It runs nothing.
func Assess(request Request) record.Assessment {
	if HighRisk(request.Line) {
		return record.Assessment{Risk: record.HighRisk, RequiresConfirmation: true, Reasons: []string{"it escalates, deletes or cannot be analysed"}}
	}
	return record.Assessment{Risk: record.MediumRisk, Reasons: []string{"it may change things"}}
}
