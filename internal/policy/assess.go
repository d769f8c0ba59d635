// Package policy decides what may be done with a command line that no person typed. It judges
// the parsed line, and is a guard rail, not a sandbox.
//
// Start at [Assess]. A judge walks the syntax tree (walk.go), works out what it can of each word
// (word.go), and notes a finding for each rule that applies (finding.go). The gravest finding gives
// the verdict. What it knows of programs, paths and variables is in the files under tables, and its
// wrappers are those of package cmdline. A program whose options need reading has a function of its
// own, which command.go chooses. What differs between shells is in dialect.go.
//
// An [Agent] needs no yes for what is its own (agent.go, traces.go, memory.go) or can be made again
// (removal.go, regenerable.go). Each such exception rests on evidence, and without that the rule stands.
//
// The walk is deeper than cmdline's, because it must allow for every way that a line could go:
// each value of a variable, a cd that fails, a script inside an argument.
package policy

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/termlsp/termlsp/internal/record"
)

// Rules are the user's settings under policy.
type Rules struct {
	Confirm          string // the least level that needs a yes: "low", "medium" or "high"
	Allow, Ask, Deny []string
}

// Request is a command line, and where it would run.
type Request struct {
	Line  string
	Shell string // such as "bash"
	Cwd   string
	Home  string
	Env   []string // NAME=value, set for it by whoever supplies the line
	Rules Rules
	Agent *Agent
}

// Stand-ins, so that paths can be judged when a request does not say where it runs.
const (
	someHome    = "/home/~"
	someProject = "/home/~/project"
)

// Assess judges a line. It runs no part of it. For an agent's line, it may ask git about the project.
func Assess(request Request) record.Assessment { return examine(request).verdict() }

// Verdict is an assessment, with what could spare a person the question.
type Verdict struct {
	record.Assessment
	// Grounds are all the reasons that need the yes, in the order of their text.
	Grounds []string
	// MayGrant says that the line shows all that it does, so that a yes may hold for it from now on.
	MayGrant bool
	// MayAllow says that allow rules could lift all of the grounds.
	MayAllow bool

	judge *judge
}

// Judge is like [Assess], for a caller that goes on to ask about the line or to run it.
func Judge(request Request) Verdict {
	j := examine(request)
	v := Verdict{Assessment: j.verdict(), judge: j}
	v.MayGrant = v.RequiresConfirmation && !j.readsUnknown
	v.MayAllow = v.RequiresConfirmation
	for f := range j.findings {
		if j.needsYes(f) {
			v.Grounds = append(v.Grounds, f.rule.name+" "+f.subject)
			v.MayGrant = v.MayGrant && !f.rule.mandatory
			v.MayAllow = v.MayAllow && f.cover == coverable
		}
	}
	slices.Sort(v.Grounds)
	return v
}

// judge holds what is known at one point of a line, and what was found up to there.
type judge struct {
	scope
	disk
	rules    userRules
	findings map[finding]int // each with its place in the order of finding

	shell         dialect
	stdin         input
	cover         cover    // of the command in hand
	displaced     bool     // The command in hand runs elsewhere.
	finder        *search  // It yields the files of the command in hand.
	functions     []string // the names of those being defined
	dirsIfCdFails []string // where the shell still is if a cd failed

	fetches     int               // the commands so far that print what the network sent
	fetched     map[string]bool   // the names of the files that they may have saved
	writtenText map[string]string // the text that the line wrote to files, by their names

	agent     *Agent
	workspace string // the agent's, with its links resolved
	memory    recollection
	traces    traces
	removals  []removal
	timeLeft  context.Context // See evidence.
	stopClock context.CancelFunc

	depth, steps int  // the work so far, against maxDepth and maxSteps
	commands     int  // the simple commands so far
	installs     bool // Some command installs packages.
	readsUnknown bool // It uses a variable whose value it does not show.
}

// examine walks a request's line, and returns the judge with its findings.
func examine(request Request) *judge {
	j := &judge{
		disk:        newDisk(request.Home),
		rules:       compile(request.Rules),
		findings:    map[finding]int{},
		fetched:     map[string]bool{},
		writtenText: map[string]string{},
		agent:       request.Agent,
		traces:      newTraces(),
		stopClock:   func() {},
	}
	defer func() { j.stopClock() }()
	cwd := cmp.Or(filepath.ToSlash(request.Cwd), someProject)
	if !isAbs(cwd) {
		cwd = path.Join(someProject, cwd)
	}
	j.dirs = []string{cwd}
	if j.agent != nil {
		j.workspace = j.resolve(cmp.Or(filepath.ToSlash(j.agent.Workspace), cwd))
		j.memory = j.agent.Memory.recall()
	}
	if j.isSystemDir(cwd) {
		j.note(systemCwd, cwd)
	}
	if strings.ContainsFunc(request.Line, isHidden) {
		j.note(opaque, "control characters")
	}
	for _, entry := range request.Env {
		name, value, _ := strings.Cut(entry, "=")
		j.assignment(name, []string{value}, true)
		j.set(name, []string{value})
	}
	j.script(request.Line, dialectOf(request.Shell))
	j.liftHarmlessRemovals()
	return j
}

// isHidden reports whether a character could edit the line as it is typed, or disguise it when shown.
func isHidden(r rune) bool {
	if r == '\n' || r == '\t' {
		return false
	}
	return unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}

func (j *judge) needsYes(f finding) bool {
	return f.rule == asked || f.rule.risk >= j.rules.confirm && f.cover != covered
}

// maxReasons is as many as a person will read before answering.
const maxReasons = 8

// verdict sums up the findings, with the gravest reason first.
func (j *judge) verdict() (verdict record.Assessment) {
	found := make([]finding, len(j.findings))
	for f, order := range j.findings {
		found[order] = f
	}
	slices.SortStableFunc(found, func(a, b finding) int { return cmp.Compare(b.rule.weight(), a.rule.weight()) })
	verdict.RequiresConfirmation = len(found) == 0 && j.rules.confirm == record.LowRisk
	for i, f := range found {
		verdict.Risk = max(verdict.Risk, f.rule.risk)
		if j.needsYes(f) {
			verdict.RequiresConfirmation = true
		}
		reason := f.String()
		isNew := !f.isImpliedBy(found[:i]) && !slices.Contains(verdict.Reasons, reason)
		if isNew && len(verdict.Reasons) < maxReasons {
			verdict.Reasons = append(verdict.Reasons, reason)
		}
	}
	if verdict.Risk == record.Blocked {
		verdict.RequiresConfirmation = false // No answer would let it run.
	}
	return verdict
}
