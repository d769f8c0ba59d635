package quickfix

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
	"github.com/termlsp/termlsp/internal/sys/lazy"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

// knownError is a row of known_errors.toml, which explains the fields.
type knownError struct {
	Tool, Line, Output, Why      string
	Says, Needs, Before, Instead []string
	By                           support
	Cost                         float64
}

// fixKnownErrors offers the remedy of each row that fits, for the last call that it fits.
func (a *analyzer) fixKnownErrors() (found []proposal) {
	for _, row := range knownErrors() {
		if !a.output.contains(row.Says...) {
			continue
		}
		for _, call := range slices.Backward(a.line.Calls) {
			if p, ok := a.applyRow(row, call); ok {
				found = append(found, p)
				break
			}
		}
	}
	return found
}

// isFor reports whether a row is for a command such as "git remote add".
func (row knownError) isFor(command string) bool {
	return row.Tool == "" || slices.ContainsFunc(strings.Split(row.Tool, ", "), func(tool string) bool {
		return strings.HasPrefix(command+" ", tool+" ")
	})
}

// applyRow fills in a row's remedy for a call, if the call and the disk meet all that the row asks.
func (a *analyzer) applyRow(row knownError, call *cmdline.Call) (p proposal, ok bool) {
	slots := a.slotsOf(call)
	name, program, headEnd := innermostCommand(slots)
	if !row.isFor(name) {
		return p, false
	}
	dir := slots[len(slots)-1].Dir
	template := a.shell.And(slices.Concat(row.Before, row.Instead)...) // A row has just one of the two.
	startsAsTyped := row.Instead != nil && strings.HasPrefix(template, "${")
	if dir != call.Dir && !startsAsTyped {
		return p, false // The remedy's own commands would work on another project than `git -C dir` does.
	}
	span := cmdline.Span{Start: program.Start, End: call.Words[len(call.Words)-1].End}
	typed := regexp.MustCompile(row.Line).FindStringSubmatch(a.line.Raw(span))
	printed := regexp.MustCompile(row.Output).FindStringSubmatch(a.output.text)
	if typed == nil || printed == nil {
		return p, false
	}

	values := a.directoryValues(dir)
	values["command"] = a.line.Raw(span)
	values["program"] = program.Raw
	values["head"] = a.line.Text[span.Start:headEnd]
	values["rest"] = a.line.Text[headEnd:span.End]
	values["activate"] = a.shell.Activate(".venv")
	groups := typed
	for _, group := range printed[1:] {
		groups = append(groups, a.line.Quote(group))
	}
	for i, group := range groups {
		values[strconv.Itoa(i)] = group
	}

	for _, need := range row.Needs {
		condition, filled := fillTemplate(need, values)
		if !filled || a.onOtherHost() || !a.conditionHolds(condition, dir) {
			return p, false
		}
	}
	remedy, filled := fillTemplate(template, values)
	if row.Before != nil {
		p = a.runBefore(call, remedy, row.Cost, "%s", row.Why)
	} else {
		p = a.edit(call, span, remedy, row.Cost, "%s", row.Why)
	}
	p.skipRecheck = true
	p.fromOutput = len(printed) > 1
	return p.supported(row.By), filled
}

// innermostCommand finds the program that a call runs behind any wrappers. It returns the program's
// name with its subcommands, such as "git push", and the offset at which the last of those ends.
func innermostCommand(slots []slot) (name string, program slot, end int) {
	for i, s := range slots {
		switch {
		case i == 0 || s.Is(grammar.Program, grammar.Module):
			program = s
			end = s.End
			name = filepath.Base(s.Text)
			if tool := grammar.Find(name); tool != nil {
				name = tool.Name
			}
		case s.Kind == grammar.Subcommand:
			end = s.End
			name += " " + s.Text
		}
	}
	return name, program, end
}

var placeholder = lazy.Regexp(`\$\{(\w+)\}`)

// fillTemplate replaces each ${name} by its value, and reports whether every name had one.
func fillTemplate(template string, values map[string]string) (text string, filled bool) {
	filled = true
	text = placeholder().ReplaceAllStringFunc(template, func(name string) string {
		value, found := values[strings.Trim(name, "${}")]
		filled = filled && found
		return value
	})
	return text, filled
}

// directoryValues returns what a template may name of a directory and its repository, quoted.
// What is unknown is left out.
func (a *analyzer) directoryValues(dir string) map[string]string {
	values := map[string]string{}
	if a.onOtherHost() {
		return values
	}
	set := func(name, value string) {
		if value != "" {
			values[name] = a.line.Quote(value)
		}
	}
	repo := gitdir.Find(dir)
	set("branch", repo.Branch())
	set("directory", strings.ReplaceAll(filepath.Base(dir), " ", "-"))
	if remotes := repo.Remotes(); slices.Contains(remotes, "origin") {
		set("remote", "origin")
	} else if len(remotes) > 0 {
		set("remote", remotes[0])
	}
	for _, trunk := range []string{"master", "main"} { // Where there are both, main wins.
		if trunk != repo.Branch() && slices.Contains(a.refs(dir), trunk) {
			set("trunk", trunk)
		}
	}
	return values
}

// conditionHolds tests one of a row's needs, such as "file go.mod" or "not ref main".
func (a *analyzer) conditionHolds(condition, dir string) bool {
	if rest, negated := strings.CutPrefix(condition, "not "); negated {
		return !a.conditionHolds(rest, dir)
	}
	test, raw, _ := strings.Cut(condition, " ")
	// The subject is in the shell's syntax, so it is read as the argument of the command ":".
	var subject cmdline.Word
	if slots := a.analyze(": " + raw).slots; len(slots) > 1 {
		subject = slots[1].Word
	}
	file := a.line.Path(subject, dir)
	switch test {
	case "file":
		return inventory.Exists(file)
	case "link":
		info, err := os.Lstat(file)
		return err == nil && info.Mode()&os.ModeSymlink != 0
	case "secret":
		return a.policyEffects("cat "+raw, dir).Secret
	case "git-file":
		return gitdir.Find(dir).Has(subject.Text)
	case "suffix":
		hasSuffix := func(name string) bool { return strings.HasSuffix(name, subject.Text) }
		return slices.ContainsFunc(a.entries(dir), hasSuffix)
	case "ref":
		return slices.Contains(a.refs(dir), subject.Text)
	case "remote":
		return slices.Contains(gitdir.Find(dir).Remotes(), subject.Text)
	case "remote-ref":
		return isRemoteRef(subject.Text, gitdir.Find(dir).Remotes())
	case "remotes":
		return len(gitdir.Find(dir).Remotes()) > 0
	case "word":
		return hasText(a.slots, subject.Text)
	case "gem":
		return registries()["ruby"].manifestOf(subject.Text, dir) != ""
	case "home":
		return dir == a.Home || isRoot(dir)
	}
	panic("known_errors.toml: unknown condition " + test)
}

// isRemoteRef reports whether a name starts as a remote's branch does, even if that remote is mistyped or not set up.
func isRemoteRef(name string, remotes []string) bool {
	first, _, found := strings.Cut(name, "/")
	starts := append([]string{"origin", "upstream", "remotes", "refs"}, remotes...)
	return found && (slices.Contains(starts, first) || len(typoMatches(first, starts, maxOneTypoCost)) > 0)
}
