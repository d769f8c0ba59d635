package locate_test

import (
	"fmt"
	"path/filepath"
	"testing"

	recorder "github.com/termlsp/termlsp/internal/e2e/recording"
)

// record runs the case's command, and saves what was displayed and the exit code.
func (c testCase) record(t *testing.T) string {
	t.Helper()
	root := recorder.ShortDir(t)
	c.unpack(t, root)
	script := "{ " + c.header("setup") + "\n:; } >/dev/null 2>&1\n" + c.header("command")
	output, exitCode := recorder.Run(t, root, filepath.Join(root, c.header("cwd")), script)
	if c.header("exit") == "" {
		c.Comment = fmt.Appendf(c.Comment, "exit: %d\n", exitCode)
	}
	c.save(t, outputSection, output)
	return output
}
