// Package policy decides what may be done with a command line that no person typed. It judges
// the parsed line, and is a guard rail, not a sandbox.
//
// A judge walks the syntax tree (walk.go), works out what it can of each word (word.go), and notes
// a finding for each rule that applies (finding.go). What it knows of programs, paths and variables
// is in the files under tables; a program whose options need reading has a function (command.go).
package policy

import (
	"cmp"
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
}

// Stand-ins, so that paths can be judged when a request does not say where it runs.
const (
	someHome    = "/home/~"
	someProject = "/home/~/project"
)

// Assess judges a line. It runs nothing, and reads the disk only to resolve the paths in the line.
func Assess(request Request) record.Assessment { return examine(request).verdict() }

// judge holds what is known at one point of a line, and what was found up to there.
type judge struct {
	scope
	disk
	rules    userRules
	findings map[finding]int // to the order in which they were found

	shell     string
	stdin     input
	allowed   bool     // an allow rule covers the command in hand
	functions []string // those being defined
	stayed    []string // where the shell still is if a cd failed

	fetches      int               // commands so far that print what the network sent
	fetched      map[string]bool   // names of the files that they may have saved
	authored     map[string]string // what the line wrote to files, by their names
	depth, steps int
	commands     int
	installs     bool
}

func examine(request Request) *judge {
	j := &judge{
		disk:     newDisk(request.Home),
		rules:    compile(request.Rules),
		findings: map[finding]int{},
		fetched:  map[string]bool{},
		authored: map[string]string{},
	}
	cwd := cmp.Or(filepath.ToSlash(request.Cwd), someProject)
	if !isAbs(cwd) {
		cwd = path.Join(someProject, cwd)
	}
	j.dirs = []string{cwd}
	if j.isSystemDir(cwd) {
		j.note(systemCwd, cwd)
	}
	if strings.ContainsFunc(request.Line, hidden) {
		j.note(opaque, "control characters")
	}
	for _, entry := range request.Env {
		name, value, _ := strings.Cut(entry, "=")
		j.assignment(name, []string{value}, true)
		j.set(name, []string{value})
	}
	j.script(request.Line, shellName(request.Shell))
	return j
}

// hidden reports whether a character could edit the line as it is typed, or disguise it when shown.
func hidden(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r))
}

func shellName(shell string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(cmp.Or(shell, "bash"), `\`, "/")))
	return strings.TrimSuffix(name, ".exe")
}

const maxReasons = 8

func (j *judge) verdict() (verdict record.Assessment) {
	found := make([]finding, len(j.findings))
	for f, order := range j.findings {
		found[order] = f
	}
	slices.SortStableFunc(found, func(a, b finding) int { return cmp.Compare(b.rule.weight(), a.rule.weight()) })
	verdict.RequiresConfirmation = len(found) == 0 && j.rules.confirm == record.LowRisk
	for i, f := range found {
		verdict.Risk = max(verdict.Risk, f.rule.risk)
		if f.rule == asked || f.rule.risk >= j.rules.confirm && !f.allowed {
			verdict.RequiresConfirmation = true
		}
		noise := f.rule == reads && i > 0 || (f.rule == changes || f.rule == writes) &&
			slices.ContainsFunc(found[:i], func(graver finding) bool { return graver.subject == f.subject })
		if reason := f.String(); !noise && len(verdict.Reasons) < maxReasons && !slices.Contains(verdict.Reasons, reason) {
			verdict.Reasons = append(verdict.Reasons, reason)
		}
	}
	if verdict.Risk == record.Blocked {
		verdict.RequiresConfirmation = false // no answer would let it run
	}
	return verdict
}
