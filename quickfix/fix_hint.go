package quickfix

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
)

var (
	// quotedHint matches advice such as: try `go mod tidy`. Its groups are the command and the quotes round it.
	quotedHint = lazy.Regexp("(?i)\\b(?:run|running|try|use|using|execute|(?:it|this|them|one) with|forget to|" +
		"need to|mean):? +(?:the command +)?([`'\"‘“])([^`\"’”\n]+?)([`'\"’”])(?:[^\\w]|$)")
	// colonHint matches advice such as: install it with: brew install jq.
	colonHint = lazy.Regexp(
		`(?i)\b(?:run|running|try|execute|(?:install|fix)(?:ed)?(?: it| this)? with): +([^\s'"\x60].*)$`)
	// blockCue matches the end of a line under which commands follow.
	blockCue = lazy.Regexp(`(?i)\b(?:run|running|try|use|using|execute|call|with|it|command|following)[:?,]?$`)
	// sourcePosition matches a place in a source file.
	sourcePosition = lazy.Regexp(`\(line \d+\)|: line \d+:|\.\w+:\d+:|\.\w+\(\d+,\d+\)`)
	// metavariable matches a word that stands for one which the reader must supply.
	metavariable = lazy.Regexp(`^[A-Z][A-Z_-]{2,}$|(?i:path/to|\byour[-_]|^(?:foo|xyz|xxx+)$)`)
	// linePrefix matches what some tools put before each line of a message.
	linePrefix = lazy.Regexp(`^(?:hint:|npm (?:error|ERR!)|error:|remote:)`)
)

// hintClues spares most lines the slower patterns above: a line without one of these is not searched.
// So a word that is added to quotedHint, colonHint or blockCue must hold one of them, or be added here.
var hintClues = []string{
	"run", "try", "execute", "with", "mean", "it:", "call", "command", "following",
	"us",  // use, using
	" to", // forget to, need to
}

// fixFromHints offers the commands that the output tells the user to run.
func (a *analyzer) fixFromHints() (found []proposal) {
	if len(a.line.Calls) == 0 || a.output.contains(words().NoHints...) {
		return nil
	}
	call := a.failedCall()
	isRemote := a.hasRemoteOutput(call)
	for i, line := range a.output.lines {
		lower := strings.ToLower(line)
		if !containsAny(lower, hintClues...) || containsAny(lower, words().UnrelatedAdvice...) {
			continue
		}
		for _, command := range slices.Concat(inlineHints(line), blockHints(line, a.output.lines[i+1:])) {
			command = strings.TrimSpace(command)
			if !a.isWorthRunning(command) {
				continue
			}
			hint := a.analyze(command)
			if isRemote && !isRemoteClient(hint.slots[0].Text) {
				continue // The advice is for the other side.
			}
			p := a.edit(call, call.Span, command, costHint+positionPenalty(len(found)), "the output suggests it")
			// A hint that is no other form of the failed call is a step of its own, without the rest of the line.
			sameCommand := hint.commandName() == a.analyze(a.line.Raw(call.Span)).commandName()
			if !sameCommand && !containsAny(lower, "mean", "instead") {
				p.line = a.line.Text[:call.Statement.Start] + command
			}
			p.skipRecheck = true
			p.fromOutput = true
			found = append(found, p.supported(byTool))
		}
	}
	return found
}

// inlineHints returns the commands that a sentence quotes, or ends with.
func inlineHints(line string) (commands []string) {
	if sourcePosition().MatchString(line) { // Advice beside a place in a file is about what to write there.
		return nil
	}
	for _, groups := range quotedHint().FindAllStringSubmatch(line, -1) {
		// Quotes that do not pair have cut the command short.
		if (groups[1] == `"`) == (groups[3] == `"`) {
			commands = append(commands, groups[2])
		}
	}
	for _, groups := range colonHint().FindAllStringSubmatch(line, -1) {
		commands = append(commands, groups[1])
	}
	return commands
}

// maxBlockLines leaves room under a cue for a blank line and maxMatches commands.
const maxBlockLines = maxMatches + 1

// blockHints returns the lines below a line that announces commands, up to the next blank one.
func blockHints(cue string, below []string) (commands []string) {
	if !blockCue().MatchString(cue) {
		return nil
	}
	for _, line := range below[:min(len(below), maxBlockLines)] {
		line = strings.TrimSpace(linePrefix().ReplaceAllString(line, ""))
		if line == "" && len(commands) > 0 {
			break
		}
		if command, _, _ := strings.Cut(line, " #"); command != "" {
			commands = append(commands, strings.Trim(strings.TrimPrefix(command, "$ "), "`"))
		}
	}
	return commands
}

// isWorthRunning reports whether a hint is one plain, complete command that does more than show help.
func (a *analyzer) isWorthRunning(command string) bool {
	hasSyntax := strings.ContainsAny(command, "|<>`$;[]{}…") || strings.Contains(command, "...")
	isSentence := strings.HasSuffix(command, ".") && !strings.HasSuffix(command, " .")
	if hasSyntax || isSentence || strings.Contains(a.line.Text, command) {
		return false
	}
	hint := a.analyze(command)
	if len(hint.line.Calls) == 0 || hint.line.StrayParens {
		return false
	}
	// A lone name mentions a tool, and a command that ends in "run" lacks its script.
	last := hint.slots[len(hint.slots)-1]
	isLoneName := len(hint.slots) == 1 && !strings.Contains(command, "/") && last.Text != "make"
	lacksScript := last.Kind == grammar.Subcommand && last.Text == "run"
	return !isLoneName && !lacksScript && !slices.ContainsFunc(hint.slots, hint.spoilsHint)
}

// spoilsHint reports whether a word of a hint names nothing, is a blank to fill in, or only asks for help.
func (a *analyzer) spoilsHint(s slot) bool {
	switch {
	case !a.onOtherHost() && a.isMissingProgram(s):
		return true
	case s.Kind == grammar.Subcommand && s.Index == 1 && !a.isValid(s):
		return true
	case s.Text != "HEAD" && metavariable().MatchString(s.Text) && !a.isValid(s):
		return true
	}
	return slices.Contains(words().HelpWords, s.Text)
}
