// Package audit keeps one line of JSON for each command or browser action that an agent asked for.
// [Line] is the format, package gate is the only writer, and `termlsp doctor` shows the [Summary].
package audit

import (
	"encoding/json"
	"log/slog"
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

// The decisions. Only the first three let a request through.
const (
	Allowed   Decision = "allowed"   // It needed no yes.
	Approved  Decision = "approved"  // A person said yes.
	Granted   Decision = "granted"   // An earlier yes still held.
	Declined  Decision = "declined"  // It needed a yes, and got none.
	Blocked   Decision = "blocked"   // The policy never allows it.
	Disabled  Decision = "disabled"  // Running commands is switched off.
	Limited   Decision = "limited"   // It was over the rate limit.
	Undecided Decision = "undecided" // It could not have run, so nothing was decided and nobody asked.
)

// Line is one request and what came of it. The JSON keys are a stored format.
type Line struct {
	RequestID   string          `json:"requestId"`
	Command     string          `json:"command"`
	Cwd         string          `json:"cwd,omitzero"`
	Reason      string          `json:"reason,omitzero"`
	Risk        string          `json:"risk"`
	Decision    Decision        `json:"decision"`
	Status      record.Status   `json:"status"`
	EnqueuedAt  time.Time       `json:"enqueuedAt"`
	StartedAt   time.Time       `json:"startedAt,omitzero"`
	FirstByteAt time.Time       `json:"firstByteAt,omitzero"`
	EndedAt     time.Time       `json:"endedAt"`
	ExitCode    *int            `json:"exitCode"`
	Fallback    record.Obstacle `json:"fallbackReason,omitzero"`
	// TerminalKind is agent, process or tab, or for a person's terminal managed, observed or wrapped.
	TerminalKind string `json:"terminalKind,omitzero"`
	// Health is "ok", or "exited" if the run left no shell.
	Health  string `json:"terminalHealth,omitzero"`
	Retried bool   `json:"retried,omitzero"`
	// These name the grant that the person has given with this request, or that let it through.
	GrantID    string        `json:"grantId,omitzero"`
	GrantScope record.Answer `json:"grantScope,omitzero"`
}

// Path returns the log's path. It is empty when there is no home directory.
func Path() string {
	if dir := xdg.StateDir(); dir != "" {
		return filepath.Join(dir, "audit.log")
	}
	return ""
}

// maxFieldBytes keeps a line of the log short, whatever an agent sends.
const maxFieldBytes = 2000

// Write adds a line to the log, with its secrets masked. A failure is only logged, so that a full
// disk stops no command.
func Write(guard *privacy.Guard, line Line) {
	if guard.Check(record.Command{ByAgent: true}, privacy.Audit) != nil {
		return
	}
	guard.Scrub(&line)
	// Scrub leaves ids alone, but the agent chooses this one, so it may hold a secret.
	line.RequestID = guard.Mask(line.RequestID)
	for _, text := range []*string{&line.RequestID, &line.Command, &line.Cwd, &line.Reason} {
		if len(*text) > maxFieldBytes {
			*text = strings.ToValidUTF8((*text)[:maxFieldBytes], "") + "…"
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
