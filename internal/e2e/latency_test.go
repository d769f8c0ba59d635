package e2e

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
	"github.com/termlsp/termlsp/server/wire"
)

// failedGoTests puts tests that share a helper in one file, and returns the output of a run in which some fail.
func failedGoTests(home *testenv.Home, failures int) string {
	var source, output strings.Builder
	source.WriteString("package shop\n\nfunc check(t *testing.T) {\n\tt.Error()\n}\n")
	for i := range 500 {
		fmt.Fprintf(&source, "\nfunc Test%d(t *testing.T) {\n\tprepare()\n\tcheck(t)\n}\n", i)
		if i < failures {
			fmt.Fprintf(&output, "--- FAIL: Test%d (0.00s)\n    shop_test.go:4: got 1, want 2\n", i)
		}
	}
	home.Put("go.mod", "module shop\n")
	home.Put("shop_test.go", source.String())
	return output.String() + "FAIL\nFAIL\tshop\t0.01s\n"
}

func failedPythonTests(home *testenv.Home, failures int) string {
	var source, output, summary strings.Builder
	output.WriteString("=== test session starts ===\n=== FAILURES ===\n")
	for i := range failures {
		fmt.Fprintf(&source, "def test_%d():\n    cart = fill()\n    assert total(cart) == 2\n\n\n", i)
		fmt.Fprintf(&output, "______ test_%d ______\n\n    def test_%[1]d():\n        cart = fill()\n>       assert total(cart) == 2\n"+
			"E       assert 1 == 2\nE        +  where 1 = total([1])\n\ntest_shop.py:%d: AssertionError\n", i, 5*i+3)
		fmt.Fprintf(&summary, "FAILED test_shop.py::test_%d - assert 1 == 2\n", i)
	}
	home.Put("test_shop.py", source.String())
	return fmt.Sprintf("%s=== short test summary info ===\n%s=== %d failed in 0.5s ===\n", &output, &summary, failures)
}

func compileErrors(home *testenv.Home, errors int) string {
	var source, output strings.Builder
	for i := range errors {
		fmt.Fprintf(&source, "int a = b%d;\n", i)
		fmt.Fprintf(&output, "main.c:%d:9: error: 'b%d' undeclared here\n%5[1]d | int a = b%[2]d;\n      |         ^~\n", i+1, i)
	}
	home.Put("main.c", source.String())
	return output.String()
}

// afterALog puts 4 MiB of a server's log before the failures.
func afterALog(home *testenv.Home, failures int) string {
	return strings.Repeat("12:00:01 INFO store.go:41: connected to db.local:5432, all well\n", 1<<16) + failedGoTests(home, failures)
}

// BenchmarkProblemLatency times how long after a command's end its problems reach the editor, in place of those of
// the run before. The command prints its whole output at once, so none of it has been read earlier.
func BenchmarkProblemLatency(b *testing.B) {
	for _, c := range []struct {
		name   string
		count  int
		output func(*testenv.Home, int) string
	}{
		{"go", 40, failedGoTests}, {"go", 500, failedGoTests}, {"pytest", 40, failedPythonTests},
		{"pytest", 500, failedPythonTests}, {"gcc", 40, compileErrors}, {"gcc", 500, compileErrors}, {"log", 3, afterALog},
	} {
		b.Run(fmt.Sprint(c.name, c.count), func(b *testing.B) {
			home := testenv.NewHome(b)
			home.Put("output", c.output(home, c.count))
			home.Put("job.sh", "cat output; exit 1")
			s := newEditor(b, home, nil).open(nil)
			var times []time.Duration
			for b.Loop() {
				times = append(times, problemLatency(b, s, c.count))
			}
			b.ReportMetric(float64(times[0])/1e6, "first-ms")
			slices.Sort(times)
			b.ReportMetric(float64(times[len(times)/2])/1e6, "median-ms")
			b.ReportMetric(float64(times[len(times)-1])/1e6, "worst-ms")
		})
	}
}

func problemLatency(b *testing.B, s shell, count int) time.Duration {
	s.awaitPrompt()
	before := len(s.messages())
	// next returns a new message that holds a text. The helpers that decode all messages so far would be timed too.
	next := func(text string, times int) (found message) {
		s.await(text, func() bool {
			fresh := s.messages()[before:]
			at := slices.IndexFunc(fresh, func(m message) bool { return bytes.Count(m.Params, []byte(text)) >= times })
			if at >= 0 {
				found = fresh[at]
			}
			return at >= 0
		})
		return found
	}
	s.write("sh job.sh\r")
	next(`"severity"`, count)
	arrived := time.Now()
	ended, err := time.Parse(time.RFC3339, decode[wire.Command](b, next(`"endedAt"`, 1).Params).EndedAt)
	if err != nil {
		b.Fatal(err)
	}
	return arrived.Sub(ended)
}
