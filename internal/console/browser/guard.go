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
	submit    Permission = "submit" // This one has no setting, and always asks.
)

// level returns what the settings say of a permission, and a reason to show to the person.
func (p Permission) level(settings config.Browser) (level config.Permission, reason string) {
	withKey := func(reason string) string { return fmt.Sprintf("%s (browser.%s)", reason, p) }
	switch p {
	case Read:
		return settings.Read, withKey("reads the page")
	case Change:
		return settings.Change, withKey("changes the page")
	case Script:
		return settings.Script, withKey("runs a script in the page")
	case Storage:
		return settings.Storage, withKey("reads the page's storage")
	case Cookies:
		return settings.Cookies, withKey("reads cookies")
	case Intercept:
		return settings.Intercept, withKey("intercepts requests")
	case otherTabs:
		return settings.OtherTabs, withKey("sees the tabs that termlsp did not open")
	default:
		return config.Ask, "submits a form"
	}
}

// intent is an action that is yet to be assessed.
type intent struct {
	permission Permission
	statement  string // the action as the console would write it, for the question and the audit log
	origin     string // the constant blank if it has none, or if that is not known yet
}

// guard assesses every action by its permission and its origin, and takes it through the gate.
type guard struct {
	settings func() config.Browser
	gate     *gate.Gate

	mu            sync.Mutex
	granted       []string // the origins for which the person has said yes
	othersGranted bool     // whether they have said yes to seeing their own tabs
	othersAsked   bool
}

// shares reports whether what an origin's pages log may reach editors and models.
func (g *guard) shares(origin string) bool {
	settings := g.settings()
	return settings.Read == config.Allow && g.allowsOrigin(settings, origin) && !settings.IsSensitive(origin)
}

func (g *guard) allowsOrigin(settings config.Browser, origin string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return origin == blank || settings.Allows(origin) || slices.Contains(g.granted, origin)
}

// Assess judges an action in advance, as a plan needs. The address is "" if the page is not known yet.
func (b *Browser) Assess(permission Permission, address string) record.Assessment {
	origin := blank
	if whole, err := Address(address); err == nil {
		origin = originOf(whole)
	}
	return b.guard.assess(intent{permission: permission, origin: origin})
}

func (g *guard) assess(in intent) record.Assessment {
	settings := g.settings()
	level, reason := in.permission.level(settings)
	var reasons []string
	switch {
	case level == config.Deny:
		return record.Assessment{Risk: record.Blocked, Reasons: []string{reason}}
	case in.origin == "":
		return record.Assessment{Risk: record.Blocked, Reasons: []string{"the tab shows no web page"}}
	case settings.IsSensitive(in.origin):
		reasons = append(reasons, in.origin+" is sensitive (browser.sensitive)")
	case !g.allowsOrigin(settings, in.origin):
		reasons = append(reasons, in.origin+" is not an allowed origin (browser.origins)")
	}
	switch {
	case level == config.Ask:
		reasons = append(reasons, reason)
	case reasons == nil && in.permission == Read:
		return record.Assessment{}
	case reasons == nil:
		return record.Assessment{Risk: record.MediumRisk, Reasons: []string{reason}}
	}
	return record.Assessment{Risk: record.HighRisk, RequiresConfirmation: true, Reasons: reasons}
}

// do runs an action if the gate lets it through, and records it either way. After a yes, the origin
// counts as allowed for as long as the process lasts.
func (g *guard) do(ctx context.Context, confirm record.Confirmer, in intent, act func() error) error {
	verdict := g.assess(in)
	question := record.Confirmation{
		Line:       in.statement,
		Reason:     "in the browser",
		Assessment: verdict,
		EachTime:   g.settings().IsSensitive(in.origin),
	}
	if in.origin != blank {
		question.Reason += ", at " + in.origin
	}
	line := audit.Line{
		Command:      in.statement,
		Reason:       question.Reason,
		Risk:         verdict.Risk.String(),
		TerminalKind: string(record.Tab),
		Status:       record.Denied,
		EnqueuedAt:   time.Now(),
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
	decision, answer := gate.Decide(ctx, confirm, question)
	line.Decision = decision
	switch line.Decision {
	case audit.Blocked:
		return errors.New("denied: " + strings.Join(verdict.Reasons, "; "))
	case audit.Declined:
		return gate.DeclinedError(verdict, answer, false)
	case audit.Approved:
		g.grant(in.origin)
	}
	line.StartedAt = time.Now()
	line.Status = record.Finished
	if err := act(); err != nil {
		line.Status = record.Failed
		return err
	}
	return nil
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
	return g.othersGranted && level != config.Deny
}

// askForOthers reports whether the person's own tabs may be seen. A yes holds for as long as the
// process lasts, and a no until a call with again set.
func (g *guard) askForOthers(ctx context.Context, confirm record.Confirmer, again bool) bool {
	g.mu.Lock()
	asked := g.othersAsked
	g.othersAsked = true
	g.mu.Unlock()
	if g.seesOthers() {
		return true
	}
	if asked && !again {
		return false
	}
	in := intent{permission: otherTabs, statement: "list the browser's tabs", origin: blank}
	err := g.do(ctx, confirm, in, func() error {
		g.mu.Lock()
		defer g.mu.Unlock()
		g.othersGranted = true
		return nil
	})
	return err == nil
}
