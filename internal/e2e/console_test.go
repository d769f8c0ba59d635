package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

const userSettings = "~/.config/termlsp/config.toml"

func scripted(t *testing.T, home *testenv.Home, script string, flags ...string) outcome {
	t.Helper()
	result := cli(t, home, "", append([]string{"console", "--json", "--headless", "-c", script}, flags...)...)
	result.stdout = strings.TrimSpace(result.stdout)
	return result
}

// meet succeeds only while `sh meet.sh B A` runs beside `sh meet.sh A B`.
const meet = `touch "$1.began"; until test -e "$2.began"; do sleep 0.01; done; echo "$1"`

func TestTheConsoleRunsInSeveralTerminals(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("meet.sh", meet)
	const both = `open api; run "ME=a OTHER=b"; open api2; run "ME=b OTHER=a"; `
	same(t, "side by side", scripted(t, home, both+`run @all "sh meet.sh $ME $OTHER" | get output`), outcome{0, `["a","b"]`, ""})
	for target, want := range map[string]string{
		"": `["b"]`, "@background": `["a"]`, "@term[0]": `["a"]`, "@term[API]": `["a"]`, "@term[ap]": `["a","b"]`, `@term[/\d/]`: `["b"]`,
	} {
		same(t, target, scripted(t, home, both+"run "+target+` "echo $ME" | get output`).stdout, want)
	}
	same(t, "an exit code is a value", scripted(t, home, both+`$r = run @all "test $ME = a" && run "touch reached"; $r | get exitCode`), outcome{0, "[0,1]", ""})
	same(t, "reached", home.Read("reached")+scripted(t, home, `open a; run "ls reached" | get exitCode`).stdout, "[2]")

	spoilt := scripted(t, home, both+`send @term[api] "cat"; run @all "echo $ME" | get output`)
	same(t, "one busy terminal", []any{spoilt.code, spoilt.stdout}, []any{1, `["b"]`})
	holds(t, spoilt.stderr, "api: the terminal is busy")
	holds(t, scripted(t, home, both+`run "exec true"; run "touch elsewhere"`).stderr, "api2: the terminal has ended")
	holds(t, scripted(t, home, both+`close @term[api2]; run @term[api2] "true"`).stderr, "@term[api2] matches no terminal; name one of: api")
}

func TestTheConsoleTalksToARunningCommand(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("serve.sh", "echo $$ > pid; echo listening; while read -r word; do echo got $word; done")
	home.Put("job.sh", "true\nnowhere\n")
	result := scripted(t, home, `open a; send "sh serve.sh"; wait "listening"; send "one"; wait /^got o/; output`)
	same(t, "output", result, outcome{0, `"listening\none\ngot one"`, ""})
	pid, _ := strconv.Atoi(strings.TrimSpace(home.Read("pid")))
	until(t, "end of the server", func() bool { return pid > 0 && !alive(pid) })

	same(t, "ctrl-c", scripted(t, home, `open a; send "sh serve.sh"; wait "listening"; send ctrl-c; wait | get exitCode`).stdout, "[130]")
	same(t, "a restart", scripted(t, home, `open a; send "sh serve.sh"; wait "listening"; send ctrl-c; run "echo next" | get output`), outcome{0, `["next"]`, ""})
	holds(t, scripted(t, home, `open a; send "echo broken"; wait "listening"`).stderr, `"listening" was not printed; the output ends: broken`)
	holds(t, scripted(t, home, `open a; send "sh serve.sh"; wait "never" 50ms`).stderr, "still waiting after 50ms")
	holds(t, scripted(t, home, `open a; run "bash job.sh"; errors`).stdout, `"file":"job.sh","line":2`)
}

func TestTheConsoleIsUnderThePolicy(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put(userSettings, "[policy]\nask = ['touch']\ndeny = ['mkdir']")
	const script = `open a; run "touch made"; run "mkdir dir"; run "ls" | get output`
	declined := scripted(t, home, script)
	same(t, "with no answer", []any{declined.code, declined.stdout}, []any{1, `[""]`})
	holds(t, declined.stderr, "touch made", "--yes gives one", "never runs this")
	same(t, "with a yes", cli(t, home, "y\n", "console", "--json", "-c", script).stdout, `["made"]`+"\n")
	same(t, "--yes lifts no block", scripted(t, home, script, "--yes").stdout, `["made"]`)
	holds(t, scripted(t, home, `"x" | export txt ~/.config/termlsp/config.toml`).stderr, "was not written")

	broken := scripted(t, home, `open a; run "echo > ran" | sort a b`)
	same(t, "a syntax error", []any{broken.code, home.Read("ran")}, []any{2, ""})
	holds(t, broken.stderr, "column 28:", "\n  "+strings.Repeat(" ", 27)+"^")
	home.Put(".termlsp.toml", "run.enabled = false")
	holds(t, scripted(t, home, "open a").stderr, "run.enabled")
}

