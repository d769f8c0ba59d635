package locate

import (
	"slices"

	"github.com/termlsp/termlsp/internal/record"
)

// directoryState follows what build tools say about where they are.
type directoryState struct {
	entered []string // the directories that make and ninja have entered, innermost first
	current []string // entered, after any directory that a recipe or script has named since
	// isChained says that a script of npm's runs another, and perhaps more after that.
	isChained bool
	settled   int // how many findings npm has already given a directory
}

// maxEntered bounds the work for output that enters directories and never leaves them.
const maxEntered = 16

var (
	directoryChange = &expression{source: "^\\S+: (Entering|Leaving) directory [`'‘\"](.*)['’\"]$"}
	echoedDirectory = &expression{source: `^(?:[+$] cd (\S+)$|cd "?([^"&;]+?)"? *(?:&&|;)|> \S+@\S* \S+ (/.*)$)`}
	npmDirectory    = &expression{source: `^npm \S+ path (.*)$`}

	recipeFailure = &expression{source: `^\S+: \*\*\* \[(.+?):(\d+): (.*)\] (.*)$`}
)

// readDirectory notes where the findings that follow are. Only npm names the directory after its errors.
func (p *parser) readDirectory() {
	state := &p.directories
	text := p.trimmed(0)
	if m := directoryChange.groups(text); m != nil {
		// Findings share these slices, so each change makes a new one.
		if m[1] == "Entering" {
			state.entered = slices.Concat(m[2:], state.entered[:min(len(state.entered), maxEntered)])
		} else if i := slices.Index(state.entered, m[2]); i >= 0 {
			state.entered = slices.Concat(state.entered[:i], state.entered[i+1:])
		}
		state.current = state.entered
	} else if m := echoedDirectory.groups(text); m != nil {
		state.current = slices.Concat([]string{m[1] + m[2] + m[3]}, state.entered)
	} else if m := npmDirectory.groups(text); m != nil {
		for _, f := range p.findings[state.settled:] {
			f.directories = slices.Concat(f.directories, m[1:])
		}
		state.settled = len(p.findings)
	}
}

// readRecipeFailure reads "make: *** [Makefile:3: all] Error 1".
func (p *parser) readRecipeFailure() {
	m := recipeFailure.groups(p.trimmed(0))
	if m == nil || m[4] == "Interrupt" {
		return
	}
	f := p.report(&finding{
		sites:      []site{{path: m[1], line: number(m[2])}},
		message:    "the recipe for " + m[3] + " failed: " + m[4],
		tool:       "make",
		kind:       record.OtherProblem,
		confidence: lastResort,
	})
	// The makefile is where make is, whichever directory the recipe changed to.
	f.directories = p.directories.entered
}
