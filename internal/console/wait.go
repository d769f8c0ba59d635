package console

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/console/syntax"
	"github.com/termlsp/termlsp/internal/record"
)

// duration reads a time such as 10s. A plain number counts seconds.
func (a argument) duration() (time.Duration, bool) {
	text := a.text
	if _, isNumber := a.value.(float64); isNumber {
		text += "s"
	}
	length, err := time.ParseDuration(text)
	return length, a.bare && err == nil && length >= 0
}

func sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// waitArguments returns what wait is to wait for, which may be empty, and for how long at most.
func (c call) waitArguments() (what argument, limit time.Duration, err error) {
	args := c.args
	limit = c.timeout()
	if given, ok := args.at(len(args) - 1).duration(); ok {
		limit = given
		args = args[:len(args)-1]
	}
	if len(args) > 1 {
		return what, 0, fmt.Errorf("%q is no time, such as 10s or 2m", args[1].text)
	}
	return args.at(0), limit, nil
}

func awaitTerminal(c call) (any, error) {
	what, limit, err := c.waitArguments()
	if err != nil {
		return nil, err
	}
	source := regexp.QuoteMeta(what.text)
	if what.bare && syntax.IsPattern(what.text) {
		source = "(?m)" + what.text[1:len(what.text)-1]
	}
	pattern, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(c.ctx, limit)
	defer cancel()
	const pollInterval = 25 * time.Millisecond // A terminal has no event for output.
	for {
		command, err := c.visibleCommand()
		over := command.ID == "" || command.Ended()
		switch {
		case err != nil:
			return nil, err
		case what.text != "" && pattern.MatchString(c.unread(command)):
			return commandValue(c.name, command), nil
		case over && what.text != "":
			const format = "nothing runs there any more, and %q was not printed%s"
			return nil, fmt.Errorf(format, what.text, quoteEnd(command))
		case over && len(c.options.Runner.Active(c.id)) > 0: // The runner has not freed the terminal yet.
		case command.ID == "":
			return nil, nil
		case over:
			return commandValue(c.name, command), c.checkSuccess(command)
		}
		if sleep(ctx, pollInterval) != nil {
			return nil, fmt.Errorf("still waiting after %v%s", limit, quoteEnd(command))
		}
	}
}

// quoteEnd quotes the last line of a command's output, for the end of an error's message.
func quoteEnd(command record.Command) string {
	if command.Output == "" {
		return ""
	}
	return fmt.Sprintf("; the output ends: %.200s", lastLine(command.Output))
}

func lastLine(text string) string { return text[strings.LastIndexByte(text, '\n')+1:] }

// unread is what a command has printed since it was last typed into.
func (c call) unread(command record.Command) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	sent := c.lastSend[c.id]
	if sent.commandID != command.ID {
		return command.Output
	}
	fresh := buffer.Length(command.Output, command.OmittedBytes) - sent.length
	kept := int64(len(command.Output))
	return command.Output[kept-min(max(fresh, 0), kept):]
}

func awaitTab(c call) (any, error) {
	what, limit, err := c.waitArguments()
	if err != nil {
		return nil, err
	}
	return nil, c.page.Await(c.ctx, what.text, limit)
}
