package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/assist/llm/llmtest"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

type planOutcome struct {
	wire.Plan
	outcome
}

func planned(t *testing.T, home *testenv.Home, answers string, args ...string) planOutcome {
	t.Helper()
	result := cli(t, home, answers, append([]string{"plan", "--json", "--headless"}, args...)...)
	if result.stdout == "" {
		t.Fatalf("no plan: %s", result.stderr)
	}
	return planOutcome{decode[wire.Plan](t, []byte(result.stdout)), result}
}

func statuses(p wire.Plan) string {
	all := []string{p.Status + ":"}
	for _, step := range p.Steps {
		all = append(all, step.Status)
	}
	return strings.Join(all, " ")
}

func withModel(home *testenv.Home, model *llmtest.Server, more string) {
	home.Put(userSettings, fmt.Sprintf("[ai]\nprovider = 'openai'\nmodel = 'm'\nbaseUrl = '%s'\n%s", model.URL, more))
}

func storedPlans(t *testing.T, home *testenv.Home) (all string) {
	t.Helper()
	files, _ := filepath.Glob(home.Path("~/.local/state/termlsp/plans/*.json"))
	for _, file := range files {
		text, _ := os.ReadFile(file)
		all += string(text)
	}
	return all
}

func TestAPlansStepsFollowItsGraph(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("meet.sh", meet)
	home.Put("plan.json", `{"steps": [
		{"id": "a", "run": "sh meet.sh a b; cd .."}, {"id": "b", "run": "sh meet.sh b a"},
		{"id": "odd-text", "run": "echo '$(touch made); x'", "needs": ["a"]},
		{"id": "both", "run": "echo \"$a $b $odd_text\"; ls meet.sh"},
		{"id": "probe", "run": "false"}, {"id": "then", "run": "true", "when": "probe succeeded"}, {"id": "after", "run": "true", "needs": ["then"]},
		{"id": "else", "console": "$both | export txt out.txt", "when": "probe failed"}]}`)
	declined := planned(t, home, "n\n", "run", "plan.json")
	same(t, "declined", []any{declined.code, declined.Status, home.Read("out.txt")}, []any{1, "declined", ""})
	holds(t, declined.stderr, "else (medium risk; after both, probe; if probe failed)", "$ sh meet.sh b a")
	p := planned(t, home, "y\n", "resume", declined.ID)
	same(t, "statuses", []any{p.code, statuses(p.Plan)}, []any{0, "succeeded: succeeded succeeded succeeded succeeded failed skipped skipped succeeded"})
	same(t, "results stay text", home.Read("out.txt"), "a b $(touch made); x\nmeet.sh\n")
	holds(t, cli(t, home, "", "plan", "list").stdout, p.ID+"  succeeded")
}

func TestAStepsResultIsWholeOrRefused(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("plan.json", `[{"id": "early", "console": "open t; run 'echo [$late]' | get output"}, {"id": "late", "run": "echo x; exit 0"},
		{"id": "twin", "console": "open t; list @term[t] | count"}, {"id": "own", "run": "for long in 1; do echo $long; done"},
		{"id": "long", "run": "seq 30000"}, {"id": "count", "run": "echo \"$long\" | wc -l"},
		{"id": "then", "run": "true", "needs": ["count"]}, {"id": "clean", "run": "true", "when": "then finished"}]`)
	p := planned(t, home, "", "run", "--yes", "plan.json")
	same(t, "results", []any{p.Steps[0].Result, p.Steps[2].Result, p.Steps[3].Needs}, []any{[]any{"[x]"}, 1.0, []string{}})
	same(t, "statuses", statuses(p.Plan), "failed: succeeded succeeded succeeded succeeded succeeded failed skipped succeeded")
	holds(t, p.Steps[5].Error, "the output of long was cut")
	home.Put("plan.json", `[{"id": "a", "run": "true"}, {"id": "b", "console": "'x' | export txt '$a.txt'"}]`)
	holds(t, cli(t, home, "", "plan", "run", "plan.json").stderr, "$a is not filled in")
}

