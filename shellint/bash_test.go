package shellint

import (
	"os/exec"
	"strings"
	"testing"
)

// A stop ends every process of the line, so a shell that needed one to give that line up could lose it, and go on.
func TestBashGivesUpALineWithoutAProcess(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	const lines = "trap 'echo forked' CHLD\ntrap '' INT; kill -URG $$; echo went on\necho next line\n"
	shell := exec.Command("bash", "--norc", "-i")
	shell.Env = []string{"HOME=" + t.TempDir()}
	shell.Stdin = strings.NewReader(Find("bash").Dialect().Prepare("URG", nil) + lines)
	output, err := shell.Output()
	if err != nil || string(output) != "next line\n" {
		t.Errorf("printed %q, %v", output, err)
	}
}
