package e2e

import (
	"io"
	"strings"
	"syscall"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

// ciLog is what gh prints of a job.
func ciLog(lines ...string) string {
	var log strings.Builder
	for _, line := range lines {
		log.WriteString("test\tRun tests\t2026-01-05T10:00:00.1234567Z " + line + "\n")
	}
	return log.String()
}

var failedJob = ciLog(
	"##[group]Run python -m unittest", "\x1b[36;1mpython -m unittest\x1b[0m", "##[endgroup]", strings.Repeat("=", 70),
	"FAIL: test_tax (test_prices.Prices.test_tax)", strings.Repeat("-", 70), "Traceback (most recent call last):",
	`  File "/home/runner/work/shop/shop/test_prices.py", line 7, in test_tax`, "    self.assertEqual(prices.TAX, 20)",
	"AssertionError: 19 != 20", "", strings.Repeat("-", 70), "Ran 2 tests in 0.001s", "", "FAILED (failures=1)",
	"##[error]Process completed with exit code 1.",
)

const taxProblem = "test_prices.py:7:9: error: test_prices.Prices.test_tax: AssertionError: 19 != 20\n"

func TestALogsProblemsStandUntilTheyAreChecked(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	putPrices(t, home)
	s := newEditor(t, home, nil).open(nil)
	noise := strings.Repeat(ciLog("Downloading a package that takes its time"), 50_000)
	same(t, "the scan", cli(t, home, noise+failedJob+noise, "scan"), outcome{code: 1, stdout: taxProblem})
	s.marked("test_prices.py", 7)
	same(t, "the list", cli(t, home, "", "errors"), outcome{stdout: taxProblem})
	holds(t, cli(t, home, "", "errors", "--json").stdout, `{"diagnostics":[{"uri":"file://`, `"kind":"`)

	green := ciLog("Ran 2 tests in 0.001s", "", "OK")
	same(t, "a green log", cli(t, home, green, "scan", "--json"), outcome{stdout: `{"diagnostics":[]}` + "\n"})
	s.marked("test_prices.py")

	home.Put("job.log", failedJob)
	cli(t, home, "", "scan", "job.log")
	s.marked("test_prices.py", 7)
	mendPrices(home)
	s.choose("test_prices.py", 7, "Rerun the test test_prices.Prices.test_tax")
	s.finishing(func() { s.write("\r") }) // A line that comes from a log is only typed.
	s.marked("test_prices.py")

	home.Put("prices.py", "TAX = 19\nPOST = 5\n\n")
	s.awaitPrompt()
	s.run(runTests)
	s.marked("test_prices.py", 7)
	cli(t, home, green, "scan")
	same(t, "what fails here, after a green log", cli(t, home, "", "errors").stdout, taxProblem)
}

func TestWhatCannotBeScanned(t *testing.T) {
	t.Parallel()
	home := testenv.NewHome(t)
	for file, why := range map[string]string{"-": "it is empty", binary: "it is binary", "nowhere.log": "no such file", ".": "is a directory"} {
		got := cli(t, home, "", "scan", file)
		same(t, file, got.code, 2)
		holds(t, got.stderr, "termlsp: cannot scan ", why)
	}
}

func TestThePromptCountsTheErrors(t *testing.T) {
	t.Parallel()
	testenv.Need(t, "gcc")
	home := promptHome(t, nil, "")
	home.Put("main.c", "int a = one;\nint b = two;\n")
	sh := wrapped(t, home)
	sh.enter("gcc -c main.c", "2 errors · termlsp errors has the list")
	sh.keys("clear; termlsp errors | cut -d: -f1-4\r")
	sh.ends("main.c:1:9: error", "main.c:2:9: error", ready)

	e := newEditor(t, home, nil)
	e.linked()
	sh.enter("gcc -c main.c", "2 errors · Ctrl-G goes to the first in your editor")
	sh.keys("\a")
	holds(t, compact(t, e.asked("window/showDocument", object{"success": true})), `"start":{"character":8,"line":0}`, `"takeFocus":true`, "main.c")
}

// BenchmarkScan pipes a gigabyte through termlsp scan.
func BenchmarkScan(b *testing.B) {
	const logBytes = 1 << 30
	for name, lines := range map[string][]string{
		"GitHub": strings.Split(ciLog(
			"Collecting requests>=2.31 (from -r requirements.txt (line 3))", "tests/test_cart.py::test_total[3] PASSED     [ 42%]",
			"\x1b[1m\x1b[32m   Compiling\x1b[0m serde v1.0.210", "[ 42%] Building C object lib/CMakeFiles/lib.dir/parse.c.o",
		), "\n"),
		"plain":    {"gcc -O2 -Wall -Iinclude -c src/parse.c -o build/parse.o", "INFO connected to db.local:5432 after 3 tries"},
		"warnings": {"src/parse.c:12:9: warning: unused variable 'n' [-Wunused-variable]", "   12 |     int n;", "      |         ^"},
	} {
		b.Run(name, func(b *testing.B) {
			home := testenv.NewHome(b)
			home.Put("test_prices.py", pricesTests)
			chunk := strings.Repeat(strings.TrimSuffix(strings.Join(lines, "\n"), "\n")+"\n", 4000)
			b.SetBytes(int64(logBytes / len(chunk) * len(chunk)))
			for b.Loop() {
				var parts []io.Reader
				for range logBytes / len(chunk) {
					parts = append(parts, strings.NewReader(chunk))
				}
				cmd := home.Command(binary, "scan")
				cmd.Stdin = io.MultiReader(append(parts, strings.NewReader(failedJob))...)
				if out, _ := cmd.Output(); string(out) != taxProblem {
					b.Fatalf("it found %q", out)
				}
				b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)/1024, "peak-MiB")
			}
		})
	}
}
