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
