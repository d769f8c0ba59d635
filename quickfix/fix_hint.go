package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
)

var (
	inlineHint = pattern("(?i)\\b(?:run|running|try|use|using|execute|(?:it|this|them|one) with|forget to|need to|mean)" +
		":? +(?:the command +)?([`'\"‘“])([^`\"’”\n]+?)([`'\"’”])(?:[^\\w]|$)")
	colonHint   = pattern(`(?i)\b(?:run|running|try|execute|(?:install|fix)(?:ed)?(?: it| this)? with): +([^\s'"\x60].*)$`)
	blockCue    = pattern(`(?i)\b(?:run|running|try|use|using|execute|call|with|it|command|following)[:?,]?$`)
	sourcePlace = pattern(`\(line \d+\)|: line \d+:|\.\w+:\d+:|\.\w+\(\d+,\d+\)`)
	// metavariable matches a word that stands for one which the reader must supply.
	metavariable = pattern(`^[A-Z][A-Z_-]{2,}$|(?i:path/to|\byour[-_]|^(?:foo|xyz|xxx+)$)`)
	linePrefix   = pattern(`^(?:hint:|npm (?:error|ERR!)|error:|remote:)`)
	link         = pattern(`https://[^\s'"<>]+/(?:pull/new/|pulls?/\d|compare/|merge_requests/|pull-requests/)[^\s'"<>]*`)
)

// costHint puts a tool's own advice behind a slip that was checked on disk.
const costHint = 1.2

// hints offers the commands that the output tells the user to run.
func (q *inquiry) hints() (found []proposal) {
	if len(q.line.Calls) == 0 || q.output.says(words().NoHints...) {
		return nil
	}
	call := q.failedCall()
	fromInside := q.runsElsewhere(call)
	for i, line := range q.output.lines {
		lower := strings.ToLower(line)
		if !holdsAny(lower, []string{"run", "try", "us", "execute", "with", " to", "mean", "it:", "call", "command", "following"}) || holdsAny(lower, words().Chatter) {
			continue
		}
		var commands []string
		if !sourcePlace().MatchString(line) { // Advice beside a place in a file is about what to write there.
			commands = inlineHints(line)
		}
		if blockCue().MatchString(line) {
			commands = append(commands, blockUnder(q.output.lines[i+1:])...)
		}
		for _, command := range commands {
			if command = strings.TrimSpace(command); !q.worthRunning(command) {
				continue
			}
			p := q.edit(call, call.Span, command, costHint+float64(len(found))/100, "the output suggests it")
			if q.about(command).head() != q.about(q.line.Raw(call.Span)).head() && !strings.Contains(lower, "mean") && !strings.Contains(lower, "instead") {
				p.line = q.line.Text[:call.Statement.Start] + command
			}
			p.final = true
			p.printed = true
			if fromInside && !isRemoteClient(q.about(command).slots[0].Text) {
				continue // The advice is for the other side.
			}
			found = append(found, p.backed(byTool))
		}
	}
	return found
}

// inlineHints returns the commands that a sentence quotes, or ends with.
func inlineHints(line string) (commands []string) {
	for _, match := range inlineHint().FindAllStringSubmatch(line, -1) {
		if cutShort := (match[1] == `"`) != (match[3] == `"`); !cutShort {
			commands = append(commands, match[2])
		}
	}
	for _, match := range colonHint().FindAllStringSubmatch(line, -1) {
		commands = append(commands, match[1])
	}
	return commands
}

// blockUnder returns the lines that follow a cue, up to the next blank one.
func blockUnder(lines []string) (commands []string) {
	for _, line := range lines[:min(len(lines), maxMatches+1)] {
		line = strings.TrimSpace(linePrefix().ReplaceAllString(line, ""))
		if line == "" && len(commands) > 0 {
			break
		}
		if line, _, _ = strings.Cut(line, " #"); line != "" {
			commands = append(commands, strings.Trim(strings.TrimPrefix(line, "$ "), "`"))
		}
	}
	return commands
}

// worthRunning keeps the hints that are one plain, complete command that does more than show help.
func (q *inquiry) worthRunning(command string) bool {
	hint := q.about(command)
	if len(hint.line.Calls) == 0 || hint.line.StrayParens || strings.ContainsAny(command, "|<>`$;[]{}…") || strings.Contains(command, "...") ||
		strings.HasSuffix(command, ".") && !strings.HasSuffix(command, " .") || strings.Contains(q.line.Text, command) {
		return false
	}
	first, last := hint.slots[0], hint.slots[len(hint.slots)-1]
	if len(hint.slots) == 1 && !strings.Contains(command, "/") && first.Text != "make" || last.Kind == grammar.Subcommand && last.Text == "run" {
		return false
	}
	return !slices.ContainsFunc(hint.slots, func(s slot) bool {
		unknown := s.Kind == grammar.Program && q.command.Host == "" && !hint.runnable(s) || s.Kind == grammar.Subcommand && !hint.sound(s) && s.Index == 1
		blank := s.Text != "HEAD" && metavariable().MatchString(s.Text) && !hint.sound(s)
		return unknown || blank || slices.Contains(words().Helpers, s.Text)
	})
}

// head is the line's first program, with its subcommands.
func (q *inquiry) head() (names string) {
	for _, s := range q.slots {
		if s.Call == q.line.Calls[0] && (s.Kind == grammar.Program || s.Kind == grammar.Subcommand) {
			names += s.Text + " "
		}
	}
	return names
}

// pullRequest offers the page that a forge names after a push.
func pullRequest(command record.Command) []record.Fix {
	if !strings.Contains(command.Output, "remote:") || !strings.Contains(command.Output, "\nTo ") {
		return nil
	}
	for line := range strings.Lines(command.Output) {
		if !strings.HasPrefix(line, "remote:") {
			continue
		}
		if address := link().FindString(line); address != "" && policy.Typeable(address) {
			return []record.Fix{{
				Kind: record.Opener, Source: record.FromRule, Relevance: record.High,
				URI: address, Title: "Open " + address, Description: "the pull request for this branch",
			}}
		}
	}
	return nil
}
