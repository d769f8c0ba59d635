package config

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPolicyFailsClosed(t *testing.T) {
	const allow = "[policy]\nallow = ['rm']\n"
	for _, c := range []struct{ name, user, project, want string }{
		{"sound", allow, "[policy]\ndeny = ['x']", "high"},
		{"another section's fault", allow + "[buffer]\ncommands = 'many'", "", "high"},
		{"a bad level", allow + "confirm = 'never'", "", "low"},
		{"a bad list", allow, "[policy]\ndeny = 3", "low"},
		{"no table", allow, "policy = 'strict'", "low"},
		{"broken syntax", "[policy", "", "low"},
		{"a project's broken syntax", allow, "[policy", "low"},
	} {
		f := newFixture(t, c.user)
		f.setProject(c.project)
		if got := f.For(f.project).Policy; got.Confirm != c.want || (len(got.Allow) == 0) != (c.want == "low") {
			t.Errorf("%s: %+v", c.name, got)
		}
	}
	f := newFixture(t, "")
	must(t, os.MkdirAll(filepath.Join(f.project, projectFileName), 0o755))
	if got := f.For(f.project).Policy; got.Confirm != "low" {
		t.Errorf("an unreadable file: %+v", got)
	}
}

func TestClientCannotLoosenThePolicy(t *testing.T) {
	f := newFixture(t, "[policy]\nconfirm = 'medium'\n[mcp]\nuserTerminals = false")
	f.setClient(`{"policy": {"confirm": "high", "allow": ["rm"], "deny": ["x"]}, "mcp.userTerminals": true,
		"run": {"passEnv": ["TOKEN"], "enabled": true, "timeoutMs": 90000}}`)
	got := f.For("")
	if got.Policy.Confirm != "medium" || got.Policy.Allow != nil || got.MCP.UserTerminals || got.Run.PassEnv != nil {
		t.Errorf("loosened: %+v %+v %+v", got.Policy, got.MCP, got.Run)
	}
	if len(got.Policy.Deny) != 1 || !got.Run.Enabled || got.Run.TimeoutMs != 90000 {
		t.Errorf("not applied: %+v %+v", got.Policy, got.Run)
	}
	f.setClient(`{"policy.confirm": "low"}`)
	if got := f.For("").Policy; got.Confirm != "low" {
		t.Errorf("not tightened: %+v", got)
	}
}

func TestRunForbidden(t *testing.T) {
	const off, on = "run.enabled = false", "run.enabled = true"
	for _, c := range []struct {
		user, project string
		want          bool
	}{{"", "", false}, {on, "", false}, {"run.forbidden = true", "", false}, {off, "", true}, {off, on, true}, {"", off, true}, {on, off, true}} {
		f := newFixture(t, c.user)
		f.setProject(c.project)
		f.setClient(`{"run.enabled": false}`)
		if got := f.For(f.project).Run.Forbidden; got != c.want {
			t.Errorf("%+v: %v", c, got)
		}
	}
}
