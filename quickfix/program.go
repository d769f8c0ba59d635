package quickfix

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/quickfix/cmdline"
	"github.com/termlsp/termlsp/quickfix/grammar"
	"github.com/termlsp/termlsp/quickfix/inventory"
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
		if found := q.launch(s, file); len(found) > 0 || strings.Contains(s.Text, "/") {
			return append(found, q.mistypedProgram(s)...)
		}
	}
	if strings.ContainsAny(s.Text, `/\`) {
		return slices.Concat(q.localProgram(s), q.respaced(s, q.programs()))
	}
	found := slices.Concat(q.projectProgram(s), q.substitute(s))
	if len(found) > 0 || slices.Contains(words().Absent, s.Text) { // htop is no slip for top
		return found
	}
	return slices.Concat(found, q.localProgram(s), q.mistypedProgram(s), q.omittedProgram(s), q.respaced(s, q.programs()))
}

func (q *inquiry) mistypedProgram(s slot) (found []proposal) {
	used, common := q.usedWith(""), words().Common
	var matches []match
	for _, m := range slips(s.Text, slices.Concat(q.programs(), words().Absent), tolerance(s.Text)+0.2) {
		familiar := slices.Contains(common, m.text) || slices.Contains(used, m.text) || slices.Contains(q.Names.Aliases, m.text)
		swapped := m.cost <= 0.65
		switch {
		case slices.Contains(words().Destructive, m.text) && !swapped, len(s.Text) < 2, strings.HasPrefix(m.text, "_"):
			continue
		case familiar:
			m.cost -= 0.25
		case !swapped && (len(s.Text) <= 3 || m.cost > tolerance(s.Text)-0.3):
			continue // among thousands of programs, one is always near
		}
		m.cost += q.misfit(s, m.text)
		matches = append(matches, m)
	}
	for _, m := range favoured(matches, used) {
		if !q.installed(m.text) {
			if slices.Contains(words().Absent, m.text) && len(found) == 0 {
				return nil // it is a slip for something that is not here either
			}
			continue
		}
		if m.cost <= tolerance(s.Text) {
			found = append(found, q.respell(s, m.text, max(m.cost, 0.05)))
		}
	}
	return found
}

// misfit is what a program pays, or gains, for how the rest of the call would suit it.
func (q *inquiry) misfit(s slot, program string) float64 {
	if grammar.Find(program) == nil {
		return 0
	}
	again := q.about(q.line.Replace(s.Span, program))
	at := slices.IndexFunc(again.slots, func(other slot) bool {
		return other.Program.Start == s.Start && other.Program.Text == program && (other.Operand || other.Kind == grammar.Subcommand)
	})
	if at < 0 {
		return 0
	}
	switch first := again.slots[at]; first.Kind {
	case grammar.Subcommand:
		if again.sound(first) {
			return -0.3
		} else if len(slips(first.Text, again.subcommands(first), plainSlip)) == 0 {
			return 0.5
		}
	case grammar.Dir, grammar.File, grammar.Source:
		path := again.line.Path(first.Word, first.Dir)
		if inventory.Exists(path) && inventory.IsDir(path) == (first.Kind == grammar.Dir) {
			return -0.15
		} else if inventory.Exists(path) {
			return 0.3
		}
	case grammar.Target:
		if again.sound(first) {
			return -0.3
		}
	}
	return 0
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
	head := inventory.Head(file, int64(len("\x7fELF")))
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
		return inventory.Executable(path) || inventory.Head(path, 2) == "#!" || filepath.Ext(path) == ".sh"
	}
	for _, m := range q.nearPaths(s, isProgram) {
		if !strings.Contains(m.text, "/") || strings.HasPrefix(s.Text, "./") && !strings.HasPrefix(m.text, ".") {
			m.text = "./" + m.text
		}
		found = append(found, q.respell(s, m.text, m.cost+0.1))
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
	if inventory.Above(s.Dir, filepath.Join("node_modules", ".bin", s.Text)) != "" && q.installed("npx") {
		found = append(found, q.edit(s.Call, s.Span, "npx "+s.Raw, 0.1, "%s is in node_modules", s.Text))
	} else if project := inventory.FindPackage(s.Dir); project.Declares(s.Text) && q.installed("npx") {
		install := q.edit(s.Call, s.Span, project.Manager()+" install && npx "+s.Raw, 0.4, "%s is a dependency that is not installed", s.Text)
		install.final = true
		found = append(found, install)
	}
	for _, environment := range inventory.Environments(s.Dir) {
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
			found = append(found, q.edit(s.Call, s.Span, other, 0.3+float64(i)/10, "%s is not installed, but %s is", s.Text, program))
		}
	}
	return found
}

// omittedProgram reads the word as a subcommand, script or target of the project's own tool.
func (q *inquiry) omittedProgram(s slot) (found []proposal) {
	if len(s.Text) < 3 || q.unrun {
		return nil
	}
	prefix := func(program string, cost float64) {
		p := q.edit(s.Call, s.Span, program+" "+s.Raw, cost, "%s was left out", program)
		again := q.about(p.line)
		if slices.ContainsFunc(again.slots, func(other slot) bool { return other.Start == s.End+len(program)+2 && again.sound(other) }) {
			p.cost -= 0.3
		}
		if name, _, _ := strings.Cut(program, " "); q.installed(name) {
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
		if slices.Contains(tool.Commands, s.Text) && s.Text != "help" && inventory.Above(s.Dir, strings.Fields(tool.Marker)...) != "" {
			prefix(tool.Name, 0.5)
		}
	}
	return found
}
