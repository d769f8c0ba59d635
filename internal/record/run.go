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

// Obstacle names what kept a run from running to its own end in an interactive shell. Clients and the audit log
// know it as fallbackReason. A run that fails for another reason has only a message.
type Obstacle string

// These obstacles keep a command from starting, or have it stopped.
const (
	ObstacleTimeout     Obstacle = "timeout"
	ObstacleDisabled    Obstacle = "disabled"
	ObstaclePolicy      Obstacle = "policy" // It was blocked, not approved, or over the rate limit.
	ObstacleInteractive Obstacle = "interactive"
	ObstacleBusy        Obstacle = "busy"
)

// With these obstacles the command still runs, but as a plain process, which gets no input.
const (
	ObstacleNoIntegration Obstacle = "noIntegration"
	ObstacleNoPTY         Obstacle = "noPty" // The shell could not be started on a PTY, for whatever reason.
)

// Run is an agent's request to run a command, and what has come of it.
type Run struct {
	RequestID   string
	TerminalID  string
	Status      Status
	Command     *Command // nil until it starts
	Assessment  Assessment
	Obstacle    Obstacle
	Message     string // why it was denied or failed, or what else has happened, for people
	EnqueuedAt  time.Time
	EndedAt     time.Time
	Cursor      int64  // how much output there has been
	FirstLine   int    // the number, in the whole output, of the first line that Command has
	Screen      string // what a full-screen program shows, which a client gets in place of the output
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
	// MayGrant says that the person may also answer ThisRun or Always, for this very line in this directory.
	MayGrant bool
}

// Answer is what has come of a question.
type Answer string

// The answers. The last three are a yes.
const (
	Unasked    Answer = ""           // There was nobody to ask.
	Unanswered Answer = "unanswered" // The question was dismissed or withdrawn, or its time ran out.
	No         Answer = "no"
	Once       Answer = "once"
	ThisRun    Answer = "run" // for this run of the server
	Always     Answer = "always"
)

// AnswerOf returns the answer to a question that offers only yes and no.
func AnswerOf(yes bool) Answer {
	if yes {
		return Once
	}
	return No
}

// Yes reports whether the answer lets a request go ahead.
func (a Answer) Yes() bool { return a == Once || a.Lasts() }

// Lasts reports whether the answer is a yes for more than once.
func (a Answer) Lasts() bool { return a == ThisRun || a == Always }

// Confirmer asks a person. A nil one has nobody to ask.
type Confirmer func(context.Context, Confirmation) Answer

// Ask returns the person's answer. It lasts only if the question has offered that.
func (c Confirmer) Ask(ctx context.Context, question Confirmation) Answer {
	if c == nil {
		return Unasked
	}
	switch answer := c(ctx, question); {
	case answer.Lasts() && !question.MayGrant:
		return Once
	case answer == Unasked && ctx.Err() != nil:
		return Unanswered
	default:
		return answer
	}
}
