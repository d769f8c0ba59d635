package mcp

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/agent"
	"github.com/termlsp/termlsp/internal/assist/clip"
	"github.com/termlsp/termlsp/internal/problems"
	"github.com/termlsp/termlsp/internal/record"
)

const (
	// defaultSettleWait must agree with the schema.
	defaultSettleWait = 10 * time.Second

	maxDiagnostics  = 30
	maxMessageChars = 500
	maxCommandChars = 200 // of a diagnostic's command
	// maxReminders is how many of the problems that are not new, and of the fixed ones, the text names.
	maxReminders = 5
)

type diagnostic struct {
	File     string `json:"file"`
	Line     int    `json:"line"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Test     string `json:"test,omitempty"`
	Command  string `json:"command"`
	New      bool   `json:"new,omitempty" jsonschema:"since your last call of get_problems"`
}

var severityNames = map[record.Severity]string{record.Error: "error", record.Warning: "warning"}

// fromDiagnostics converts the first maxDiagnostics.
func (s *server) fromDiagnostics(all []problems.Diagnostic) []diagnostic {
	converted := []diagnostic{}
	for _, d := range all[:min(len(all), maxDiagnostics)] {
		file := d.Path
		if relative, err := filepath.Rel(s.Workspace.Root(), file); err == nil {
			file = relative
		}
		// These are masked before they are shortened, since half a secret is not recognised.
		masked := s.Guard.Masked(record.Command{Line: d.CommandLine, Output: d.Message})
		converted = append(converted, diagnostic{
			File: file, Line: d.Line, Severity: cmp.Or(severityNames[d.Severity], "note"), Test: d.Test,
			Message: clip.Chars(maxMessageChars).Clip(masked.Output),
			Command: clip.Chars(maxCommandChars).Clip(masked.Line),
		})
	}
	return converted
}

// headline is the problem in one line.
func (d diagnostic) headline() string {
	const maxChars = 160
	first, _, _ := strings.Cut(d.Message, "\n")
	test := d.Test
	if strings.Contains(first, test) {
		test = ""
	}
	return fmt.Sprintf("%s:%d: %s: %.*s", d.File, d.Line, d.Severity, maxChars, join(": ", test, first))
}

// text is the problem with all of its message.
func (d diagnostic) text() string {
	test := d.Test
	if strings.Contains(d.Message, test) {
		test = ""
	}
	message := strings.ReplaceAll(join(": ", test, d.Message), "\n", "\n  ")
	return fmt.Sprintf("%s:%d: %s: %s", d.File, d.Line, d.Severity, message)
}

// listDiagnostics gives the problems under the command that has found them.
func listDiagnostics(all []diagnostic, describe func(diagnostic) string) string {
	var lines []string
	for i, d := range all {
		if i == 0 || d.Command != all[i-1].Command {
			lines = append(lines, "$ "+d.Command)
		}
		lines = append(lines, describe(d))
	}
	return strings.Join(lines, "\n")
}

type problemsArguments struct {
	WaitMs *int `json:"waitMs,omitempty" jsonschema:"the longest to wait for watchers and tabs; 10000 by default"`
}

type problemsResult struct {
	Problems []diagnostic `json:"problems" jsonschema:"the new ones first"`
	Fixed    []diagnostic `json:"fixed" jsonschema:"those that have gone since your last call"`
	More     int          `json:"more,omitempty" jsonschema:"how many more problems there are"`
	Message  string       `json:"message,omitempty"`

	newCount, oldCount, fixedCount int
	isFirst                        bool
}

func (s *server) getProblems(ctx context.Context, c call, args problemsArguments) (problemsResult, error) {
	wait := defaultSettleWait
	if args.WaitMs != nil {
		wait = milliseconds(*args.WaitMs)
	}
	defer startProgress(ctx, c).stop()
	limited, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	busy := s.view.Settle(limited)
	if ctx.Err() != nil { // The agent would never hear of what has changed.
		return problemsResult{}, ctx.Err()
	}
	changes := s.seen.Replace(s.view.Problems())
	result := problemsResult{
		Problems: s.fromDiagnostics(slices.Concat(changes.New, changes.Old)), Fixed: s.fromDiagnostics(changes.Fixed),
		newCount: len(changes.New), oldCount: len(changes.Old), fixedCount: len(changes.Fixed),
		isFirst: changes.Since.IsZero(),
	}
	result.More = result.newCount + result.oldCount - len(result.Problems)
	for i := range min(result.newCount, len(result.Problems)) {
		result.Problems[i].New = true
	}
	result.Message = describeCheckers(s.view.Checkers(changes.Since))
	for _, line := range busy {
		line = clip.Chars(maxCommandChars).Clip(line)
		result.Message = join("; ", result.Message, "`"+line+"` has not settled, so this may change")
	}
	return result, nil
}

// describeCheckers says what a result rests on, so that an agent does not take silence for an all-clear.
func describeCheckers(checkers agent.Checkers) string {
	switch {
	case len(checkers.Watchers) > 0:
		return "checked by " + nameSome(slices.Concat(checkers.Watchers, checkers.Runs))
	case len(checkers.Runs) > 0:
		return "last checked by " + nameSome(checkers.Runs) + ", and any later edits are unchecked"
	}
	return "no watcher is running, so edits since the last build or test are unchecked"
}

// nameSome quotes the first few of some command lines.
func nameSome(lines []string) string {
	const maxLines, maxChars = 3, 60
	var quoted []string
	for _, line := range lines[:min(len(lines), maxLines)] {
		first, _, _ := strings.Cut(line, "\n")
		quoted = append(quoted, fmt.Sprintf("`%.*s`", maxChars, first))
	}
	return join(" ", strings.Join(quoted, ", "), andMore(len(lines)-len(quoted)))
}

func (r problemsResult) text() string {
	const maxNewBytes = 6000
	newCount := min(r.newCount, len(r.Problems))
	news := listDiagnostics(r.Problems[:newCount], diagnostic.text)
	if len(news) > maxNewBytes {
		news = listDiagnostics(r.Problems[:newCount], diagnostic.headline)
	}
	news = join("\n", news, andMore(r.newCount-newCount))
	summary := fmt.Sprintf("%d new, %d fixed, %d as before", r.newCount, r.fixedCount, r.oldCount)
	if r.isFirst {
		summary = fmt.Sprint("problems: ", r.newCount)
	} else if news != "" {
		news = "New:\n" + news
	}
	fixed := remind("Fixed:", r.Fixed, r.fixedCount)
	old := remind("As before:", r.Problems[newCount:], r.oldCount)
	return join("\n", news, fixed, old, "["+join("; ", summary, r.Message)+"]")
}

// remind names the first few of count problems that the agent knows already.
func remind(heading string, known []diagnostic, count int) string {
	if count == 0 {
		return ""
	}
	known = known[:min(len(known), maxReminders)]
	lines := []string{heading}
	for _, d := range known {
		lines = append(lines, d.headline())
	}
	return join("\n", append(lines, andMore(count-len(known)))...)
}

func andMore(count int) string {
	if count == 0 {
		return ""
	}
	return fmt.Sprintf("… and %d more", count)
}
