package core

import (
	"context"
	"os/exec"
	"strings"
	"time"

	"github.com/termlsp/termlsp/internal/config"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/timeouts"
	"github.com/termlsp/termlsp/shellint"
)

// QuestionPrefix makes any line a question.
const QuestionPrefix = "? "

// IsQuestion decides whether a line that was typed at a terminal's prompt is meant for a model. t may be nil.
func (c *Core) IsQuestion(ctx context.Context, t *Terminal, line string) bool {
	info, names := record.Terminal{Cwd: c.Root()}, record.Names{}
	if t != nil {
		info, names = t.Info(), t.Names()
	}
	settings := c.settings.For(info.Cwd).Shell
	switch {
	case settings.NaturalLanguage == "off" || strings.HasPrefix(line, " "):
		return false
	case strings.HasPrefix(line, QuestionPrefix):
		return strings.TrimSpace(line[len(QuestionPrefix):]) != ""
	case settings.NaturalLanguage == "prefix" || len(strings.Fields(line)) < 2:
		return false
	case t != nil && (t.IsPrivate() || t.FollowsSecretPrompt(record.Command{Line: line})):
		return false
	}
	for _, classifier := range settings.Classifiers {
		if kind := c.opinion(ctx, classifier, line); kind == "prompt" || kind == "command" {
			return kind == "prompt"
		}
	}
	return c.engine.IsQuestion(line, shellint.Name(info.Shell), info.Cwd, c.setting(names))
}

// classifierPatience is how long a user's program may keep Enter waiting.
const classifierPatience = time.Second

func (c *Core) opinion(ctx context.Context, classifier config.Classifier, line string) string {
	if len(classifier.Program) == 0 {
		if c.pattern(classifier.Pattern).MatchString(line) {
			return classifier.Kind
		}
		return ""
	}
	patience := timeouts.Limit(classifierPatience)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	program := exec.CommandContext(ctx, classifier.Program[0], classifier.Program[1:]...)
	program.Stdin, program.WaitDelay = strings.NewReader(line+"\n"), patience/10
	answer, _ := program.Output() // one that fails has no opinion
	return strings.TrimSpace(string(answer))
}
