package assist

import (
	"context"
	"os/exec"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/core"
	"github.com/termlsp/termlsp/internal/privacy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/internal/terminal"
	"github.com/termlsp/termlsp/shellint"
)

// QuestionPrefix makes any line a question.
const QuestionPrefix = "? "

// classifierTimeout is how long a user's program may keep Enter waiting.
const classifierTimeout = time.Second

// IsQuestion decides whether a line that was typed at a terminal's prompt is meant for a model. t may be nil.
func (a *Assistant) IsQuestion(ctx context.Context, t *core.Terminal, line string) bool {
	info := record.Terminal{Cwd: a.Workspace.Root()}
	var status terminal.Status
	var commands []record.Command
	if t != nil {
		info = t.Info()
		status = t.Status()
		commands = t.Commands()
	}
	settings := a.Settings.For(info.Cwd).Shell
	switch {
	case settings.NaturalLanguage == "off" || strings.HasPrefix(line, " "):
		return false
	case strings.HasPrefix(line, QuestionPrefix):
		return strings.TrimSpace(line[len(QuestionPrefix):]) != ""
	case settings.NaturalLanguage == "prefix" || len(strings.Fields(line)) < 2:
		return false
	case status.Private || privacy.FollowsSecretPrompt(commands, record.Command{Line: line}):
		return false
	}
	for _, classifier := range settings.Classifiers {
		if kind := a.classify(ctx, classifier, line); kind == "prompt" || kind == "command" {
			return kind == "prompt"
		}
	}
	return a.Analyzer.ReadsAsQuestion(line, shellint.Name(info.Shell), info.Cwd, status.Names)
}

// classify returns what one of the user's classifiers takes a line for, or "".
func (a *Assistant) classify(ctx context.Context, classifier config.Classifier, line string) string {
	if len(classifier.Program) == 0 {
		if a.Analyzer.Pattern(classifier.Pattern).MatchString(line) {
			return classifier.Kind
		}
		return ""
	}
	timeout := timeouts.Limit(classifierTimeout)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	program := exec.CommandContext(ctx, classifier.Program[0], classifier.Program[1:]...)
	program.Stdin = strings.NewReader(line + "\n")
	program.WaitDelay = timeout / 10 // A child of the program may keep its output open.
	answer, _ := program.Output()    // A program that fails has no opinion.
	return strings.TrimSpace(string(answer))
}
