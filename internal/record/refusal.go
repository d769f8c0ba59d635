package record

import (
	"errors"
	"fmt"
)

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
	BrowserError     Reason = "browserError"
)

// Refusal is an error with a reason for programs and a message for people.
type Refusal struct {
	Reason  Reason
	Message string
}

func (r *Refusal) Error() string { return r.Message }

// ErrUnanswered is the one refusal after which the request may have been carried out, or may still be.
var ErrUnanswered = Refuse(Busy, "the terminal's termlsp or editor does not answer; it has stopped or ended")

// Refuse makes a Refusal with a formatted message.
func Refuse(reason Reason, format string, args ...any) error {
	return &Refusal{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// ReasonOf returns the reason of the Refusal in an error, or "" if it holds none.
func ReasonOf(err error) Reason {
	if refusal, found := errors.AsType[*Refusal](err); found {
		return refusal.Reason
	}
	return ""
}
