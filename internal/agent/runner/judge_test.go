package runner_test

import (
	"context"
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/termlsp/termlsp/internal/agent/grants"
	"github.com/termlsp/termlsp/internal/agent/runner"
	"github.com/termlsp/termlsp/internal/record"
)

// answered runs a line whose question, if it has one, gets an answer.
func answered(t *testing.T, r *runner.Runner, line string, answer record.Answer) (result record.Run, asked bool) {
	t.Helper()
	confirm := func(context.Context, record.Confirmation) record.Answer {
		asked = true
		return answer
	}
	result, err := r.Start(runner.Request{Line: line, Confirm: confirm})(t.Context(), runner.Wait{})
	if err != nil {
		t.Fatal(err)
	}
	return result, asked
}

func TestAnAgentClearsUpAfterItselfUnasked(t *testing.T) {
	r, home, _ := start(t)
	t.Setenv("TMPDIR", t.TempDir())
	unasked := func(line string) string {
		t.Helper()
		result, asked := answered(t, r, line, record.No)
		if asked || result.Command == nil || result.Command.Failed() {
			t.Fatalf("%s: %+v", line, result)
		}
		words := strings.Fields(result.Command.Output)
		return strings.Join(words[max(0, len(words)-1):], "")
	}
	unasked(`sleep 600 & server=$!; scratch=$(mktemp -d "$TMPDIR/a.XXXXXX"); mkdir "$TMPDIR/named"`)
	unasked(`kill $server && rm -r "$scratch" "$TMPDIR/named"`)
	unasked("rm -r " + unasked(`mktemp -d "$TMPDIR/b.XXXXXX"`))
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("these are left: %v", left)
	}
	unasked("kill " + unasked("(sleep 600 & echo $!)"))

	theirs := home.Command("sleep", "600")
	if err := theirs.Start(); err != nil {
		t.Fatal(err)
	}
	defer theirs.Wait()         //nolint:errcheck // it is killed
	defer theirs.Process.Kill() //nolint:errcheck // it may have ended
	for _, pid := range []string{strconv.Itoa(theirs.Process.Pid), unasked("echo $$")} {
		if !r.Assess("kill "+pid, home.Work, "").RequiresConfirmation {
			t.Errorf("kill %s needs no yes", pid)
		}
	}
}

func TestAGrantIsNarrowAndCanBeRevoked(t *testing.T) {
	r, home, _ := start(t)
	const line = "API_TOKEN=tangerine-4711-walrus rm -f dir/.bashrc.d"
	home.Put("dir/a", "")
	answered(t, r, "rm -f dir/x", record.Always)
	answered(t, r, line, record.Always)
	answered(t, r, `eval "$(echo true)"`, record.Always)
	all, err := grants.List()
	if err != nil || len(all) != 2 || strings.Contains(all[0].Command+all[1].Command, "walrus") {
		t.Fatalf("the grants are %+v, %v", all, err)
	}
	if _, asked := answered(t, r, line, record.No); asked {
		t.Error("a line that has been granted asks")
	}
	if _, asked := answered(t, r, strings.Replace(line, "walrus", "walnut", 1), record.No); !asked {
		t.Error("a grant covers a line that only looks the same once it is masked")
	}
	if grants.Revoke([]string{all[1].ID, "nonsense"}) == nil || grants.Revoke([]string{all[1].ID}) != nil {
		t.Error("only a known id can be revoked")
	}
	if _, asked := answered(t, r, line, record.No); !asked {
		t.Error("a grant that has been revoked still holds")
	}

	for target, want := range map[string]record.Risk{home.Put("~/.ssh/x", "") + "/..": record.HighRisk, "/etc": record.Blocked} {
		if err := os.RemoveAll(home.Path("dir")); err != nil {
			t.Fatal(err)
		}
		if err := os.Symlink(target, home.Path("dir")); err != nil {
			t.Fatal(err)
		}
		if got := r.Assess("rm -f dir/x", home.Work, ""); got.Risk != want || got.RequiresConfirmation != (want == record.HighRisk) {
			t.Errorf("once dir leads to %s: %+v", target, got)
		}
	}
}
