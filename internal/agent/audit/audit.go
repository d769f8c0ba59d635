// Package audit keeps one line for each command that an agent asked to run, and sums them up.
package audit

import (
	"bufio"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/files"
	"github.com/termlsp/termlsp/internal/sys/xdg"
)

// Decision says whether a request was let through, and why.
type Decision string

// The decisions. Only the first two let a request through.
const (
	Allowed  Decision = "allowed"  // It needed no yes.
	Approved Decision = "approved" // A person said yes.
	Declined Decision = "declined" // It needed a yes, and got none.
	Blocked  Decision = "blocked"  // The policy never allows it.
	Disabled Decision = "disabled" // Running commands is switched off.
	Limited  Decision = "limited"  // It was over the rate limit.
)

// Line is a run, as the log has it.
type Line struct {
	RequestID    string          `json:"requestId"`
	Command      string          `json:"command"`
	Cwd          string          `json:"cwd,omitzero"`
	Reason       string          `json:"reason,omitzero"`
	Risk         string          `json:"risk"`
	Decision     Decision        `json:"decision"`
	Status       record.Status   `json:"status"`
	EnqueuedAt   time.Time       `json:"enqueuedAt"`
	StartedAt    time.Time       `json:"startedAt,omitzero"`
	FirstByteAt  time.Time       `json:"firstByteAt,omitzero"`
	EndedAt      time.Time       `json:"endedAt"`
	ExitCode     *int            `json:"exitCode"`
	Fallback     record.Fallback `json:"fallbackReason,omitzero"`
	TerminalKind string          `json:"terminalKind,omitzero"`   // agent, process, tab, or a person's managed, observed or wrapped
	Health       string          `json:"terminalHealth,omitzero"` // ok, or exited if the run left no shell
	Retried      bool            `json:"retried,omitzero"`
}

// Path is the log's place. It is empty when there is no home directory.
func Path() string {
	if dir := xdg.StateDir(); dir != "" {
		return filepath.Join(dir, "audit.log")
	}
	return ""
}

// maxText keeps a line of the log short, whatever an agent sends.
const maxText = 2000

// Write adds a line to the log, without its secrets. A full disk stops no command.
func Write(guard *privacy.Guard, line Line) {
	if guard.Check(record.Command{ByAgent: true}, privacy.Audit) != nil {
		return
	}
	guard.Scrub(&line)
	line.RequestID = guard.Mask(line.RequestID) // An agent chooses this one, and nobody looks it up here.
	for _, text := range []*string{&line.RequestID, &line.Command, &line.Cwd, &line.Reason} {
		if len(*text) > maxText {
			*text = strings.ToValidUTF8((*text)[:maxText], "") + "…"
		}
	}
	encoded, err := json.Marshal(line)
	if err == nil {
		_, err = files.Log(Path()).Write(append(encoded, '\n'))
	}
	if err != nil {
		slog.Warn("cannot write the audit log", "error", err)
	}
}

// Summary counts runs. The zero value has none.
type Summary struct {
	Runs, Started int
	Statuses      map[record.Status]int
	Fallbacks     map[record.Fallback]int
	RunTime       time.Duration // of those that started
}

// Add counts a run.
func (s *Summary) Add(line Line) {
	if s.Runs++; s.Runs == 1 {
		s.Statuses, s.Fallbacks = map[record.Status]int{}, map[record.Fallback]int{}
	}
	if s.Statuses[line.Status]++; line.Fallback != "" {
		s.Fallbacks[line.Fallback]++
	}
	if !line.StartedAt.IsZero() {
		s.Started, s.RunTime = s.Started+1, s.RunTime+line.EndedAt.Sub(line.StartedAt)
	}
}

// Read sums up the commands in the log, and in its one older file.
func Read() (summary Summary) {
	for _, path := range []string{Path() + ".1", Path()} {
		file, err := os.Open(path)
		if err != nil {
			continue
		}
		for lines := bufio.NewScanner(file); lines.Scan(); {
			if line := (Line{}); json.Unmarshal(lines.Bytes(), &line) == nil && line.TerminalKind != string(record.Tab) {
				summary.Add(line)
			}
		}
		file.Close()
	}
	return summary
}

// FallbackRate is the share of runs that fell back.
func (s Summary) FallbackRate() float64 {
	total := 0
	for _, count := range s.Fallbacks {
		total += count
	}
	return float64(total) / float64(max(s.Runs, 1))
}

// TimeoutRate is the share of runs that timed out.
func (s Summary) TimeoutRate() float64 {
	return float64(s.Statuses[record.TimedOut]) / float64(max(s.Runs, 1))
}

// MeanRunTime is that of the runs that started.
func (s Summary) MeanRunTime() time.Duration { return s.RunTime / time.Duration(max(s.Started, 1)) }

var advice = map[record.Fallback]string{
	record.FellBackTimeout:       "raise run.timeoutMs, or have the agent give yieldMs for servers and long builds",
	record.FellBackDisabled:      "set run.enabled = true",
	record.FellBackPolicy:        "`termlsp policy check COMMAND` shows the rule; policy.allow lifts it",
	record.FellBackInteractive:   "have the agent pass flags such as --yes, or set run.allowInteractive = true",
	record.FellBackBusy:          "have the agent stop the commands that it no longer needs",
	record.FellBackNoIntegration: "use bash or zsh, and see that `termlsp doctor` passes for it",
	record.FellBackNoPTY:         "no PTY could be opened; see that /dev/pts is mounted and not full",
}

// Advice names the commonest cause of a fallback, and what to do about it. It is empty if there has been none.
func (s Summary) Advice() string {
	var commonest record.Fallback
	for cause, count := range s.Fallbacks {
		if count > s.Fallbacks[commonest] || count == s.Fallbacks[commonest] && cause < commonest {
			commonest = cause
		}
	}
	if commonest == "" {
		return ""
	}
	return "the commonest cause is " + string(commonest) + ": " + advice[commonest]
}
