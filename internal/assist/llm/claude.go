package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// minClaudeVersion is the first version to know --permission-prompts. Some older ones also
// ignore client_composed, and attach any file that terminal output names as @path.
const minClaudeVersion = "2.1.259"

// claudeExitTimeout is how long claude may take to exit after its last output.
const claudeExitTimeout = 2 * time.Second

// claudeCLI is a model behind `claude -p`, which brings its own sign-in and retries.
type claudeCLI struct {
	path, model string
}

func newClaudeCLI(o Options) (backend, error) {
	path, err := exec.LookPath("claude")
	if err != nil {
		return nil, notConfigured("claude is not on PATH; install Claude Code, or change ai.provider")
	}
	return &claudeCLI{path: path, model: cmp.Or(strings.TrimSpace(o.Model), "haiku")}, nil
}

func (c *claudeCLI) ask(ctx context.Context, r Request, out *reply) error {
	// -p skips the workspace trust dialog, so it must never see a project.
	dir, err := os.MkdirTemp("", "termlsp-claude-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if err := c.checkVersion(ctx, dir); err != nil {
		return err
	}

	running, kill := context.WithCancel(ctx)
	defer kill()
	cmd := c.command(running, dir, c.arguments(r.System)...)
	var stderr headBuffer
	stdout, stdoutEnd := io.Pipe()
	cmd.Stdin = bytes.NewReader(claudeMessage(r.User))
	cmd.Stdout = stdoutEnd
	cmd.Stderr = &stderr
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start claude: %w", err)
	}
	exited := make(chan error, 1)
	go func() {
		exited <- cmd.Wait()
		stdoutEnd.Close()
	}()

	output := &claudeOutput{}
	s := newStream(stdout, output.decode, "")
	for text := s.next(); text != ""; text = s.next() {
		out.add(text)
	}
	stdout.Close()
	// claude may be saving a renewed sign-in, so it gets a moment to leave by itself.
	defer time.AfterFunc(claudeExitTimeout, kill).Stop()
	exitErr := <-exited

	if output.sawResult || errors.Is(s.err, errTooLong) {
		return s.err
	}
	status := cmp.Or(exitErr, errors.New("exit status 0"))
	return fmt.Errorf("claude ended without a whole reply (%w)%s", status, stderr.quoted())
}

// arguments turn off all that could act or read: tools, MCP servers, hooks,
// plugins and slash commands. --bare would turn off the sign-in too.
func (c *claudeCLI) arguments(system string) []string {
	return []string{
		"-p", "--safe-mode", "--tools", "", "--strict-mcp-config", "--setting-sources=user",
		"--disable-slash-commands", "--no-session-persistence", "--permission-prompts", "none",
		"--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--include-partial-messages",
		"--model", c.model, "--system-prompt", system,
	}
}

func claudeMessage(text string) []byte {
	line, _ := json.Marshal(map[string]any{ // Strings always marshal.
		"type":               "user",
		"client_composed":    true,
		"parent_tool_use_id": nil,
		"message":            map[string]string{"role": "user", "content": text},
	})
	return append(line, '\n')
}

func (c *claudeCLI) checkVersion(ctx context.Context, dir string) error {
	cmd := c.command(ctx, dir, "--version")
	var stdout, stderr headBuffer
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("claude --version failed (%w)%s", err, stderr.quoted())
	}
	if slices.Compare(versionNumbers(string(stdout)), versionNumbers(minClaudeVersion)) < 0 {
		return notConfigured("claude must be %s or later, and is %q; update it, or change ai.provider",
			minClaudeVersion, printable(string(stdout), ""))
	}
	return nil
}

// versionNumbers returns nil, which is older than any version, for other text.
func versionNumbers(text string) []int {
	var major, minor, patch int
	if _, err := fmt.Sscanf(strings.TrimSpace(text), "%d.%d.%d", &major, &minor, &patch); err != nil {
		return nil
	}
	return []int{major, minor, patch}
}

func (c *claudeCLI) command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, c.path, args...)
	cmd.Dir = dir
	cmd.Env = slices.DeleteFunc(cmd.Environ(), withheldFromClaude)
	cmd.WaitDelay = claudeExitTimeout
	killTreeOnCancel(cmd)
	return cmd
}

// withheldFromClaude keeps a project's environment from choosing the account
// or the server. CLAUDECODE would tell claude that it is nested in itself.
func withheldFromClaude(variable string) bool {
	switch name, _, _ := strings.Cut(variable, "="); strings.ToUpper(name) {
	case "CLAUDECODE", "ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL", "OPENAI_API_KEY":
		return true
	}
	return false
}

// headBuffer keeps the start of what is written to it.
type headBuffer []byte

// quoted returns the text ready to append to an error's message.
func (b *headBuffer) quoted() string { return (&problem{message: string(*b)}).quoted("") }

func (b *headBuffer) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), maxProblemBytes-len(*b))]...)
	return len(p), nil
}
