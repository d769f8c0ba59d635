package record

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
