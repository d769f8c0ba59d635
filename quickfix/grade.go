package quickfix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
)

// support is what bears a proposal out, besides its spelling. A mechanism that names none gets none.
type support string

const (
	unsupported support = ""
	byTool      support = "tool"    // the output names this word, or this way out
	byDisk      support = "disk"    // a file, a ref or a project is there, or is in this state
	byGrammar   support = "grammar" // the tool or the shell takes the line so, and not as it was typed
	byHistory   support = "history" // it has worked before
)

// guess is a word that a proposal puts in the place of one that was typed.
type guess struct {
	text  string
	loose bool // the typed word may be another name, and no slip for this one
	// program says that the word is a program, and untried that the typed name is short enough to be
	// another tool's, while the history holds no such use of this one.
	program, untried bool
}

// proposal is a fix in the making. The mechanisms say what they found, and grade alone says how sure that is.
type proposal struct {
	line    string
	why     string
	cost    float64 // about the number of slips that it assumes; the cheapest comes first
	from    int     // where the statement that failed starts in line
	final   bool    // it changes what exists, so the rest of the line cannot be checked
	printed bool    // the output, which anybody may have written, chose some of its words
	support support
	guesses []guess
}

// backed returns the proposal with its support.
func (p proposal) backed(by support) proposal {
	p.support = by
	return p
}

func allBacked(by support, proposals []proposal) []proposal {
	for i := range proposals {
		proposals[i].support = by
	}
	return proposals
}

func (p proposal) isLoose() bool {
	return slices.ContainsFunc(p.guesses, func(g guess) bool { return g.loose })
}

func (p proposal) isUntried() bool {
	return slices.ContainsFunc(p.guesses, func(g guess) bool { return g.untried })
}

const (
	maxFixes = 5
	// maxCostGap is how much more than the best a fix may cost and still be offered.
	maxCostGap = 0.35
	// tieGap is the difference in cost within which neither of two fixes is the likelier.
	tieGap = 0.1
	// maxHighCost admits one slip of any kind, or a tool's own advice.
	maxHighCost = 1.25
	// maxMediumCost admits two slips, a synonym or a part of a name.
	maxMediumCost = 2
)

// rank finishes the likeliest proposals, and makes fixes of the best and of those that cost little more.
func (q *inquiry) rank(proposals []proposal) (fixes []record.Fix) {
	byCost := func(a, b proposal) int { return cmp.Compare(a.cost, b.cost) }
	slices.SortStableFunc(proposals, byCost)
	proposals = proposals[:min(len(proposals), 2*maxFixes)]
	for i, p := range proposals {
		proposals[i] = q.withoutDone(q.recheck(p))
	}
	slices.SortStableFunc(proposals, byCost)
	offered := slices.DeleteFunc(slices.Clone(proposals), func(p proposal) bool { return !q.offerable(p) })
	for _, p := range offered {
		if p.cost > offered[0].cost+maxCostGap {
			break
		}
		// A likelier reading is a rival even if it is too harmful to be offered.
		rivalled := slices.ContainsFunc(proposals, func(other proposal) bool {
			return other.line != p.line && other.cost < p.cost+tieGap
		})
		fixes = append(fixes, q.grade(p, rivalled))
	}
	return fixes
}

// remembered makes fixes of the lines that mended this same failure before.
func (q *inquiry) remembered() (fixes []record.Fix) {
	for _, line := range q.Remedies {
		p := proposal{line: line, why: "this worked last time", support: byHistory}
		if q.stakes().Destroys { // What was deleted in its place last time may be wanted today.
			for _, s := range q.newIn(q.about(line)) {
				p.guesses = append(p.guesses, guess{text: s.Text})
			}
		}
		if q.offerable(p) {
			fixes = append(fixes, q.grade(p, len(fixes) > 0))
		}
	}
	return fixes
}

func (q *inquiry) offerable(p proposal) bool {
	line := strings.TrimSpace(p.line)
	return line != strings.TrimSpace(q.command.Line) && policy.Typeable(line) && policy.Typeable(p.why) && !q.harms(p)
}

// grade is the one place that decides how sure a fix is. It is of high relevance only if something
// besides its spelling supports it, no other is as likely, and nothing is lost if it is wrong.
// Only such a fix may run without a second look.
func (q *inquiry) grade(p proposal, rivalled bool) record.Fix {
	line := strings.TrimSpace(p.line)
	fix := record.Fix{Kind: record.TerminalCommand, Source: record.FromRule, Title: line, Line: line}
	fix.Description = p.why
	mended := q.about(p.line)
	stakes := mended.stakes()
	switch {
	case p.cost > maxMediumCost:
		fix.Relevance = record.Low
	case p.cost > maxHighCost, p.support == unsupported, rivalled:
		fix.Relevance = record.Medium
	case !stakes.OnlyReads && (p.isLoose() || p.isUntried()):
		fix.Relevance = record.Medium
	case stakes.Destroys, p.printed && stakes.HighRisk:
		fix.Relevance = record.Medium
	case q.forces(mended), len(q.overwritten(mended)) > 0, q.repeatsWork(p):
		fix.Relevance = record.Medium
	default:
		fix.Relevance = record.High
	}
	fix.NeedsReview = fix.Relevance != record.High || p.printed || slices.ContainsFunc(q.newIn(mended), q.hidesItsWork)
	return fix
}

// hidesItsWork reports whether a word runs an alias or a function, of which only the name is known.
func (q *inquiry) hidesItsWork(s slot) bool {
	switch {
	case s.Kind == grammar.Program:
		own := slices.Contains(q.Names.Aliases, s.Text) || slices.Contains(q.Names.Functions, s.Text)
		return own && !slices.Contains(words().Common, s.Text)
	case s.Kind == grammar.Subcommand && s.Tool.Name == "git":
		return !slices.Contains(s.Tool.Commands, s.Text)
	}
	return false
}
