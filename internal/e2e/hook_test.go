package e2e

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

// claudeEvent runs a line, and returns what Claude Code would then send to a hook. dir is where it says its shell is.
func claudeEvent(home *testenv.Home, dir, line string) object {
	cmd := home.Command("bash", "-c", line)
	began := time.Now()
	output, err := cmd.CombinedOutput()
	event := object{
		"hook_event_name": "PostToolUse", "cwd": home.Path(dir), "tool_name": "Bash", "tool_input": object{"command": line},
		"duration_ms": time.Since(began).Milliseconds(),
	}
	if err != nil {
		event["hook_event_name"] = "PostToolUseFailure"
		event["error"] = fmt.Sprintf("Exit code %d\n%s", cmd.ProcessState.ExitCode(), output)
	} else {
		event["tool_response"] = object{"stdout": string(output), "stderr": "", "interrupted": false}
	}
	return event
}

func sendHook(t *testing.T, home *testenv.Home, event object) {
	t.Helper()
	same(t, "the hook's outcome", cli(t, home, compact(t, event), "hook"), outcome{})
}

func TestAnAgentsOwnShellGivesAndClearsProblems(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "python3")
	home := testenv.NewHome(t)
	home.Put("api/prices.py", "TAX = 19\nPOST = 5\n")
	home.Put("api/test_prices.py", pricesTests)
	e := newEditor(t, home, nil)
	const line = "cd api && " + runTests
	sendHook(t, home, claudeEvent(home, ".", line))
	e.marked("api/test_prices.py", 7)
	newEditor(t, home, nil).marked("api/test_prices.py", 7)
	holds(t, cli(t, home, "", "history", "--json").stdout, runTests, `"origin":"agent"`)

	home.Put("api/prices.py", "TAX = 20\nPOST = 5\n\n")
	cut := claudeEvent(home, "api", line)
	cut["tool_response"] = object{"stdout": "..\n\n... [90 lines truncated] ...\n\n\n---\nRan 2 tests in 0.001s\n\nOK"}
	early := claudeEvent(home, "api", line)
	early["duration_ms"] = time.Hour.Milliseconds()
	withoutCode := claudeEvent(home, ".", line)
	withoutCode["tool_response"] = withoutCode["tool_response"].(object)["stdout"]
	for name, event := range map[string]object{"a cut run": cut, "an earlier run": early, "Codex's bare event": withoutCode} {
		sendHook(t, home, event)
		same(t, "the problems after "+name, cli(t, home, "", "errors").stdout, "api/"+taxProblem)
	}

	sendHook(t, home, claudeEvent(home, "api", line))
	e.marked("api/test_prices.py")
	same(t, "the problems after a pass", cli(t, home, "", "errors").stdout, "")
}

func TestTheHookKeepsSecretsAndSettings(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	putPrices(t, home)
	const secret = "plum-Velvet-81-kettle"
	home.Put(".env", "DB_PASSWORD="+secret+"\n")
	sendHook(t, home, claudeEvent(home, ".", "cut -d= -f2 .env; echo kept-word; false"))
	holds(t, filesBelow(home.Dir), "kept-word")
	lacks(t, filesBelow(home.Dir), secret)

	home.Put("~/.config/termlsp/config.toml", "[history]\nenabled = false\n")
	e := newEditor(t, home, nil)
	e.do("terminal/list", nil)
	sendHook(t, home, claudeEvent(home, ".", runTests))
	e.marked("test_prices.py", 10, 7)
	lacks(t, filesBelow(home.Dir), "unittest", "AssertionError")
	mendPrices(home)
	sendHook(t, home, claudeEvent(home, ".", runTests))
	e.marked("test_prices.py")
}

