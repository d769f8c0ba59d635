package e2e

import (
	"syscall"
	"testing"

	"github.com/termlsp/termlsp/internal/e2e/testenv"
)

// TestAShellFinishesAfterItsWindowHasClosed holds a shell up until termlsp has exited, and then lets it go on.
func TestAShellFinishesAfterItsWindowHasClosed(t *testing.T) {
	t.Parallel()
	const slow = `until [ -e go ]; do sleep 0.01; done; echo all >saved`
	lines := map[string]string{
		"in its exit trap": "trap '" + slow + "' EXIT; echo $$ >shell; read -r _ </dev/tty",
		"ignoring SIGHUP":  "trap '' HUP; echo $$ >shell; " + slow,
	}
	owners := map[string]func(t *testing.T, home *testenv.Home, line string){
		"a wrapper": func(t *testing.T, home *testenv.Home, line string) {
			p := wrapped(t, home)
			p.keys("echo $PPID >wrapper; " + line + "\r")
			wrapper := pidIn(t, home, "wrapper")
			pidIn(t, home, "shell")
			p.tmux("kill-server")
			until(t, "end of the wrapper", func() bool { return !alive(wrapper) })
		},
		"an editor": func(t *testing.T, home *testenv.Home, line string) {
			s := newEditor(t, home, nil).open(nil)
			s.write(line + "\r")
			pidIn(t, home, "shell")
			s.in.Close()
			same(t, "exit code", s.exitCode(), 0)
		},
		"termlsp run": func(t *testing.T, home *testenv.Home, line string) {
			cmd := home.Command(binary, "run", line)
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			pidIn(t, home, "shell")
			_ = cmd.Process.Signal(syscall.SIGHUP)
			_ = cmd.Wait()
			same(t, "exit code", cmd.ProcessState.ExitCode(), 130)
		},
	}
	for owner, closeWindow := range owners {
		for state, line := range lines {
			t.Run(owner+", "+state, func(t *testing.T) {
				t.Parallel()
				home := promptHome(t, nil, "")
				home.Env = append(home.Env, "TERMLSP_PATIENCE=") // Its waits are meant to run out.
				closeWindow(t, home, line)
				shell := pidIn(t, home, "shell")
				home.Put("go", "")
				until(t, "end of the shell", func() bool { return !alive(shell) })
				same(t, "saved", home.Read("saved"), "all\n")
			})
		}
	}
}
