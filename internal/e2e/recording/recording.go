// Package recording runs real tools for the tests that keep their output.
package recording

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/termlsp/termlsp/buffer"
)

// Workspace stands for the project's directory in a recorded output.
const Workspace = "$WORK"

// ShortDir returns a directory whose path tools neither wrap nor abridge.
func ShortDir(t testing.TB) string {
	t.Helper()
	parent, err := os.MkdirTemp("", "w")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { os.RemoveAll(parent) })
	return parent + "/project"
}

// Run runs a script in a directory of a project, under a PTY. It returns what was displayed, and the exit code.
func Run(t testing.TB, root, dir, script string) (output string, exitCode int) {
	t.Helper()
	return RunWide(t, root, dir, script, 160)
}

// RunWide is [Run] in a terminal of some width.
func RunWide(t testing.TB, root, dir, script string, cols int) (output string, exitCode int) {
	t.Helper()
	const rows, limit = 50, 1 << 20
	shell := exec.Command("bash", "-c", script)
	shell.Dir = dir
	home, _ := os.UserHomeDir() // Without one, the tools find no caches.
	shell.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TERM=xterm-256color", "LANG=C.UTF-8", "PAGER=cat",
	}
	terminal, err := pty.StartWithSize(shell, &pty.Winsize{Cols: uint16(cols), Rows: rows})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	raw, _ := io.ReadAll(terminal) // Linux ends a PTY with an error.
	_ = shell.Wait()               // Most scripts fail on purpose.

	screen := buffer.NewScreen(cols, rows, limit)
	capture := screen.Capture(limit)
	screen.Write(raw)
	capture.Stop()
	output, _ = capture.Text()
	return strings.NewReplacer(root, Workspace, home, "/home/user").Replace(output), shell.ProcessState.ExitCode()
}
