package config

import (
	"path/filepath"
	"testing"
)

func TestExcludes(t *testing.T) {
	f := newFixture(t, `ai.exclude = ['/srv/pay/', '~/clients/**', 'C:\Work', '^vault\b', './deploy']`)
	f.setProject("ai.exclude = ['./secrets']")
	ai := f.For(f.project).AI
	f.wantProblems()
	for _, c := range []struct {
		dir, line string
		want      bool
	}{
		{"/srv/pay", "ls", true},
		{"/srv/pay/roll", "ls", true},
		{"/srv/other/../pay", "ls", true},
		{"/srv/payroll", "ls", false},
		{"/srv", "ls /srv/pay", false},
		{"", "ls", false},
		{filepath.Join(f.home, "clients", "a"), "ls", true},
		{f.home, "ls", false},
		{`c:/work\a`, "dir", true},
		{`C:\Workshop`, "dir", false},
		{filepath.Join(f.project, "secrets"), "ls", true},
		{f.project, "ls ./secrets", false},
		{"/", "vault read x", true},
		{"/", "echo vault", false},
		{"/", "./deploy now", true},
	} {
		if got := ai.Excludes(c.dir, c.line); got != c.want {
			t.Errorf("Excludes(%q, %q) = %t", c.dir, c.line, got)
		}
	}
	if !(AI{Exclude: []string{"/"}}).Excludes("/a", "ls") {
		t.Error("the root does not hold /a")
	}
}

func TestABadHistorySettingStopsTheHistoryOnly(t *testing.T) {
	for _, text := range []string{"history.exclude = ['^vault', '(']", "history.enabled = 'never'", "history.output = 'nome'"} {
		project := newFixture(t, "")
		project.setProject(text)
		for _, f := range []*fixture{newFixture(t, text), project} {
			if got := f.For(f.project); got.History.Enabled || got.AI.blocker != nil {
				t.Errorf("%s: got %+v, AI stopped by %v", text, got.History, got.AI.blocker)
			}
		}
	}

	f := newFixture(t, "ai.exclude = ['(']\nhistory.exclude = ['^vault']")
	f.SetClient(map[string]any{"history.exclude": []any{"("}})
	if f.For("").History.Enabled {
		t.Error("the client's bad entry left the history on")
	}
	f.SetClient(nil)
	if got := f.For("").History; !got.Enabled || !got.Excludes("/", "vault read") || got.Excludes("/", "ls") {
		t.Errorf("once mended: got %+v", got)
	}
}
