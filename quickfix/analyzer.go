package quickfix

import (
	"fmt"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

type slot = grammar.Slot

// inquiry is the search for the faults of one line.
type inquiry struct {
	*surroundings
	line   *cmdline.Line
	slots  []slot
	output evidence
	// unrun says that the line is one of ours. With no output to go by, only plain faults count.
	unrun bool
}

func newInquiry(index *inventory.Index, command record.Command, setting Setting) *inquiry {
	q := newSurroundings(index, command, setting).about(command.Line)
	q.output, q.unrun = newEvidence(command.Output), false
	return q
}

// about starts an inquiry into a line that has not been run.
func (s *surroundings) about(text string) *inquiry {
	q := &inquiry{surroundings: s, line: cmdline.Parse(text, s.command.Shell, s.command.Cwd, s.Home), unrun: true}
	for _, call := range q.line.Calls {
		q.slots = append(q.slots, grammar.Read(q.line, call)...)
	}
	return q
}

// maxSuspects bounds the words of a line for which candidates are looked up.
const maxSuspects = 6

func (q *inquiry) propose() []proposal {
	if pasted := q.pasted(); pasted != nil {
		return pasted
	}
	found := slices.Concat(q.missingQuotes(), q.situations(), q.pushRejected(), q.hints())
	if q.command.Host == "" {
		found = slices.Concat(found, q.wrongDirectory(), q.missingModule(), q.wrongInterpreter(), q.denied(), q.portInUse())
	}
	return append(found, q.wrongWords()...)
}

// wrongWords mends the words that name nothing.
func (q *inquiry) wrongWords() (found []proposal) {
	suspects := 0
	for _, s := range q.slots {
		if !s.Literal || suspects == maxSuspects {
			continue
		}
		if fixes := q.wrongWord(s); len(fixes) > 0 {
			found = append(found, fixes...)
			suspects++
		}
	}
	return found
}

func (q *inquiry) wrongWord(s slot) []proposal {
	switch s.Kind {
	case grammar.Program:
		return q.program(s)
	case grammar.Subcommand:
		return q.subcommand(s)
	case grammar.Flag:
		return q.flag(s)
	}
	return slices.Concat(q.name(s), q.path(s))
}

const (
	maxFaults = 4
	// plainSlip is the most that a fault may cost to be mended with no complaint about it.
	plainSlip = 1.05
	// stillBroken is what a fix pays for a program that is not there.
	stillBroken = 1.0
)

// recheck mends any further faults of a fix.
func (q *inquiry) recheck(p proposal) proposal {
	if p.final || q.command.Host != "" {
		return p
	}
	for range maxFaults {
		again := q.about(p.line)
		again.output = q.output // a pipeline's other commands have had their say
		best := proposal{cost: plainSlip}
		for _, next := range again.wrongWords() {
			if next.cost < best.cost && next.line != p.line && !again.harms(next) {
				best = next
			}
		}
		if best.line == "" {
			if slices.ContainsFunc(again.slots, func(s slot) bool { return s.Kind == grammar.Program && !again.runnable(s) }) {
				p.cost += stillBroken
			}
			break
		}
		p = p.then(best)
		if best.final {
			break
		}
	}
	return p
}

// then adds the mending of a further fault. The whole is supported only if each part is.
func (p proposal) then(next proposal) proposal {
	p.line = next.line
	p.why += "; " + next.why
	p.from = min(p.from, next.from)
	p.printed = p.printed || next.printed
	p.guesses = slices.Concat(p.guesses, next.guesses)
	if next.support == unsupported {
		p.support = unsupported
	}
	return p
}

// withoutDone leaves out the start of a line where that has run and cannot run again: after
// `cd api && make tset` the shell is in api.
func (q *inquiry) withoutDone(p proposal) proposal {
	unread := q.line.StrayParens && q.output.says("syntax error", "parse error") // so none of it ran
	if p.from == 0 || unread || !strings.HasPrefix(p.line, q.line.Text[:p.from]) {
		return p
	}
	cut := 0
	for _, s := range q.slots {
		moved := s.Call.Moves() && q.command.EndCwd != q.command.Cwd
		if end := s.Call.Statement.End; end <= p.from && (moved || q.onlyOnce(s)) {
			cut = end
		}
	}
	if rest := strings.TrimLeft(p.line[cut:], "&; \t\n"); cut > 0 && !strings.HasPrefix(rest, "|") {
		p.line = rest
	}
	return p
}

// onlyOnce reports whether a word makes its call fail, or do harm, when it is repeated.
func (q *inquiry) onlyOnce(s slot) bool {
	if s.Index < 0 {
		return appendedTo(s)
	}
	tool := s.Tool
	if s.Kind == grammar.Subcommand {
		tool = tool.Sub(s.Text)
	}
	return tool != nil && tool.Once && !q.has(s.Call, tool.Parents) || s.Text == "-b" && s.Program.Text == "git"
}

// has reports whether a call has a word.
func (q *inquiry) has(call *cmdline.Call, text string) bool {
	return slices.ContainsFunc(call.Words, func(word cmdline.Word) bool { return word.Text == text })
}

// slotsOf lists the slots of a call's words, in order.
func (q *inquiry) slotsOf(call *cmdline.Call) (slots []slot) {
	for _, s := range q.slots {
		if s.Call == call && s.Index >= 0 {
			slots = append(slots, s)
		}
	}
	return slots
}

// next returns the slot of the word after a slot's.
func (q *inquiry) next(s slot) (slot, bool) {
	at := slices.IndexFunc(q.slots, func(other slot) bool { return other.Call == s.Call && other.Index == s.Index+1 })
	if at < 0 || s.Index < 0 {
		return slot{}, false
	}
	return q.slots[at], true
}

// edit proposes other text for a part of a call.
func (q *inquiry) edit(call *cmdline.Call, span cmdline.Span, raw string, cost float64, why string, args ...any) proposal {
	if q.command.Shell == "pwsh" && span.Start == call.Start && strings.HasPrefix(raw, "'") { // a quoted word alone is a string
		raw = "& " + raw
	}
	return proposal{line: q.line.Replace(span, raw), cost: cost, why: fmt.Sprintf(why, args...), from: call.Statement.Start}
}

// respell proposes another word in a slot.
func (q *inquiry) respell(s slot, text string, cost float64) proposal {
	return q.edit(s.Call, s.Span, q.line.Respell(s.Word, text), cost, "%s → %s", s.Text, text)
}

// guessAt proposes, for a slot's word, a name that is like it.
func (q *inquiry) guessAt(s slot, m match, by support) proposal {
	p := q.respell(s, m.text, m.cost)
	p.guesses = []guess{{text: m.text, loose: isLoose(s.Text, m.text)}}
	return p.backed(by)
}

// before proposes a command to run ahead of a call.
func (q *inquiry) before(call *cmdline.Call, command string, cost float64, why string, args ...any) proposal {
	p := q.edit(call, cmdline.Span{Start: call.Statement.Start, End: call.Statement.Start}, command+" && ", cost, why, args...)
	p.final = true
	return p
}

// withFlag proposes a flag after the program and subcommands that read a slot.
func (q *inquiry) withFlag(s slot, flag string, cost float64, why string, args ...any) proposal {
	end := s.Program.End
	for _, other := range q.slotsOf(s.Call) {
		if other.Kind == grammar.Subcommand && other.End <= s.Start {
			end = max(end, other.End)
		}
	}
	return q.edit(s.Call, cmdline.Span{Start: end, End: end}, " "+flag, cost, why, args...)
}
