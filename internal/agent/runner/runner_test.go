package runner_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/termlsp/termlsp/internal/agent/audit"
	"github.com/termlsp/termlsp/internal/agent/runner"
	"github.com/termlsp/termlsp/internal/app"
	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/internal/record"
)

func start(t testing.TB) (r *runner.Runner, home *testenv.Home, stop func()) {
	home = testenv.NewHome(t)
	for _, entry := range append(home.Env, "XDG_STATE_HOME=", "XDG_CONFIG_HOME=") {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
	settings := config.NewStore(home.Put("~/config.toml", "run.maxPerMinute = 1000000"), func(problem config.Problem) { t.Error(problem) })
	a := app.New(app.Options{Role: app.AgentSidecar, Settings: settings})
	a.Core.SetRoots([]string{home.Work})
	r = a.Runner
	stop = sync.OnceFunc(a.Close)
	t.Cleanup(stop)
	return r, home, stop
}

func run(ctx context.Context, r *runner.Runner, request runner.Request) record.Run {
	request.Confirm = func(context.Context, record.Confirmation) record.Answer { return record.Once }
	result, _ := r.Start(request)(ctx, runner.Wait{})
	return result
}

// descriptors returns what this process has open.
func descriptors() (targets []string) {
	links, _ := filepath.Glob("/proc/self/fd/*")
	for _, link := range links {
		if target, err := os.Readlink(link); err == nil {
			targets = append(targets, target)
		}
	}
	return targets
}

func TestAThousandRunsLeaveNothing(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("it counts processes and descriptors in /proc")
	}
	warm, _, stopWarm := start(t) // so that the runtime's own descriptors are open
	run(t.Context(), warm, runner.Request{Line: "true"})
	stopWarm()
	before := descriptors()
	r, home, stop := start(t)
	var workers sync.WaitGroup
	for worker := range 8 {
		workers.Go(func() {
			random := rand.New(rand.NewPCG(1, uint64(worker)))
			for i := range 125 {
				mark, code := fmt.Sprintf("w%d-%d", worker, i), random.IntN(100)
				request, want := runner.Request{Line: fmt.Sprintf("sh -c 'echo %s; exit %d'", mark, code)}, record.Finished
				ctx, cancel := context.WithCancel(t.Context())
				soon, stopped := time.Duration(1+random.IntN(20_000))*time.Microsecond, random.IntN(10)
				if stopped < 2 {
					request.Line = fmt.Sprintf("sh -c 'echo %s; sleep 600 & sleep 600'", mark)
				}
				switch stopped {
				case 0:
					request.Timeout, want = soon, record.TimedOut
				case 1:
					time.AfterFunc(soon, cancel)
				}
				got := run(ctx, r, request)
				cancel()
				switch {
				case stopped == 1 && got.Command == nil: // before it started
				case got.Status != want:
					t.Errorf("%s: %s: %s", request.Line, got.Status, got.Message)
				case stopped < 2 && strings.Contains(strings.Replace(got.Command.Output, mark, "", 1), fmt.Sprint("-", i-1)):
					t.Errorf("%s printed %q", request.Line, got.Command.Output)
				case stopped >= 2 && (got.Command.Output != mark || *got.Command.ExitCode != code):
					t.Errorf("%s printed %q, and exited with %d", request.Line, got.Command.Output, *got.Command.ExitCode)
				}
			}
		})
	}
	workers.Wait()
	strays := func(name string) (found []string) {
		dirs, _ := filepath.Glob("/proc/[0-9]*")
		for _, dir := range dirs {
			comm, _ := os.ReadFile(dir + "/comm")
			if cwd, _ := os.Readlink(dir + "/cwd"); cwd == home.Work && strings.Contains(string(comm), name) {
				found = append(found, dir)
			}
		}
		return found
	}
	if left := strays("sleep"); len(left) > 0 || r.Summary().Runs != 1000 {
		t.Errorf("after %d runs, these go on: %v", r.Summary().Runs, left)
	}
	stop()
	if left := strays(""); len(left) > 0 || len(descriptors()) != len(before) {
		t.Errorf("left: %v\nopen before: %v\nopen after: %v", left, before, descriptors())
	}
	goleak.VerifyNone(t)
}

