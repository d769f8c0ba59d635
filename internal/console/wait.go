package console

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/termlsp/termlsp/buffer"
	"github.com/termlsp/termlsp/internal/console/syntax"
	"github.com/termlsp/termlsp/internal/record"
)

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

// awaited splits wait's arguments.
func (c call) awaited() (what argument, limit time.Duration, err error) {
	limit, args := c.timeout(), c.args
	if given, ok := c.arg(max(len(args)-1, 0)).duration(); ok {
		limit, args = given, args[:len(args)-1]
	}
	if len(args) > 1 {
		return what, 0, fmt.Errorf("%q is no time, such as 10s or 2m", args[1].text)
	} else if len(args) == 1 {
		what = args[0]
	}
	return what, limit, nil
}

func awaitTerminal(c call) (any, error) {
	what, limit, err := c.awaited()
	source := regexp.QuoteMeta(what.text)
	if what.bare && syntax.IsPattern(what.text) {
		source = "(?m)" + what.text[1:len(what.text)-1]
	}
	pattern, badPattern := regexp.Compile(source)
	if err = errors.Join(err, badPattern); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(c.ctx, limit)
	defer cancel()
	const step = 25 * time.Millisecond // output gives no event
	for {
		command, err := c.shared()
		over := command.ID == "" || !command.EndedAt.IsZero()
		switch {
		case err != nil:
			return nil, err
		case what.text != "" && pattern.MatchString(c.unread(command)):
			return commandValue(c.name, command), nil
		case over && what.text != "":
			return nil, fmt.Errorf("nothing runs there any more, and %q was not printed%s", what.text, lastWords(command))
		case over && len(c.options.Runner.Active(c.id)) > 0: // its terminal is not free yet
		case command.ID == "":
			return nil, nil
		case over:
			return commandValue(c.name, command), c.ending(command)
		}
		if sleep(ctx, step) != nil {
			return nil, fmt.Errorf("still waiting after %v%s", limit, lastWords(command))
		}
	}
}

func lastWords(command record.Command) string {
	if command.Output == "" {
		return ""
	}
	return fmt.Sprintf("; the output ends: %.200s", command.Output[strings.LastIndexByte(command.Output, '\n')+1:])
}

// unread is what a command has printed since it was last typed into.
func (c call) unread(command record.Command) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	sent := c.sent[c.id]
	if sent.commandID != command.ID {
		return command.Output
	}
	fresh := buffer.Length(command.Output, command.OmittedBytes) - sent.length
	return command.Output[int64(len(command.Output))-min(max(fresh, 0), int64(len(command.Output))):]
}

func awaitTab(c call) (any, error) {
	what, limit, err := c.awaited()
	if err != nil {
		return nil, err
	}
	return nil, c.page.Await(c.ctx, what.text, limit)
}
