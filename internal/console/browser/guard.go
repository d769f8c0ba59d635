package browser

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/termlsp/termlsp/internal/agent/audit"
	"github.com/termlsp/termlsp/internal/agent/gate"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/record"
)

// Permission is a kind of action. Its value is its key in the settings' browser section.
type Permission string

// The permissions.
const (
	Read      Permission = "read"
	Change    Permission = "change"
	Script    Permission = "script"
	Storage   Permission = "storage"
	Cookies   Permission = "cookies"
	Intercept Permission = "intercept"
	otherTabs Permission = "otherTabs"
	submit    Permission = "submit" // which has no setting
)

func (p Permission) under(settings config.Browser) (level config.Permission, reason string) {
	switch p {
	case Read:
		level, reason = settings.Read, "reads the page"
	case Change:
		level, reason = settings.Change, "changes the page"
	case Script:
		level, reason = settings.Script, "runs a script in the page"
	case Storage:
		level, reason = settings.Storage, "reads the page's storage"
	case Cookies:
		level, reason = settings.Cookies, "reads cookies"
	case Intercept:
		level, reason = settings.Intercept, "intercepts requests"
	case otherTabs:
		level, reason = settings.OtherTabs, "sees the tabs that termlsp did not open"
	default:
		return config.Ask, "submits a form"
	}
	return level, fmt.Sprintf("%s (browser.%s)", reason, p)
}

// request is an action that is yet to be judged.
type request struct {
	permission Permission
	what       string // as the console would write it
	origin     string // blank if it has none, or that is not known yet
}

// guard assesses every action by its permission and its origin, and takes it through the gate.
type guard struct {
	settings func() config.Browser
	gate     *gate.Gate

	mu            sync.Mutex
	granted       []string // origins that got a yes
	others        bool     // so did the other tabs
	askedOfOthers bool
}

// shares reports whether what an origin's pages log may reach editors and models.
func (g *guard) shares(origin string) bool {
	settings := g.settings()
	return settings.Read == config.Allow && g.knows(settings, origin) && !settings.IsSensitive(origin)
}

func (g *guard) knows(settings config.Browser, origin string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return origin == blank || settings.Allows(origin) || slices.Contains(g.granted, origin)
}

// Assess judges an action before its time. address is "" where the page is not known yet.
func (b *Browser) Assess(permission Permission, address string) record.Assessment {
	origin := blank
	if whole, err := Address(address); err == nil {
		origin = originOf(whole)
	}
	return b.guard.judge(request{permission: permission, origin: origin})
}

func (g *guard) judge(r request) record.Assessment {
	settings := g.settings()
	level, reason := r.permission.under(settings)
	var reasons []string
	switch {
	case level == config.Deny:
		return record.Assessment{Risk: record.Blocked, Reasons: []string{reason}}
	case r.origin == "":
		return record.Assessment{Risk: record.Blocked, Reasons: []string{"the tab shows no web page"}}
	case settings.IsSensitive(r.origin):
		reasons = append(reasons, r.origin+" is sensitive (browser.sensitive)")
	case !g.knows(settings, r.origin):
		reasons = append(reasons, r.origin+" is not an allowed origin (browser.origins)")
	}
	switch {
	case level == config.Ask:
		reasons = append(reasons, reason)
	case reasons == nil && r.permission == Read:
		return record.Assessment{}
	case reasons == nil:
		return record.Assessment{Risk: record.MediumRisk, Reasons: []string{reason}}
	}
	return record.Assessment{Risk: record.HighRisk, RequiresConfirmation: true, Reasons: reasons}
}

// do runs an action if it may.
func (g *guard) do(ctx context.Context, confirm record.Confirmer, r request, act func() error) (err error) {
	verdict := g.judge(r)
	question := record.Confirmation{Line: r.what, Reason: "in the browser", Assessment: verdict, EachTime: g.settings().IsSensitive(r.origin)}
	if r.origin != blank {
		question.Reason += ", at " + r.origin
	}
	line := audit.Line{
		Command: r.what, Reason: question.Reason, Risk: verdict.Risk.String(),
		TerminalKind: string(record.Tab), Status: record.Denied, EnqueuedAt: time.Now(),
	}
	defer func() {
		line.EndedAt = time.Now()
		g.gate.Record(line)
	}()
	// An action that could never run does not count against the rate limit.
	if verdict.Risk != record.Blocked {
		if err := g.gate.Admit(g.settings().MaxPerMinute); err != nil {
			line.Decision = audit.Limited
			return err
		}
	}
	line.Decision = gate.Decide(ctx, confirm, question)
	switch line.Decision {
	case audit.Blocked:
		return errors.New("denied: " + strings.Join(verdict.Reasons, "; "))
	case audit.Declined:
		return gate.DeclinedError(verdict)
	case audit.Approved:
		g.grant(r.origin)
	}
	line.StartedAt, line.Status = time.Now(), record.Finished
	if err = act(); err != nil {
		line.Status = record.Failed
	}
	return err
}

func (g *guard) grant(origin string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !slices.Contains(g.granted, origin) {
		g.granted = append(g.granted, origin)
	}
}

func (g *guard) seesOthers() bool {
	level := g.settings().OtherTabs
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.others && level != config.Deny
}

// admitOthers keeps a yes for as long as the process lasts, and a no until it is to ask again.
func (g *guard) admitOthers(ctx context.Context, confirm record.Confirmer, again bool) bool {
	g.mu.Lock()
	asked := g.askedOfOthers
	g.askedOfOthers = true
	g.mu.Unlock()
	return g.seesOthers() || (again || !asked) && g.do(ctx, confirm, request{otherTabs, "list the browser's tabs", blank}, func() error {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.others = true
		return nil
	}) == nil
}
