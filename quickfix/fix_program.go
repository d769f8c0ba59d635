package quickfix

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/internal/fuzzy"
	"github.com/termlsp/termlsp/internal/sys/files"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

// The statuses of a command that the shell could not start.
const (
	cannotRun = 126
	notFound  = 127
)

// program mends a first word that the shell cannot run.
func (q *inquiry) program(s slot) []proposal {
	status := *q.command.ExitCode
	if q.runnable(s) || !q.unrun && q.output.about(s) == 0 && (q.output.text != "" || status != notFound && status != cannotRun) {
		return nil
	}
	if q.command.Host != "" {
		return q.choose(s, nil, true)
	}
	if file := q.line.Path(s.Word, s.Dir); inventory.Exists(file) {
		found := allBacked(byDisk, q.launch(s, file))
		if len(found) > 0 || strings.Contains(s.Text, "/") {
			return append(found, q.mistypedProgram(s)...)
		}
	}
	if strings.ContainsAny(s.Text, `/\`) {
		return slices.Concat(q.localProgram(s), q.respaced(s, q.programs()))
	}
	own := allBacked(byDisk, q.projectProgram(s))
	guessed := q.substitute(s)
	if len(own)+len(guessed) == 0 && !slices.Contains(words().Absent, s.Text) { // htop is no slip for top
		guessed = slices.Concat(q.localProgram(s), q.mistypedProgram(s), q.omittedProgram(s))
		guessed = append(guessed, q.respaced(s, q.programs())...)
	}
	return append(own, q.withoutPassphrases(s, guessed)...)
}

// launch proposes ways to run a file, or to enter a directory, that was named as a command.
func (q *inquiry) launch(s slot, file string) (found []proposal) {
	spelled := s.Raw
	if !strings.Contains(s.Text, "/") {
		spelled = "./" + s.Raw
	}
	if inventory.IsDir(file) {
		if len(s.Call.Words) > 1 {
			return nil
		}
		return []proposal{q.edit(s.Call, s.Span, "cd "+s.Raw, 0.5, "%s is a directory", s.Text)}
	}
	head := files.Head(file, int64(len("\x7fELF")))
	switch {
	case filepath.Base(file) == "activate":
		return []proposal{q.edit(s.Call, s.Span, "source "+s.Raw, 0.2, "%s changes the shell, so it is sourced", s.Text)}
	case inventory.Executable(file):
		return []proposal{q.edit(s.Call, s.Span, spelled, 0.1, "this directory is not on PATH")}
	case strings.HasPrefix(head, "#!") || head == "\x7fELF" || filepath.Ext(file) == ".sh":
		mended := q.about(q.line.Replace(s.Span, spelled))
		at := slices.IndexFunc(mended.line.Calls, func(call *cmdline.Call) bool { return call.Start == s.Call.Start })
		if at >= 0 {
			found = append(found, mended.before(mended.line.Calls[at], "chmod +x "+s.Raw, 0.2, "%s is not executable", s.Text))
		}
	}
	if interpreter := q.interpreterFor(file); interpreter != "" {
		found = append(found, q.edit(s.Call, s.Span, interpreter+" "+s.Raw, 0.4, "run it with %s", interpreter))
	}
	return found
}

// localProgram looks for a script or a binary of the project by a name like the word.
func (q *inquiry) localProgram(s slot) (found []proposal) {
	isProgram := func(path string) bool {
		return inventory.Executable(path) || files.Head(path, 2) == "#!" || filepath.Ext(path) == ".sh"
	}
	for _, m := range q.nearPaths(s, isProgram) {
		// A bare word may be a program that is not installed, unless the script has its very letters.
		stem := strings.TrimSuffix(filepath.Base(m.text), filepath.Ext(m.text))
		slip := min(fuzzy.Classify(s.Text, stem), fuzzy.Classify(s.Text, m.text))
		if !strings.Contains(m.text, "/") || strings.HasPrefix(s.Text, "./") && !strings.HasPrefix(m.text, ".") {
			m.text = "./" + m.text
		}
		p := q.guessPath(s, m)
		p.cost += 0.1
		if !strings.Contains(s.Text, "/") && slip != fuzzy.Rearranged {
			p.support = unsupported
		}
		found = append(found, p)
	}
	if bare, local := strings.CutPrefix(s.Text, "./"); local && q.installed(bare) {
		found = append(found, q.respell(s, bare, 1))
	}
	return found
}

// projectProgram finds a program that the project has installed for itself.
func (q *inquiry) projectProgram(s slot) (found []proposal) {
	if q.unrun {
		return nil
	}
	if hasLocalProgram(s) && q.installed("npx") {
		found = append(found, q.edit(s.Call, s.Span, "npx "+s.Raw, 0.1, "%s is in node_modules", s.Text))
	} else if project := inventory.FindPackage(s.Dir); project.Declares(s.Text) && q.installed("npx") {
		install := q.edit(s.Call, s.Span, project.Manager()+" install && npx "+s.Raw, 0.4, "%s is a dependency that is not installed", s.Text)
		install.final = true
		found = append(found, install)
	}
	for _, environment := range inventory.VirtualEnvs(s.Dir) {
		if inventory.Executable(filepath.Join(environment, "bin", s.Text)) {
			return append(found, q.activate(s.Call, environment, s.Text))
		}
	}
	return found
}

// substitute offers what stands for a program on this system: python3 for python.
func (q *inquiry) substitute(s slot) (found []proposal) {
	for i, other := range words().Substitutes[s.Text] {
		program, _, _ := strings.Cut(other, " ")
		if q.installed(program) || strings.HasPrefix(program, "./") && inventory.IsFile(filepath.Join(s.Dir, program)) {
			p := q.edit(s.Call, s.Span, other, 0.3+float64(i)/10, "%s is not installed, but %s is", s.Text, program)
			fits := q.about(p.line).restFit(s.Start + strings.LastIndexByte(other, ' ') + 1)
			_, hasArguments := q.next(s)
			sameTool := strings.Contains(other, s.Text) || strings.Contains(s.Text, other)
			if sameTool || !hasArguments || fits >= plausible {
				p.support = byGrammar
			}
			found = append(found, p)
		}
	}
	return found
}

// omittedProgram reads the word as a subcommand, script or target of the project's own tool.
func (q *inquiry) omittedProgram(s slot) (found []proposal) {
	if len(s.Text) < 3 || q.unrun || q.output.says(words().Complaints.Packaged...) {
		return nil
	}
	prefix := func(program string, cost float64) {
		p := q.edit(s.Call, s.Span, program+" "+s.Raw, cost, "%s was left out", program)
		fits := q.about(p.line).restFit(s.Start + len(program) + 1)
		if fits >= plausible {
			p.cost += fitCosts[proven]
			p.support = byGrammar
		}
		if name, _, _ := strings.Cut(program, " "); fits != misfit && q.installed(name) {
			found = append(found, p)
		}
	}
	if slices.Contains(q.scripts(s.Dir), s.Text) {
		prefix(inventory.FindPackage(s.Dir).Manager()+" run", 0.4)
	}
	if slices.Contains(inventory.Targets(s.Dir, ""), s.Text) {
		prefix("make", 0.4)
	}
	for _, tool := range grammar.ProjectTools() {
		if slices.Contains(tool.Commands, s.Text) && s.Text != "help" && inProject(tool, s.Dir) {
			prefix(tool.Name, 0.5)
		}
	}
	return found
}
