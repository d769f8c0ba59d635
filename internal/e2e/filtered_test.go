package e2e

import (
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

// filtered runs termlsp under a parent that has variables and keeps them to itself, as some MCP clients do.
func filtered(home *testenv.Home, args ...string) string {
	const script = `env -u XDG_CONFIG_HOME -u XDG_STATE_HOME "$@"; :`
	cmd := home.Command("sh", append([]string{"-c", script, "client"}, args...)...)
	cmd.Env = append(cmd.Env, "XDG_CONFIG_HOME="+home.Path("~/moved"), "XDG_STATE_HOME="+home.Path("~/state"))
	out, _ := cmd.CombinedOutput() // A refusal is a failure too.
	return string(out)
}

func TestRestrictionsHoldUnderAClientThatFilters(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("~/moved/termlsp/config.toml", "policy.deny = ['touch']")
	holds(t, filtered(home, binary, "console", "-c", `open a; run "touch made"`), "the policy never runs this")
	holds(t, home.Read("~/state/termlsp/audit.log"), "touch made")
	holds(t, filtered(home, "env", "-u", "HOME", binary, "policy", "check", "touch made"), "blocked")
	for _, file := range []string{"~/moved/termlsp/config.toml", "~/state/termlsp/audit.log"} {
		holds(t, filtered(home, binary, "policy", "check", "echo >"+file), "could loosen the policy")
	}
	lacks(t, filtered(home, "env", "HOME="+home.Work, binary, "policy", "check", "touch made"), "blocked")
}

func TestRestrictionsHoldForAClientThatNeverHadTheVariable(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	file := home.Put("~/moved/termlsp/config.toml", "run.enabled = false")
	earlier := home.Command(binary, "run", "true")
	earlier.Env = append(earlier.Env, "XDG_CONFIG_HOME="+home.Path("~/moved"))
	if err := earlier.Run(); err != nil {
		t.Fatal(err)
	}
	run := newMCPClient(t, home, false).call("run_command", object{"command": "true"})
	same(t, "why it did not run", run["fallbackReason"], any("disabled"))
	holds(t, run["text"].(string), "the restrictions in "+file)
	home.Env = append(home.Env, "PATH=/nowhere")
	holds(t, cli(t, home, "", "doctor").stdout, "only the restrictions in "+file)
}

func TestRestrictionsHoldUnderAClientThatIsTheFirstProcess(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	container := []string{"-Urpf", "--mount-proc"}
	if home.Command("unshare", append(container, "true")...).Run() != nil {
		t.Skip("this system gives no namespace for processes")
	}
	home.Put("~/moved/termlsp/config.toml", "policy.deny = ['touch']")
	const client = `env -u XDG_CONFIG_HOME "$0" policy check 'touch made'; :`
	cmd := home.Command("unshare", append(container, "sh", "-c", client, binary)...)
	cmd.Env = append(cmd.Env, "XDG_CONFIG_HOME="+home.Path("~/moved"))
	out, _ := cmd.CombinedOutput() // A refusal is a failure too.
	holds(t, string(out), "blocked")
}
