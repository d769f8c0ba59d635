package record

import "fmt"

// Reason tells a program why a request was refused.
type Reason string

// The reasons for a refusal.
const (
	TerminalNotFound Reason = "terminalNotFound"
	CommandNotFound  Reason = "commandNotFound"
	SpawnFailed      Reason = "spawnFailed"
	NoProvider       Reason = "noProvider"
	ProviderError    Reason = "providerError"
	Disabled         Reason = "disabled"
	Busy             Reason = "busy"
	Stale            Reason = "stale"
	Limit            Reason = "limit"
	BadPlan          Reason = "badPlan"
)

// Refusal is an error with a reason for programs and a message for people.
type Refusal struct {
	Reason  Reason
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// Refuse makes a Refusal with a formatted message.
func Refuse(reason Reason, format string, args ...any) error {
	return &Refusal{reason, fmt.Sprintf(format, args...)}
}