func TestATypedCommandIsNeverTypedAgain(t *testing.T) {
	r, home, _ := start(t)
	home.Put("~/.bashrc", "")
	run(t.Context(), r, runner.Request{Line: "unset __termlsp_output_mark"}) // The shell sends no start mark from here on.
	got := run(t.Context(), r, runner.Request{Line: "echo silent >>log; false"})
	if got.Status != record.Finished || !got.Command.Failed() {
		t.Errorf("with only its end marked: %s: %s", got.Status, got.Message)
	}
	got = run(t.Context(), r, runner.Request{Line: "echo fatal >>log; kill -9 $$"})
	if got.Status != record.Failed || !strings.Contains(got.Message, "may have run") {
		t.Errorf("with no mark: %s: %s", got.Status, got.Message)
	}
	if log := home.Read("log"); log != "silent\nfatal\n" {
		t.Errorf("ran:\n%s", log)
	}
}

func TestACommandThatWasNotTypedIsRetried(t *testing.T) {
	r, home, _ := start(t)
	// The shell dies before its next prompt, once the run after this one has been given to it.
	const line = `PROMPT_COMMAND+=$'\n''until [ -e go ]; do sleep 0.01; done; kill -9 $$'`
	run(t.Context(), r, runner.Request{Line: line})
	await := r.Start(runner.Request{Line: "echo once >>log"})
	home.Put("go", "")
	got, _ := await(t.Context(), runner.Wait{})
	if got.Status != record.Finished || home.Read("log") != "once\n" {
		t.Errorf("%s: %s; ran:\n%s", got.Status, got.Message, home.Read("log"))
	}
}

func TestAPanicEndsOnlyItsRun(t *testing.T) {
	r, _, _ := start(t)
	confirm := func(context.Context, record.Confirmation) record.Answer { panic("a bug") }
	await := r.Start(runner.Request{Line: `eval "$(echo true)"`, Confirm: confirm}) // The policy asks about an eval.
	got, _ := await(t.Context(), runner.Wait{})
	if got.Status != record.Failed || !strings.Contains(got.Message, "termlsp failed") {
		t.Errorf("the run that panicked: %s: %s", got.Status, got.Message)
	}
	if got = run(t.Context(), r, runner.Request{Line: "true"}); got.Status != record.Finished {
		t.Errorf("the next run: %s: %s", got.Status, got.Message)
	}
}

func TestACommandThatWasNeverJudgedIsNotLoggedAsAllowed(t *testing.T) {
	r, _, _ := start(t)
	run(t.Context(), r, runner.Request{Line: `echo "`})
	r.Close()
	if log, err := os.ReadFile(audit.Path()); !strings.Contains(string(log), `"decision":"undecided"`) {
		t.Errorf("got %s, %v", log, err)
	}
}

func TestARefusalSaysWhyThereIsNoTerminal(t *testing.T) {
	r, _, _ := start(t)
	open := func() error {
		_, err := r.Open(t.Context(), "", "sh", "")
		return err
	}
	for range 32 {
		if err := open(); err != nil {
			t.Fatal(err)
		}
	}
	got := run(t.Context(), r, runner.Request{Line: "true"})
	if got.Obstacle != record.ObstacleBusy || !strings.Contains(got.Message, "all 32 terminals are in use") {
		t.Errorf("a run that names no terminal: %s: %s", got.Obstacle, got.Message)
	}
	if err := open(); err == nil || !strings.Contains(err.Error(), "32 terminals are open") {
		t.Errorf("one terminal too many: %v", err)
	}
	r.Close()
	if err := open(); err == nil || !strings.Contains(err.Error(), "shutting down") {
		t.Errorf("after Close: %v", err)
	}
}

func BenchmarkTrue(b *testing.B) {
	r, _, _ := start(b)
	run(b.Context(), r, runner.Request{Line: "true"})
	var times []time.Duration
	for b.Loop() {
		began := time.Now()
		if got := run(b.Context(), r, runner.Request{Line: "true"}); got.Status != record.Finished {
			b.Fatal(got.Message)
		}
		times = append(times, time.Since(began))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
}