func TestAPlanIsRatedByThePolicy(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put(userSettings, "[policy]\nask = ['touch']\ndeny = ['mkdir']")
	home.Put("blocked.json", `{"reason": {"risk": "none"}, "steps": [{"id": "a", "run": "echo > ran"}, {"id": "b", "console": "open t; run 'mkdir d'"}]}`)
	blocked := planned(t, home, "", "run", "--yes", "blocked.json")
	same(t, "blocked", []any{blocked.code, blocked.Steps[1].Assessment.Risk, home.Read("ran")}, []any{1, "blocked", ""})

	home.Put("plan.json", `[{"id": "a", "run": "touch shown; echo unseen"}, {"id": "b", "run": "touch $a"}]`)
	p := planned(t, home, "y\nn\n", "run", "plan.json")
	same(t, "one yes covers what was shown", statuses(p.Plan), "failed: succeeded failed")
	holds(t, p.stderr, "! policy.ask: your settings ask before this (touch)", "a=unseen touch $a")

	for steps, want := range map[string]string{
		`[{"id": "a", "console": "clik 'b'"}]`: `step "a": column 1: there is no verb "clik"; did you mean click?`,
		`[{"id": "a", "console": "cookies"}]`:  "not for plans", `[{"id": "a", "run": "echo 'b"}]`: "not complete", `[{"id": "a"`: "not JSON",
	} {
		home.Put("bad.json", steps)
		result := cli(t, home, "", "plan", "run", "--yes", "bad.json")
		same(t, "exit code", result.code, 2)
		holds(t, result.stderr, "bad.json: ", want)
	}
	holds(t, cli(t, home, "", "plan", "resume", "../nothing").stderr, "there is no plan")
}

func TestAPlanResumesAfterAKill(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("plan.json", `[{"id": "first", "console": "open api; run 'mkdir sub; cd sub; echo first >> ../log; echo kept' | get output"},
		{"id": "slow", "run": "echo slow >> log; until test -e go; do sleep 0.01; done", "needs": ["first"]},
		{"id": "last", "console": "run @term[api] 'echo last >> ../log'; $first", "needs": ["slow"]}]`)
	cmd := home.Command(binary, "plan", "run", "--yes", "plan.json")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer cmd.Process.Kill() //nolint:errcheck // it is killed below, unless the test fails first
	until(t, "slow step", func() bool { return strings.Contains(home.Read("log"), "slow") })
	id := decode[[]wire.Plan](t, []byte(cli(t, home, "", "plan", "list", "--json").stdout))[0].ID
	holds(t, cli(t, home, "", "plan", "resume", "--yes", id).stderr, "is running already")
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	home.Put("go", "")

	refused := planned(t, home, "n\ny\n", "resume", id)
	same(t, "without a yes", []any{refused.code, statuses(refused.Plan)}, []any{1, "cancelled: succeeded cancelled pending"})
	holds(t, refused.stderr, "step slow was cut off")
	p := planned(t, home, "y\ny\n", "resume", id)
	same(t, "resumed", []any{p.code, home.Read("log"), p.Steps[2].Result}, []any{0, "first\nslow\nslow\nlast\n", []any{"kept"}})
}

func TestAPlanRollsBackInReverse(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("plan.json", `[{"id": "b", "run": "echo B", "needs": ["a"], "rollback": "echo undo $b >> log"},
		{"id": "a", "run": "true", "rollback": {"run": "echo undo a >> log"}}, {"id": "c", "run": "cat nothing", "needs": ["b"], "rollback": "echo undo c >> log"}]`)
	p := planned(t, home, "y\nn\n", "run", "plan.json")
	same(t, "declined", []any{p.code, p.Status, home.Read("log")}, []any{1, "failed", ""})
	holds(t, p.Report, "cat: nothing: No such file", "termlsp plan rollback "+p.ID)
	undone := planned(t, home, "y\n", "rollback", p.ID)
	same(t, "undone", []any{undone.code, statuses(undone.Plan), home.Read("log")}, []any{0, "rolledBack: rolledBack rolledBack failed", "undo B\nundo a\n"})

	home.Put("plan.json", `[{"id": "make", "run": "echo made > out", "rollback": "echo > out"}, {"id": "fill", "run": "echo filled >> out", "needs": ["make"], "rollback": "false"},
		{"id": "gate", "run": "test -e go", "needs": ["fill"]}]`)
	p = planned(t, home, "", "run", "--yes", "plan.json")
	same(t, "past a rollback that fails", []any{p.code, statuses(p.Plan)}, []any{1, "failed: rolledBack succeeded failed"})
	home.Put("go", "")
	same(t, "what built on it runs again", []any{planned(t, home, "", "resume", "--yes", p.ID).code, home.Read("out")}, []any{0, "made\nfilled\n"})
}

