package gate_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/termlsp/termlsp/internal/agent/audit"
	"github.com/termlsp/termlsp/internal/agent/gate"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
)

func TestTheLimitHoldsForAnyMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const refusal = "more than 2 commands in a minute, which is the rate limit (run.maxPerMinute)"
		g := gate.New(nil, "commands", "run.maxPerMinute")
		start := time.Now()
		for _, request := range []struct {
			second   time.Duration
			admitted bool
		}{
			{second: 0, admitted: true},
			{second: 30, admitted: true},
			{second: 59},
			{second: 60, admitted: true}, // The first has expired, and the refused one did not count.
			{second: 89},
			{second: 90, admitted: true},
		} {
			time.Sleep(time.Until(start.Add(request.second * time.Second)))
			err := g.Admit(2)
			if (err == nil) != request.admitted || err != nil && err.Error() != refusal {
				t.Errorf("after %v: %v", time.Since(start), err)
			}
		}
		if err := g.Admit(3); err != nil {
			t.Errorf("with a raised limit: %v", err)
		}
	})
}

func TestAPersonIsAskedOnlyWhenTheAnswerMatters(t *testing.T) {
	risky := record.Assessment{Risk: record.HighRisk, RequiresConfirmation: true}
	blocked := record.Assessment{Risk: record.Blocked, RequiresConfirmation: true}
	for _, test := range []struct {
		verdict              record.Assessment
		yes, asks, permitted bool
		want                 audit.Decision
	}{
		{verdict: record.Assessment{Risk: record.MediumRisk}, want: audit.Allowed, permitted: true},
		{verdict: risky, yes: true, asks: true, want: audit.Approved, permitted: true},
		{verdict: risky, asks: true, want: audit.Declined},
		{verdict: blocked, yes: true, want: audit.Blocked},
	} {
		asked := false
		confirm := func(context.Context, record.Confirmation) record.Answer {
			asked = true
			return record.AnswerOf(test.yes)
		}
		question := record.Confirmation{Assessment: test.verdict}
		if got, _ := gate.Decide(t.Context(), confirm, question); got != test.want || asked != test.asks {
			t.Errorf("%+v: it was %s, and asked is %v", test, got, asked)
		}
		if got := gate.Permits(t.Context(), confirm, question); got != test.permitted {
			t.Errorf("%+v: Permits is %v", test, got)
		}
	}
	if got, _ := gate.Decide(t.Context(), nil, record.Confirmation{Assessment: risky}); got != audit.Declined {
		t.Errorf("with nobody to ask, it was %s", got)
	}
}

func TestARequestIsLoggedWithoutSecretsAndCounted(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"HOME", "XDG_STATE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, home)
	}
	const secret = "tangerine-4711-walrus"
	secrets := new(privacy.Secrets)
	secrets.Add(privacy.Known{Held: []string{secret}})
	settings := config.NewStore(filepath.Join(home, "config.toml"), func(config.Problem) {})
	g := gate.New(privacy.New(secrets, settings, func() string { return home }), "commands", "run.maxPerMinute")

	line := audit.Line{Command: "echo " + secret, Decision: audit.Declined, Status: record.Denied}
	g.Record(line)
	earlier := g.Summary()
	g.Record(line)

	log, err := os.ReadFile(audit.Path())
	if strings.Contains(string(log), secret) || strings.Count(string(log), `"decision":"declined"`) != 2 {
		t.Errorf("the log is %q, %v", log, err)
	}
	if earlier.Statuses[record.Denied] != 1 || g.Summary().Statuses[record.Denied] != 2 {
		t.Errorf("the summary was %+v, and is %+v", earlier, g.Summary())
	}
}
