// Package hook takes the commands that a coding agent has run with a shell tool of its own, and makes each give and
// clear problems like any other.
//
// Start at [Take]. claude.go and codex.go read what each agent sends, and report.go passes the command on. An agent
// may cut the output, and leave out the exit code or the directory. Such a command is Unsure, and clears nothing.
package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// maxInputBytes is many times what either agent sends.
const maxInputBytes = 16 << 20

// event is what an agent sends to a hook. Codex has taken the form from Claude Code.
type event struct {
	Name     string          `json:"hook_event_name"`
	Cwd      string          `json:"cwd"`
	Tool     string          `json:"tool_name"`
	Input    json.RawMessage `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`

	// Only Claude Code sends these.
	Error       string  `json:"error"`
	IsInterrupt bool    `json:"is_interrupt"`
	DurationMs  float64 `json:"duration_ms"`

	// These lead to the rest of what Codex knows.
	Transcript string `json:"transcript_path"`
	CallID     string `json:"tool_use_id"`
}

// The events that follow a command.
const (
	afterUse     = "PostToolUse"
	afterFailure = "PostToolUseFailure"
)

// finished is a command that an agent has run.
type finished struct {
	record.Command
	agent   string // its name, for people
	project string // where it was started, if that is known
}

// errNoCommand is for an event that is in order, but tells of no finished command.
var errNoCommand = errors.New("no command has finished")

// Take reads one event, and reports its command to the editors, the journal of problems and the history.
func Take(input io.Reader) error {
	command, err := read(input)
	if errors.Is(err, errNoCommand) {
		return nil
	}
	if err != nil {
		return err
	}
	return report(command)
}

func read(input io.Reader) (finished, error) {
	e, err := decode(input)
	if err != nil {
		return finished{}, err
	}
	if e.Name != afterUse && e.Name != afterFailure || e.Tool != "Bash" && e.Tool != "PowerShell" {
		return finished{}, errNoCommand
	}
	var call struct {
		Line         string `json:"command"`
		InBackground bool   `json:"run_in_background"`
	}
	switch err := json.Unmarshal(e.Input, &call); {
	case err != nil || strings.TrimSpace(call.Line) == "":
		return finished{}, errors.New("tool_input has no command")
	case call.InBackground:
		return finished{}, errNoCommand
	case !filepath.IsAbs(e.Cwd):
		return finished{}, errors.New("cwd is not an absolute path")
	}
	e.Cwd = filepath.Clean(e.Cwd)
	from := fromClaude
	if bytes.HasPrefix(e.Response, []byte(`"`)) {
		from = fromCodex
	}
	command, err := from(e, call.Line)
	output, wasCut := withoutHalfLines(command.Output)
	command.Output = output
	command.Unsure = command.Unsure || wasCut || command.ExitCode == nil
	return command, err
}

func decode(input io.Reader) (e event, err error) {
	text, err := io.ReadAll(io.LimitReader(input, maxInputBytes))
	rest, restErr := io.Copy(io.Discard, input) // An agent that cannot write it all reports that the hook has failed.
	if err := cmp.Or(err, restErr); err != nil {
		return e, err
	}
	if rest > 0 {
		return e, fmt.Errorf("the input is over %d MiB", maxInputBytes>>20)
	}
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), &e); err != nil {
		return e, fmt.Errorf("the input is not a hook's JSON: %w", err)
	}
	if e.Name == "" {
		return e, errors.New("the input has no hook_event_name")
	}
	return e, nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
