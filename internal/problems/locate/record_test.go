package locate_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/termlsp/termlsp/buffer"
)

// record runs the case's command under a PTY, and saves what was displayed and the exit code.
func (c testCase) record(t *testing.T) string {
	t.Helper()
	const cols, rows, limit = 160, 50, 1 << 20
	parent, err := os.MkdirTemp("", "w") // short, so that tools neither wrap nor abridge it
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(parent)
	root := filepath.Join(parent, "project")
	c.unpack(t, root)

	shell := exec.Command("bash", "-c", "{ "+c.header("setup")+"\n:; } >/dev/null 2>&1\n"+c.header("command"))
	shell.Dir = filepath.Join(root, c.header("cwd"))
	home, _ := os.UserHomeDir()
	shell.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "TERM=xterm-256color", "LANG=C.UTF-8", "PAGER=cat"}
	terminal, err := pty.StartWithSize(shell, &pty.Winsize{Cols: cols, Rows: rows})
	if err != nil {
		t.Fatal(err)
	}
	defer terminal.Close()
	raw, _ := io.ReadAll(terminal) // Linux ends a PTY with an error
	_ = shell.Wait()               // most cases fail on purpose

	screen := buffer.NewScreen(cols, rows, limit)
	capture := screen.Capture(limit)
	screen.Write(raw)
	capture.Stop()
	output, _ := capture.Text()
	output = strings.NewReplacer(root, workspaceMark, home, "/home/user").Replace(output)
	if c.header("exit") == "" {
		c.Comment = fmt.Appendf(c.Comment, "exit: %d\n", shell.ProcessState.ExitCode())
	}
	c.save(t, outputSection, output)
	return output
}