func TestStepsShareOnlyWhatTheyName(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("plan.json", `[{"id": "v", "run": "export STAGE=x; echo 12"}, {"id": "read", "run": "echo \"for v, v=$v $((v + 1)) ${#v} [$STAGE]\""},
		{"id": "t", "console": "open t"}, {"id": "one", "console": "run 'echo 1'", "needs": ["t"]}, {"id": "two", "console": "run 'echo 2'", "needs": ["t"]},
		{"id": "u", "console": "open u; run 'echo broken; false'", "needs": ["t"]}, {"id": "why", "console": "output", "when": "u failed"},
		{"id": "stray", "console": "run 'true'", "needs": ["read"]},
		{"id": "never", "run": "true", "when": "v failed"}, {"id": "handler", "run": "true", "when": "stray failed", "needs": ["never"]}]`)
	p := planned(t, home, "", "run", "--yes", "plan.json")
	same(t, "results", []any{p.Steps[1].Result, p.Steps[6].Result}, []any{"for v, v=12 13 2 []", "broken"})
	same(t, "statuses", statuses(p.Plan), "failed: succeeded succeeded succeeded succeeded succeeded failed succeeded failed skipped skipped")
}

func TestResumeKeepsARepair(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	withModel(home, llmtest.New(t, llmtest.Reply{Text: `{"console": "send 'echo up; cat'; wait up"}`}), "")
	home.Put("plan.json", `[{"id": "term", "console": "open s"}, {"id": "serve", "console": "run false", "needs": ["term"]}, {"id": "gate", "run": "test -e go", "needs": ["serve"]}]`)
	p := planned(t, home, "y\ny\nn\n", "run", "plan.json")
	home.Put("go", "")
	same(t, "statuses", statuses(p.Plan)+"; "+statuses(planned(t, home, "", "resume", "--yes", p.ID).Plan), "failed: succeeded succeeded failed; succeeded: succeeded succeeded succeeded")
}

func TestACheckpointHoldsNoSecret(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("token", "API_KEY=result12345678")
	home.Put("plan.json", `[{"id": "a", "run": "cat token"}, {"id": "b", "run": "test -e go && echo \"$a\" DB_PASSWORD=written12345678 > out"}]`)
	p := planned(t, home, "", "run", "--yes", "plan.json")
	lacks(t, storedPlans(t, home), "result12345678", "written12345678")
	home.Put("go", "")
	written := home.Read("plan.json")
	home.Put("plan.json", "")
	holds(t, planned(t, home, "", "resume", "--yes", p.ID).stderr, `step "b" held a secret`)
	home.Put("plan.json", written)
	same(t, "resumed", []any{planned(t, home, "", "resume", "--yes", p.ID).code, home.Read("out")}, []any{0, "API_KEY=result12345678 DB_PASSWORD=written12345678\n"})
}

