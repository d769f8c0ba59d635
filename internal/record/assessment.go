package record

import "slices"

// Risk is how much harm a command line could do.
type Risk int

// The levels of risk, least first.
const (
	LowRisk    Risk = iota // it only reads
	MediumRisk             // it changes things, or runs the project's code
	HighRisk               // it needs a person's yes
	Blocked                // it never runs
)

func (r Risk) String() string { return [...]string{"low", "medium", "high", "blocked"}[r] }

// Assessment is the policy's verdict on a command line.
type Assessment struct {
	Risk                 Risk
	RequiresConfirmation bool
	Reasons              []string // each names its rule; the gravest comes first
}

// And is the verdict on doing two things.
func (a Assessment) And(other Assessment) Assessment {
	if other.Risk > a.Risk {
		a, other = other, a
	}
	if other.Risk == LowRisk && a.Risk > LowRisk && !other.RequiresConfirmation { // that it also reads is no news
		return a
	}
	a.RequiresConfirmation, a.Reasons = a.RequiresConfirmation || other.RequiresConfirmation, slices.Clone(a.Reasons)
	for _, reason := range other.Reasons {
		if !slices.Contains(a.Reasons, reason) {
			a.Reasons = append(a.Reasons, reason)
		}
	}
	return a
}
