package record

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// Status is how far a run has come.
type Status string

// The statuses of a run. The first two are not final.
const (
	StillRunning    Status = "running"
	WaitingForInput Status = "waitingForInput"
	Finished        Status = "exited"
	TimedOut        Status = "timedOut"
	Denied          Status = "denied"
	Failed          Status = "failed"
)

// Fallback names why a run did not simply run to its end in a terminal.
type Fallback string

// The causes of a fallback.
const (
	FellBackTimeout       Fallback = "timeout"
	FellBackDisabled      Fallback = "disabled"
	FellBackPolicy        Fallback = "policy"
	FellBackInteractive   Fallback = "interactive"
	FellBackBusy          Fallback = "busy"
	FellBackNoIntegration Fallback = "noIntegration"
	FellBackNoPTY         Fallback = "noPty"
)

// Run is an agent's request to run a command, and what has come of it.
type Run struct {
	RequestID   string
	TerminalID  string
	Status      Status
	Command     *Command // nil until it starts
	Assessment  Assessment
	Fallback    Fallback
	Message     string // why it was denied or failed, for people
	EnqueuedAt  time.Time
	EndedAt     time.Time
	Cursor      int64 // how much output there has been
	SecretInput bool
	MayHaveRun  bool           // It was typed, but its shell never said that it started.
	Ended       EndedProcesses // what a stop, a cancel or a timeout has ended
	Left        EndedProcesses // what that has spared, or could not end
}

// EndedProcess is a process that termlsp has ended.
type EndedProcess struct {
	PID    int
	Name   string // the program's, without its arguments
	Killed bool   // It did not end when it was asked to, and so may not have saved its work.
}

// EndedProcesses are those of one command, oldest first.
type EndedProcesses []EndedProcess

// String names them for people, as in "make (pid 7), cc (pid 8, killed)".
func (processes EndedProcesses) String() string {
	var names []string
	for _, p := range processes {
		how := ""
		if p.Killed {
			how = ", killed"
		}
		names = append(names, fmt.Sprintf("%s (pid %d%s)", p.Name, p.PID, how))
	}
	return strings.Join(names, ", ")
}

// Over reports whether the status is final.
func (r Run) Over() bool { return r.Status != StillRunning && r.Status != WaitingForInput }

// Confirmation asks a person whether a command may run.
type Confirmation struct {
	RequestID, Line, Cwd, Reason string
	Assessment                   Assessment
	// EachTime says that no earlier yes, as to a plan, stands for this one.
	EachTime bool
}

// Confirmer asks a person. A nil one says no.
type Confirmer func(context.Context, Confirmation) bool

// Ask returns the person's answer.
func (c Confirmer) Ask(ctx context.Context, question Confirmation) bool {
	return c != nil && c(ctx, question)
}
