package agent_test

import (
	"testing"

	"github.com/termlsp/termlsp/internal/agent"
	"github.com/termlsp/termlsp/internal/app/apptest"
	"github.com/termlsp/termlsp/internal/record"
)

func newView(t *testing.T, settings string) (agent.View, *apptest.App) {
	a := apptest.New(t, settings, nil)
	return agent.View{Guard: a.Guard, Analyzer: a.Analyzer, Core: a.Core, Board: a.Board, Runner: a.Runner}, a
}

func TestAUsersTerminalIsSeenWhileSharedAndNeverOwned(t *testing.T) {
	view, a := newView(t, "")
	attachment, _ := a.Attach()
	if all := view.Terminals(); len(all) != 1 || all[0].Owner != "user" || all[0].Cwd != a.Home.Work {
		t.Errorf("shared: %+v", all)
	}
	for _, id := range []string{"", attachment.TerminalID} {
		if _, err := view.OwnTerminal(id); err == nil {
			t.Errorf("%q is taken for the agent's own", id)
		}
	}
	a.Home.Put(".termlsp.toml", `ai.exclude = ["`+a.Home.Work+`"]`)
	if all := view.Terminals(); len(all) != 1 || all[0].Cwd != "" {
		t.Errorf("in an excluded directory: %+v", all)
	}
	a.Home.Put(".termlsp.toml", "mcp.userTerminals = false")
	if _, err := view.Terminal(attachment.TerminalID); err == nil || view.Terminals() != nil {
		t.Errorf("unshared: %+v, %v", view.Terminals(), err)
	}
}

func TestProblemsAreThoseOfVisibleCommandsAndFiles(t *testing.T) {
	view, a := newView(t, "")
	a.Home.Put(".termlsp.toml", `ai.exclude = ["`+a.Home.Path("keys")+`"]`)
	a.Home.Put("a.c", "int a;\n")
	a.Home.Put("keys/b.c", "int b;\n")
	observed := a.Observe()
	a.Ran(observed, "gcc a.c", 1, "a.c:1:1: error: visible\n")
	a.Ran(observed, " ./check", 1, "a.c:1:5: error: of a private command\n")
	a.Ran(observed, "make", 1, "keys/b.c:1:1: error: in an excluded directory\n")
	if all := a.Board.All(); len(all) != 3 {
		t.Fatalf("the person sees %+v", all)
	}
	if got := view.Problems(); len(got) != 1 || got[0].Message != "visible" {
		t.Errorf("the agent sees %+v", got)
	}
}

func TestFixesAreThoseThatAModelMaySee(t *testing.T) {
	view, a := newView(t, `
ai.exclude = ["^vault"]
fixes.rules = [
	{ commandLineMatcher = "make", command = "vault login" },
	{ commandLineMatcher = "make", command = "ls" },
]`)
	observed := a.Observe()
	a.Ran(observed, "make", 2, "")
	if _, fixes, err := view.Fixes(t.Context(), ""); len(fixes) != 1 || fixes[0].Line != "ls" {
		t.Errorf("got %+v, %v", fixes, err)
	}
	a.Ran(observed, " make", 2, "")
	if _, fixes, err := view.Fixes(t.Context(), ""); fixes != nil || record.ReasonOf(err) != record.Disabled {
		t.Errorf("for a private command: %+v, %v", fixes, err)
	}
}
