// Package safegit runs git to ask about a work tree, without the hooks, the file monitor or the transports that the
// repository's configuration may name.
package safegit

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Tree is a work tree to ask about.
type Tree struct {
	Top string
	// Overrides are more settings, as keys and values. A command that reads files' contents needs them to switch
	// the repository's filters off.
	Overrides [][2]string
}

// Output runs git with some input, and returns what it prints.
func (t Tree) Output(ctx context.Context, input string, args ...string) (string, error) {
	overrides := append([][2]string{
		{"core.fsmonitor", "false"}, {"core.hooksPath", os.DevNull}, {"protocol.allow", "never"},
	}, t.Overrides...)
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir = t.Top
	cmd.Stdin = strings.NewReader(input)
	cmd.WaitDelay = time.Second
	// Inside a hook or a rebase, the variables would name another index or repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return strings.HasPrefix(variable, "GIT_") && !strings.HasPrefix(variable, "GIT_CONFIG_GLOBAL=")
	})
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=",
		fmt.Sprint("GIT_CONFIG_COUNT=", len(overrides)))
	for i, override := range overrides {
		cmd.Env = append(cmd.Env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, override[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, override[1]))
	}
	var out bytes.Buffer
	cmd.Stdout = &out
	err := cmd.Run()
	return out.String(), err
}
