package locate

import (
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/record"
)

// compilerState ties a compiler's notes to the message that they explain.
type compilerState struct {
	last       *finding
	lastAt     int    // the index of the last line that had a message or a note
	pointerAt  int    // the index of the last line that had a position to itself
	margin     int    // the indentation of last
	requesters []site // the instantiations that lead to the next message, innermost first
	includers  []site // the #include lines that lead to it
}

var (
	callSiteNote = &expression{source: `^in expansion of macro |requested here$`}
	includer     = &expression{source: `^(?:In file included)? +from (.+?):(\d+)(?::\d+)?[:,]$`}
)

// indentsNotes lists the tools whose notes, or frames, are known only by their indentation.
var indentsNotes = []string{"go", "tsc", "lua"}

// readCompilerContext takes the lines that gcc prints before a message in a template. In any language, three
// spaces follow their position.
func (p *parser) readCompilerContext(s statement) bool {
	if !strings.HasPrefix(s.echo, "   ") || languageOf(s.extension).tool != "gcc" || s.column == 0 {
		return false
	}
	s.label = s.message
	p.compiler.requesters = append(p.compiler.requesters, s.site)
	return true
}

// readIncluded reads "In file included from a.c:3,", and the "from" lines under it.
func (p *parser) readIncluded() {
	var includers []site
	for offset := 0; offset == 0 || indentation(p.line(offset)) > 0; offset++ {
		m := includer.groups(p.line(offset))
		if m == nil {
			break
		}
		includers = append(includers, site{path: m[1], line: number(m[2]), label: "included from here"})
	}
	p.at += max(0, len(includers)-1)
	// clang starts each line anew, and has the outermost file first.
	p.compiler.includers = append(includers, p.compiler.includers...)
}

// reportCompiled reports a message, or attaches it to the one before if it only explains that one.
func (p *parser) reportCompiled(f *finding, s statement) {
	state := p.compiler
	p.compiler = compilerState{last: state.last, lastAt: p.at, margin: state.margin}
	if text, isPointer := strings.CutPrefix(f.message, "^ "); isPointer && state.last != nil && state.lastAt == p.at-1 {
		state.last.message = text // gawk has quoted the source as if that were the message.
		return
	}
	if state.last != nil && state.explainedBy(f, s, p.at) {
		state.last.addNote(f.sites[0], f.message)
		if f.tool == "mypy" {
			state.last.details = append(state.last.details, f.message)
		}
		return
	}
	if f.severity == record.Information && (f.tool == "gcc" || f.tool == "clang") {
		return
	}
	f.sites = append(f.sites, state.requesters...)
	if last := len(state.includers) - 1; last >= 0 {
		f.compiled = state.includers[last].path
	} else if state.last != nil && state.last.sites[0].path == s.path {
		f.compiled = state.last.compiled
	}
	if f.severity == record.Error {
		f.sites = append(f.sites, state.includers...)
	}
	p.compiler.margin = s.margin
	p.compiler.last = p.report(f)
}

// explainedBy reports whether the finding, which is on the line with index at, is a note on the last message.
func (c compilerState) explainedBy(f *finding, s statement, at int) bool {
	const nearby = 12 // A quote of the source may stand between, but not more lines than this.
	if f.severity == record.Information && (f.tool == "gcc" || strings.HasPrefix(s.message, "note")) {
		sameLine := c.last.sites[0].path == s.path && c.last.sites[0].line == s.line
		return f.tool != "shellcheck" && (f.tool != "mypy" || sameLine)
	}
	return s.margin > c.margin && f.severity == 0 && at-c.lastAt < nearby && slices.Contains(indentsNotes, c.last.tool)
}

// addNote attaches a note. One that names a macro's or a template's user is marked itself if the message's
// own file is outside the workspace.
func (f *finding) addNote(s site, message string) {
	s.label = message
	switch {
	case strings.HasPrefix(message, "each undeclared identifier"): // This note only says how gcc reports.
	case callSiteNote.matches(message):
		f.sites = append(f.sites, s)
	default:
		f.notes = append(f.notes, s)
	}
}