func TestTheConsoleDeliversValues(t *testing.T) {
	t.Parallel()
	home, posted := testenv.NewHome(t), make(chan string, 1)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		posted <- r.URL.Path + " " + string(body)
	}))
	defer hook.Close()
	home.Put(userSettings, fmt.Sprintf("[[console.webhooks]]\nname = 'team'\nurl = '%s/private-path'", hook.URL))
	home.Put("~/bin/wl-copy", "#!/bin/sh\ncat > copied")
	home.Put("~/bin/notify-send", "#!/bin/sh\nprintf '%s|' \"$@\" > notified")
	home.Env = append(home.Env, "PATH="+home.Path("~/bin")+":/usr/bin:/bin")
	const text = "=$(id) API_KEY=abcd1234efgh"
	result := cli(t, home, "'"+text+"' | export csv out.csv | copy |\n notify '-t' | webhook team\n", "console")
	same(t, "result", []any{result.code, result.stdout}, []any{0, ""})
	same(t, "files", []string{home.Read("out.csv"), home.Read("copied"), home.Read("notified")}, []string{"'" + text + "\n", text, "--|-t|=$(id) API_KEY=[REDACTED]|"})
	same(t, "posted", <-posted, `/private-path {"text":"=$(id) API_KEY=[REDACTED]","value":"=$(id) API_KEY=[REDACTED]"}`)
	hook.Close()
	failed := scripted(t, home, `1 | webhook team`).stderr
	holds(t, failed, "team cannot be reached")
	lacks(t, failed, "private-path")
}

func TestTheConsoleAtAPrompt(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put(userSettings, "[policy]\nask = ['touch']")
	p := newPane(t, home, "sh", "-c", `trap : INT; "$0" console; "$0" console`, binary)
	p.ends("termlsp>")
	p.keys("open api\rru\t@te\t\"echo é$((6 * 7)); sleep 600\"\r") // typed ahead
	p.shows("é42")
	p.tmux("send-keys", "C-c")
	p.ends("cancelled", "termlsp>")
	p.keys("run \"touch a\" |\rcount\r")
	p.ends("[y/N]")
	p.keys("y\r")
	p.ends("y", "1", "termlsp>")
	p.keys(" 'private'\r'API_KEY=abcd1234efgh'\r\x04")
	p.ends("Ctrl-D leaves", "termlsp>")
	p.keys("\x12sleep\r")
	p.ends(`termlsp> run @term[api] "echo é$((6 * 7)); sleep 600"`)
	holds(t, p.tmux("capture-pane", "-p", "-e"), "\x1b[1mrun", "\x1b[34m@term[api]")
	lacks(t, home.Read("~/.local/state/termlsp/console-history"), "private", "abcd1234efgh")
}

func TestTheConsoleSeesWrappedTerminals(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("~/.bashrc", "PS1='ready> '")
	p := newPane(t, home, binary, "shell")
	p.ends("ready>")
	holds(t, scripted(t, home, `output @term[0]; run "echo no"`).stderr, "matches no terminal; name one of: bash")
	same(t, "named", scripted(t, home, `run @term[bash] "echo $((6 * 7))" | get output`), outcome{0, `["42"]`, ""})
	p.ends("42", "ready>")
	holds(t, scripted(t, home, `close @active`).stderr, "your own terminal")
	p.keys(binary + " console -c 'list | count'\r")
	p.ends("0", "ready>") // not the terminal that it runs in
}

func (e *editor) evaluates(script string) wire.Evaluation {
	e.t.Helper()
	return call[wire.Evaluation](e, wire.ConsoleEvaluate, object{"script": script})
}

// gives is the value of a script that must have no errors, as JSON.
func (e *editor) gives(script string) string {
	e.t.Helper()
	reply := call[struct {
		Value  json.RawMessage
		Errors []string
	}](e, wire.ConsoleEvaluate, object{"script": script})
	if len(reply.Errors) > 0 {
		e.t.Fatalf("%s: %q", script, reply.Errors)
	}
	return string(reply.Value)
}

func (e *editor) failsWith(script, want string) {
	e.t.Helper()
	holds(e.t, strings.Join(e.evaluates(script).Errors, "\n"), want)
}

func TestEditorsEvaluate(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	newEditor(t, home, nil).failsWith("open a", "run.enabled")
	e := newAgent(t, home, nil)
	e.gives(`open a; $r = run "echo one"`)
	same(t, "a variable lasts", e.gives(`$r[0].output`), `"one"`)
	e.do(wire.ConsoleEvaluate, object{"script": `run "echo two"`, "partialResultToken": 1})
	same(t, "streamed", seen[wire.ProgressParams](e, wire.Progress)[0].Value.Text, "two\n")
	holds(t, e.refused(wire.ConsoleEvaluate, object{"script": `run "a`}).Message, "column 5")
}