func TestAFailedStepGetsOneRepairWhichIsRemembered(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("notes.txt", "hello")
	home.Put("plan.json", `[{"id": "read", "run": "cat ntoes.txt"}]`)
	model := llmtest.New(t, llmtest.Reply{Text: `{"run": "cat still-wrong"}`})
	withModel(home, model, "autoHelp = false")
	holds(t, planned(t, home, "", "run", "--yes", "plan.json").Report, "For read, try `cat notes.txt`")
	same(t, "nothing is sent unasked", len(model.Requests()), 0)
	withModel(home, model, "")
	same(t, "a bad repair", []any{planned(t, home, "", "run", "--yes", "plan.json").Status, len(model.Requests())}, []any{"failed", 1})
	holds(t, model.Requests()[0].User, "ntoes.txt: No such file", "cat notes.txt")

	model.Script(llmtest.Reply{Text: "Try:\n```json\n{\"run\": \"cat notes.txt\"}\n```"})
	same(t, "declined", planned(t, home, "y\nn\n", "run", "plan.json").Status, "failed")
	p := planned(t, home, "y\ny\n", "run", "plan.json")
	same(t, "repaired", []any{p.Status, p.Steps[0].Repair, p.Steps[0].Result}, []any{"succeeded", "cat notes.txt", "hello"})

	asked := len(model.Requests())
	again := planned(t, home, "", "run", "--yes", "plan.json")
	same(t, "from memory", []any{again.Status, len(model.Requests())}, []any{"succeeded", asked})
	holds(t, again.stderr, "a repair from an earlier plan")

	model.Script(llmtest.Reply{Text: `{"steps": [{"id": "a", "run": "true"}]}`})
	holds(t, cli(t, home, "", "console", "--yes", "-c", "read my notes").stdout, "| a    | succeeded |")
	holds(t, model.Requests()[asked].User, `{"run":"cat notes.txt"} worked in its place`, "read my notes")
}

func TestAModelsPlanIsChecked(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	holds(t, cli(t, home, "", "plan", "do something").stderr, "no AI provider")
	holds(t, scripted(t, home, "run git status").stderr, "column 9: one argument too many", "no AI provider")
	loop := llmtest.Reply{Text: `{"steps": [{"id": "a", "run": "true", "needs": ["a"]}]}`}
	model := llmtest.New(t, loop, llmtest.Reply{Text: `{"steps": [{"id": "a", "run": "true"}]}`}, loop)
	withModel(home, model, "")
	same(t, "corrected", planned(t, home, "", "--yes", "use API_KEY=abcd1234efgh").Status, "succeeded")
	holds(t, model.Requests()[1].User, "cycle: a → a")
	lacks(t, model.Requests()[0].Body+storedPlans(t, home), "abcd1234efgh")
	holds(t, cli(t, home, "", "plan", "--yes", "again").stderr, "no valid plan", "cycle")
}

func TestEditorsRunPlans(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	e := newAgent(t, home, nil)
	steps := json.RawMessage(`{"steps": [{"id": "a", "run": "echo started; test -e go || sleep 600"}]}`)
	created := call[wire.Plan](e, wire.PlanCreate, object{"plan": steps})
	same(t, "created", []any{statuses(created), created.Steps[0].Assessment.Risk}, []any{"pending: pending", "low"})
	running := e.begin(wire.PlanResume, object{"id": created.ID})
	holds(t, e.asked(wire.CommandConfirm, object{"approved": true})["command"].(string), "$ echo started")
	e.await("output", func() bool { return len(seen[wire.PlanProgress](e, wire.PlanDidProgress)) == 2 })
	e.notify("$/cancelRequest", object{"id": running})
	same(t, "code", e.reply(running).Error.Code, -32800)
	same(t, "events", seen[wire.PlanProgress](e, wire.PlanDidProgress), []wire.PlanProgress{
		{PlanID: created.ID, StepID: "a", Status: "running"}, {PlanID: created.ID, StepID: "a", Status: "running", Text: "started\n"}, {PlanID: created.ID, StepID: "a", Status: "cancelled"},
	})
	same(t, "malformed", e.refused(wire.PlanRun, object{"plan": object{"steps": 1}}).Data.Reason, "badPlan")
	home.Put("go", "")
	same(t, "resumed elsewhere", planned(t, home, "", "resume", "--yes", created.ID).Status, "succeeded")
}

func TestAStepThatMayHaveRunIsNotRepeatedUnasked(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	home.Put("~/.bashrc", "unset __termlsp_output_mark") // The shell sends no start mark.
	home.Put("die.sh", "echo ran >>log; kill -9 $1")
	home.Put("plan.json", `{"steps": [{"id": "a", "run": "sh die.sh $$"}]}`)
	first := planned(t, home, "", "run", "--yes", "plan.json")
	holds(t, first.Steps[0].Error, "may have run")
	second := planned(t, home, "n\n", "resume", first.ID)
	holds(t, second.stderr, "may have done its work")
	same(t, "ran", home.Read("log"), "ran\n")
}
