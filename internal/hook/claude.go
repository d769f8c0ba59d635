package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/files"
	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/shellint"
)

// This file follows https://code.claude.com/docs/en/hooks, the Bash tool's part of /docs/en/tools-reference, and
// the type BashOutput in /docs/en/agent-sdk/typescript.

// response is what Claude Code tells of a command that it does not count as failed.
type response struct {
	Output      *string `json:"stdout"` // of both streams
	Notices     string  `json:"stderr"` // Claude Code's own
	Interrupted bool    `json:"interrupted"`
	IsImage     bool    `json:"isImage"`
	TaskID      string  `json:"backgroundTaskId"`
	// Excuse says why the exit code 1 is no failure, as when grep has found nothing.
	Excuse string `json:"returnCodeInterpretation"`
	// These are of the file that holds a long output.
	File      string `json:"persistedOutputPath"`
	FileBytes int    `json:"persistedOutputSize"`
}

// maxFileBytes is as much of a long output as can be read well within the hook's time.
const maxFileBytes = 4 << 20

// resetNotice says that the command has ended outside the project, so cwd tells nothing of where it began.
const resetNotice = "Shell cwd was reset to "

var (
	exitLine    = lazy.Regexp(`^Exit code (\d{1,9})(?:\r?\n|$)`)
	timeoutLine = lazy.Regexp(`(?m)^Command timed out after `)
)

func fromClaude(e event, line string) (finished, error) {
	command := record.Command{Line: line, Shell: claudeShell(e.Tool), Cwd: e.Cwd}
	if e.DurationMs > 0 {
		const longest = 24 * 60 * 60 * 1000
		command.StartedAt = time.Now().Add(-time.Duration(min(e.DurationMs, longest)) * time.Millisecond)
	}
	var err error
	if e.Name == afterFailure {
		readFailure(e, &command)
	} else {
		err = readResponse(e, &command)
	}
	place(&command, strings.Contains(command.Output, resetNotice))
	return finished{Command: command, agent: "Claude Code", project: os.Getenv("CLAUDE_PROJECT_DIR")}, err
}

// claudeShell names the shell behind a tool. That of the Bash tool is zsh for those who use it.
func claudeShell(tool string) string {
	switch {
	case tool == "PowerShell":
		return "pwsh"
	case shellint.Name(cmp.Or(os.Getenv("CLAUDE_CODE_SHELL"), os.Getenv("SHELL"))) == "zsh":
		return "zsh"
	}
	return "bash"
}

func readFailure(e event, command *record.Command) {
	command.Output = e.Error
	if m := exitLine().FindStringSubmatch(e.Error); m != nil {
		code, _ := strconv.Atoi(m[1]) // The pattern lets only a number through.
		command.ExitCode = &code
		command.Output = e.Error[len(m[0]):]
	}
	command.Unsure = e.IsInterrupt || timeoutLine().MatchString(e.Error) || fillsWindow(command.Output)
}

func readResponse(e event, command *record.Command) error {
	var r response
	if err := json.Unmarshal(e.Response, &r); err != nil || r.Output == nil {
		return errors.New("tool_response has no stdout")
	}
	if r.TaskID != "" { // It has been moved to the background, and no hook hears of its end.
		return errNoCommand
	}
	output, isWhole := r.wholeOutput()
	command.Output = output
	if r.Notices != "" {
		command.Output += "\n" + r.Notices
	}
	command.Unsure = !isWhole
	switch {
	case r.Interrupted:
	case r.Excuse != "":
		command.ExitCode = new(1)
	default:
		command.ExitCode = new(0)
	}
	return nil
}

func (r response) wholeOutput() (output string, isWhole bool) {
	switch {
	case r.IsImage:
		return "", false
	case r.File == "":
		return *r.Output, !fillsWindow(*r.Output)
	}
	saved := files.Head(r.File, maxFileBytes)
	if saved == "" || len(saved) < r.FileBytes || len(saved) == maxFileBytes {
		return wholeLines(cmp.Or(saved, *r.Output)), false
	}
	return saved, true
}

// fillsWindow reports whether an output is as long as Claude Code reads, so that more may have followed unmarked.
func fillsWindow(output string) bool {
	const usual, trimmedBlanks = 30_000, 100
	window, err := strconv.Atoi(os.Getenv("BASH_MAX_OUTPUT_LENGTH"))
	if err != nil || window <= 0 {
		window = usual
	}
	return len(utf16.Encode([]rune(output))) >= window-trimmedBlanks // It counts as JavaScript does.
}