func TestTheHookNeverFailsOrHoldsTheAgent(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	const log = "~/.local/state/termlsp/termlsp.log"
	for input, why := range map[string]string{
		`{"cwd":`: "not a hook's JSON", "{}": "no hook_event_name", strings.Repeat("x", 17<<20): "over 16 MiB",
	} {
		same(t, why, cli(t, home, input, "hook", "--unknown", "word"), outcome{})
		holds(t, home.Read(log), why)
	}

	putPrices(t, home)
	e := newEditor(t, home, nil)
	e.do("terminal/list", nil)
	if err := e.cmd.Process.Signal(syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	defer e.cmd.Process.Signal(syscall.SIGCONT) //nolint:errcheck // It is only for a test that has failed.
	// The limits are the subject here, so they are not raised.
	home.Env = slices.DeleteFunc(home.Env, func(v string) bool { return strings.HasPrefix(v, "TERMLSP_PATIENCE=") })
	event := claudeEvent(home, ".", runTests)
	until(t, "a hook that has had the time", func() bool {
		sendHook(t, home, event)
		return cli(t, home, "", "errors").stdout != ""
	})
	if err := e.cmd.Process.Signal(syscall.SIGCONT); err != nil {
		t.Fatal(err)
	}
	e.marked("test_prices.py", 10, 7)

	endless := home.Command(binary, "hook")
	if _, err := endless.StdinPipe(); err != nil {
		t.Fatal(err)
	}
	same(t, "the error with an input that never ends", endless.Run(), nil)
	holds(t, home.Read(log), "run out of time")
}

func TestSettingUpAgents(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	holds(t, cli(t, home, "", "setup", "claude-code").stdout, home.Path("~/.claude.json"), home.Path("~/.claude/settings.json"), "PostToolUseFailure")
	holds(t, cli(t, home, "", "setup", "codex").stdout, home.Path("~/.codex/config.toml"), "SSH_AUTH_SOCK")
	same(t, "what printing has written", filesBelow(home.Dir), "")

	home.Env = append(home.Env, "CLAUDE_CONFIG_DIR="+home.Path("~/claude"), "CODEX_HOME="+home.Path("~/codex"))
	home.Put("~/claude/settings.json", "{,}")
	refused := cli(t, home, "", "setup", "claude-code", "--write")
	holds(t, refused.stderr, "nothing is changed", "settings.json: line 1")
	same(t, "the files after a refusal", filesBelow(home.Dir), "{,}")

	const mine = "{\n\t\"model\": \"opus\"\n}\n"
	home.Put("~/claude/settings.json", mine)
	holds(t, cli(t, home, "", "setup", "claude-code", "--write").stdout, "settings.json.bak", "Restart Claude Code")
	same(t, "the backup", home.Read("~/claude/settings.json.bak"), mine)
	holds(t, home.Read("~/claude/.claude.json"), `"mcpServers"`)
	before := filesBelow(home.Dir)
	holds(t, cli(t, home, "", "setup", "claude-code", "--write").stdout, "has termlsp already")
	same(t, "the files after a second time", filesBelow(home.Dir), before)

	// The line that Codex is given must start a program whose path has a space and a quote.
	program := home.Path("~/Ann's bin/termlsp")
	home.Put("~/Ann's bin/other", "")
	if out, err := home.Command("cp", binary, program).CombinedOutput(); err != nil {
		t.Fatal(string(out), err)
	}
	setup := home.Command(program, "setup", "codex", "--write")
	setup.Env = append(setup.Env, "PATH=")
	same(t, "the error of the set-up", setup.Run(), nil)
	hooks := decode[struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}](t, []byte(home.Read("~/codex/hooks.json")))
	line := hooks.Hooks["PostToolUse"][0].Hooks[0].Command
	holds(t, line, "Ann")
	hook := home.Command("sh", "-c", line)
	hook.Stdin = strings.NewReader(compact(t, claudeEvent(home, ".", "echo through-the-hook")))
	same(t, "the error of the hook", hook.Run(), nil)
	holds(t, cli(t, home, "", "history").stdout, "through-the-hook")
}
