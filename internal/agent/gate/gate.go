// Package gate stands between an agent and what it asks for, be that a command or an action in the
// browser. It limits the rate, asks a person where the policy wants a yes, and keeps the audit log.
//
// A caller takes each request through three steps: [Gate.Admit], [Decide] and [Gate.Record]. They
// are separate because callers have checks of their own between them, and because a refused request
// is recorded too.
package gate

import (
	"context"
	"fmt"
	"maps"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/agent/audit"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/xdg"
)

// Gate counts and records one kind of request. It is safe for concurrent use.
type Gate struct {
	privacy *privacy.Guard
	noun    string
	setting string

	mu       sync.Mutex
	admitted []time.Time // the requests of the last minute, oldest first
	summary  audit.Summary
}

// New returns a gate whose audit lines are masked by guard. The noun, such as "commands", and the
// setting, such as "run.maxPerMinute", are for the message that says that the limit is reached.
func New(guard *privacy.Guard, noun, setting string) *Gate {
	return &Gate{privacy: guard, noun: noun, setting: setting}
}

// Admit counts a request, or refuses it if perMinute requests were admitted in the last minute. The
// limit comes with each request, because it depends on the directory and can change at any time.
func (g *Gate) Admit(perMinute int) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	for len(g.admitted) > 0 && time.Since(g.admitted[0]) >= time.Minute {
		g.admitted = g.admitted[1:]
	}
	if len(g.admitted) >= perMinute {
		return fmt.Errorf("more than %d %s in a minute, which is the rate limit (%s)", perMinute, g.noun, g.setting)
	}
	g.admitted = append(g.admitted, time.Now())
	return nil
}

// Decide applies the question's assessment, and asks the person only if that requires a yes. Nobody
// is asked about what is blocked. With a nil confirm, the answer is no.
func Decide(
	ctx context.Context, confirm record.Confirmer, question record.Confirmation,
) (audit.Decision, record.Answer) {
	switch {
	case question.Assessment.Risk == record.Blocked:
		return audit.Blocked, record.Unasked
	case !question.Assessment.RequiresConfirmation:
		return audit.Allowed, record.Unasked
	}
	answer := confirm.Ask(ctx, question)
	if answer.Yes() {
		return audit.Approved, answer
	}
	return audit.Declined, answer
}

// Permits reports whether [Decide] lets a request go ahead.
func Permits(ctx context.Context, confirm record.Confirmer, question record.Confirmation) bool {
	decision, _ := Decide(ctx, confirm, question)
	return decision == audit.Allowed || decision == audit.Approved
}

// DeclinedError tells an agent why a request that needed a yes was refused, and what the user can do. mayAllow says
// that a rule under policy.allow would let it through.
func DeclinedError(verdict record.Assessment, answer record.Answer, mayAllow bool) error {
	var advice string
	switch answer {
	case record.No:
		advice = "The user said no, and can still do it themselves"
	case record.Unasked:
		advice = "Neither this client nor an editor could ask. The user can do it themselves, " +
			"or be asked by termlsp's plugin in VS Code or Neovim, with this directory open"
		if file := xdg.ConfigFile(); mayAllow && file != "" {
			advice += ", or add the command to policy.allow in " + file
		}
	default:
		advice = "The question was not answered. The user can have it asked again, or do it themselves"
	}
	return fmt.Errorf("it needs a person's yes, and got none: %s. %s", strings.Join(verdict.Reasons, "; "), advice)
}

// Record writes a request's line to the audit log, and counts it for [Gate.Summary].
func (g *Gate) Record(line audit.Line) {
	audit.Write(g.privacy, line)
	g.mu.Lock()
	defer g.mu.Unlock()
	g.summary.Add(line)
}

// Summary counts the requests that this gate has recorded.
func (g *Gate) Summary() audit.Summary {
	g.mu.Lock()
	defer g.mu.Unlock()
	summary := g.summary
	summary.Statuses = maps.Clone(summary.Statuses)
	summary.Fallbacks = maps.Clone(summary.Fallbacks)
	return summary
}
