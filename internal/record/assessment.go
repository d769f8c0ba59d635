package record

import "slices"

// Risk is how much harm a command line could do.
type Risk int

// The levels of risk, least first.
const (
	LowRisk    Risk = iota // It only reads.
	MediumRisk             // It changes things, or runs the project's code.
	HighRisk               // It needs a person's yes.
	Blocked                // It never runs.
)

func (r Risk) String() string { return [...]string{"low", "medium", "high", "blocked"}[r] }

// Assessment is the policy's verdict on a command line.
type Assessment struct {
	Risk                 Risk
	RequiresConfirmation bool
	Reasons              []string // Each names its rule, and the gravest comes first.
}

// And returns the verdict on doing two things.
func (a Assessment) And(other Assessment) Assessment {
	if other.Risk > a.Risk {
		a, other = other, a
	}
	// Beside a graver verdict, a reason such as "only reads" would tell nothing.
	if other.Risk == LowRisk && a.Risk > LowRisk && !other.RequiresConfirmation {
		return a
	}
	a.RequiresConfirmation = a.RequiresConfirmation || other.RequiresConfirmation
	a.Reasons = slices.Clone(a.Reasons)
	for _, reason := range other.Reasons {
		if !slices.Contains(a.Reasons, reason) {
			a.Reasons = append(a.Reasons, reason)
		}
	}
	return a
}
