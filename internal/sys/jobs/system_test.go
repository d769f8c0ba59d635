package jobs

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

// These tests ask the real system about a child, and hold for each system's file.

const childVariable = "TERMLSP_TEST_CHILD"

// TestMain lets the test's own program be that child. It computes or sleeps until its input ends.
func TestMain(m *testing.M) {
	work := os.Getenv(childVariable)
	if work == "" {
		os.Exit(m.Run())
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	fmt.Println("ready")
	for work == "compute" {
		_ = time.Now()
	}
	select {}
}

// Linux tells the state of a process's first thread, so the child's work stays on that.
func init() { runtime.LockOSThread() }

func startChild(t *testing.T, work, dir string) (pid int, end func()) {
	t.Helper()
	program, _ := os.Executable()
	child := exec.Command(program)
	child.Env = append(os.Environ(), childVariable+"="+work)
	child.Dir = dir
	input, _ := child.StdinPipe()
	output, _ := child.StdoutPipe()
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	end = func() { input.Close() }
	t.Cleanup(func() {
		end()
		_ = child.Wait()
	})
	if _, err := bufio.NewReader(output).ReadString('\n'); err != nil {
		t.Fatal(err)
	}
	return child.Process.Pid, end
}

func until(t *testing.T, what string, holds func() bool) {
	t.Helper()
	poll := time.NewTicker(pollInterval)
	defer poll.Stop()
	for began := time.Now(); !holds(); <-poll.C {
		if time.Since(began) > time.Minute {
			t.Fatalf("it never came about that %s", what)
		}
	}
}

func TestAWaitingShellIsNoPartOfItsJob(t *testing.T) {
	pid, _ := startChild(t, "sleep", "")
	job := Of(pid)
	listed := readTable()[pid]
	if job.shell.parent != os.Getpid() || listed.name == "" || listed.name != job.shell.name {
		t.Errorf("it is looked up as %+v, and listed as %+v", job.shell, listed)
	}
	if job.Running() {
		t.Error("the shell would be ended with the command")
	}
}

func TestAProcessEndsBeforeItIsWaitedFor(t *testing.T) {
	pid, end := startChild(t, "sleep", "")
	child, _ := lookup(pid)
	if !isAlive(child) {
		t.Fatal("it is not alive")
	}
	end()
	until(t, "it has ended", func() bool { return !isAlive(child) })
}

func TestComputingIsToldFromSleeping(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not tell")
	}
	busy, _ := startChild(t, "compute", "")
	until(t, "it computes", Of(busy).Computing)
	idle, _ := startChild(t, "sleep", "")
	until(t, "it sleeps", func() bool {
		child, _ := lookup(idle)
		return !isRunning(child)
	})
}

func TestAScriptIsFoundWithoutItsEnvironment(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows holds no scripts")
	}
	const text = "trap cleanup INT; cd /"
	t.Chdir(t.TempDir())
	if err := os.WriteFile("job.sh", []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	pid, _ := startChild(t, "sleep", string(filepath.Separator))
	script, _ := lookup(pid)
	if got := readScript([]string{"-e", "./job.sh"}, startDirectories(script, nil)); got != text {
		t.Errorf("read %q", got)
	}
}
