//go:build unix

package llm

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

var viaClaude = Options{Provider: "claude-cli", Timeout: testTimeout}

// standIn makes a script the only claude on PATH. It runs body unless asked
// for its version, with $HERE naming the directory that standIn returns.
func standIn(t *testing.T, version, body string) string {
	t.Helper()
	dir := t.TempDir()
	script := `#!/bin/sh
PATH=/usr/bin:/bin HERE=${0%/*}
[ "$1" = --version ] && { echo '` + version + `'; exit; }
delta() { echo '{"type":"stream_event","event":{"type":"content_block_delta","delta":'"$1"'}}'; }
say() { delta '{"type":"text_delta","text":"'"$1"'"}'; }
result() { echo '{"type":"result","subtype":"success",'"$1"'}'; }
` + body
	if err := os.WriteFile(filepath.Join(dir, "claude"), []byte(script), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	return dir
}

func TestClaudeRunsWithoutToolsInAnEmptyDirectory(t *testing.T) {
	t.Setenv("CLAUDECODE", "1")
	t.Setenv("ANTHROPIC_API_KEY", testKey)
	t.Setenv("ANTHROPIC_BASE_URL", "set")
	dir := standIn(t, "2.1.259 (Claude Code)", `
printf '[%s]' "$@" > "$HERE/args"; cat > "$HERE/stdin"
printf %s "$PWD" > "$HERE/cwd"; ls -A > "$HERE/files"; ls -ld . | cut -c1-10 > "$HERE/mode"
printf %s "$CLAUDECODE$ANTHROPIC_API_KEY$ANTHROPIC_BASE_URL$HOME" > "$HERE/env"
echo 'a notice'; echo '{"type":"system","subtype":"init"}'
delta '{"type":"thinking_delta","thinking":"hmm"}'; say 'one '; say two
echo '{"type":"assistant","message":{"content":[{"type":"text","text":"one two"}]}}'
result '"result":"one two"'`)
	wantReply(t, viaClaude, "one two")

	seen := func(name string) string {
		content, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			t.Fatal(err)
		}
		return string(content)
	}
	for name, want := range map[string]string{
		"args": "[-p][--safe-mode][--tools][][--strict-mcp-config][--setting-sources=user][--disable-slash-commands]" +
			"[--no-session-persistence][--permission-prompts][none][--input-format][stream-json][--output-format][stream-json]" +
			"[--verbose][--include-partial-messages][--model][haiku][--system-prompt][Be brief.]",
		"stdin": `{"client_composed":true,"message":{"content":"` + question.User + `","role":"user"},"parent_tool_use_id":null,"type":"user"}` + "\n",
		"files": "",
		"mode":  "drwx------\n",
		"env":   os.Getenv("HOME"),
	} {
		if got := seen(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
	if _, err := os.Stat(seen("cwd")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the directory was left behind: %v", err)
	}
}

func TestClaudeResultCompletesTheText(t *testing.T) {
	for _, body := range []string{`result '"result":"one two"'`, `say one; result '"result":"one two"'`} {
		standIn(t, "3.0.0", body)
		wantReply(t, viaClaude, "one two")
	}
}

func TestClaudeFailures(t *testing.T) {
	for body, want := range map[string]string{
		`result '"is_error":true,"result":"Please run /login"'`:            "Please run /login",
		`echo '{"type":"result","subtype":"error","errors":["no money"]}'`: "no money",
		`echo 'unknown option' >&2; exit 2`:                                "(exit status 2): unknown option",
		`say half`:                                                         "without a whole reply",
		`say half; result '"result":"half","stop_reason":"max_tokens"'`:    "token limit",
		`say no; result '"result":"","stop_reason":"refusal"'`:             "refused",
		`say ha; say whole; result '"result":"whole"'`:                     "started over",
		`result '"result":""'`:                                             "empty",
		`cat /dev/zero`:                                                    "too large",
	} {
		standIn(t, "2.1.358", body)
		wantFailure(t, viaClaude, "claude-cli: ", want)
	}
}

func TestAnOldClaudeGetsNoPrompt(t *testing.T) {
	for _, version := range []string{"2.1.258 (Claude Code)", "2.1.99", "1.9.999", "unknown"} {
		dir := standIn(t, version, `: > "$HERE/ran"`)
		_, err := Complete(t.Context(), viaClaude, question, nil)
		if !errors.Is(err, ErrNotConfigured) || !strings.Contains(err.Error(), "2.1.259 or later") {
			t.Errorf("%s: got %v", version, err)
		}
		if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
			t.Errorf("%s was asked", version)
		}
	}
}

func TestClaudeMustBeOnPath(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if err := Check(viaClaude); !errors.Is(err, ErrNotConfigured) || !strings.Contains(err.Error(), "ai.provider") {
		t.Errorf("got %v", err)
	}
}

func TestCancellationEndsClaudesChildren(t *testing.T) {
	// The child holds a pipe open for as long as it lives.
	dir := standIn(t, "2.1.358", `exec 3> "$HERE/alive"; tail -f /dev/null & say started; wait`)
	alive := filepath.Join(dir, "alive")
	if err := syscall.Mkfifo(alive, 0o600); err != nil {
		t.Fatal(err)
	}
	ended := make(chan struct{})
	go func() {
		if pipe, err := os.Open(alive); err == nil {
			defer pipe.Close()
			_, _ = io.Copy(io.Discard, pipe)
			close(ended)
		}
	}()
	cancelAtFirstText(t, viaClaude)
	await(t, ended, "the child to end")
}

func TestAClaudeThatLingersIsEnded(t *testing.T) {
	standIn(t, "2.1.358", `result '"result":"done"'; exec tail -f /dev/null > /dev/null`)
	wantReply(t, viaClaude, "done")
}
