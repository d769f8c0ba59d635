package e2e

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

var (
	binary     string
	buildFlags []string
)

// testTimeout bounds every wait. It is only ever reached by a failing test.
var testTimeout = 90 * time.Second

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "termlsp-e2e")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "termlsp")
	build := exec.Command("go", append(append([]string{"build"}, buildFlags...), "-o", dir, "../../cmd/termlsp", "../../editors/example")...)
	if out, err := build.CombinedOutput(); err != nil {
		panic(fmt.Sprintf("%v\n%s", err, out))
	}
	_ = flag.Set("test.parallel", "4") // most of the time goes in waiting; the command line still wins
	m.Run()
}

// TestSourcesAreInputs keeps go test from caching a result across changes to the binary, whose
// sources this package does not import.
func TestSourcesAreInputs(t *testing.T) {
	for _, dir := range []string{"buffer", "cmd", "editors/example", "internal", "quickfix", "server", "shellint"} {
		err := filepath.WalkDir(filepath.Join("../..", dir), func(_ string, _ fs.DirEntry, err error) error { return err })
		if err != nil {
			t.Error(err)
		}
	}
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %#v\nwant %#v", what, got, want)
	}
}

func holds(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from:\n%.3000s", part, text)
		}
	}
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%q is in:\n%.3000s", part, text)
		}
	}
}

// until polls for what gives no event.
func until(t testing.TB, what string, done func() bool) {
	t.Helper()
	deadline, tick := time.After(testTimeout), time.Tick(5*time.Millisecond)
	for !done() {
		select {
		case <-deadline:
			t.Fatalf("no %s", what)
		case <-tick:
		}
	}
}

type outcome struct {
	code           int
	stdout, stderr string
}

func cli(t *testing.T, home *testenv.Home, stdin string, args ...string) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := home.Command(binary, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(testTimeout, func() { _ = cmd.Process.Kill() }).Stop()
	if err := cmd.Wait(); err != nil {
		if _, ran := errors.AsType[*exec.ExitError](err); !ran {
			t.Fatal(err)
		}
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}
