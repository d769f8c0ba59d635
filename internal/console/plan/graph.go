package plan

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/termlsp/termlsp/internal/fuzzy"
	"github.com/termlsp/termlsp/internal/sys/lazy"
)

var (
	// variableReference captures the inside of $((…)), or else the name in $name, ${name} or ${#name}.
	variableReference = lazy.Regexp(`\$\(\(([^\n]*?)\)\)|\$(?:\{#?)?(\w+)`)
	// validID matches the id of a step or of a plan.
	validID = lazy.Regexp(`^\w[\w.-]{0,63}$`)
)

// shellVariables have a meaning of their own in zsh or fish, though they are not in the environment.
var shellVariables = []string{"path", "status", "prompt", "options", "commands", "argv", "_"}

// variableName returns the name under which a step's result is read: "get-links" gives "get_links".
func variableName(id string) string { return strings.NewReplacer("-", "_", ".", "_").Replace(id) }

// Variables lists the names that a text reads, as $name, ${name} or in $((name)). It leaves out
// the shell's positional parameters, such as $1.
func Variables(text string) (names []string) {
	isSeparator := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	for _, match := range variableReference().FindAllStringSubmatch(text, -1) {
		for name := range strings.FieldsFuncSeq(match[1]+match[2], isSeparator) {
			if name[0] > '9' && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// stepsReadBy lists those of the ids whose results an action reads.
func stepsReadBy(action Action, ids []string) (read []string) {
	for _, name := range Variables(action.Text()) {
		if at := slices.IndexFunc(ids, func(id string) bool { return variableName(id) == name }); at >= 0 {
			read = append(read, ids[at])
		}
	}
	return read
}

// inputs lists the steps whose results one of this step's actions reads. That can include the step
// itself, since a rollback may read the result that it undoes.
func (s *Step) inputs(action Action) []string {
	return stepsReadBy(action, append(slices.Clone(s.Needs), s.ID))
}

// assigns reports whether an action seems to set a variable itself: by =, `for` or `read`.
func (a Action) assigns(name string) bool {
	pattern := `(?:^|[;&(\n]|\bexport |\blocal )\s*\$?` + name + ` ?=` +
		`|\bfor ` + name + ` in ` +
		`|\bread(?: -\w+)* ` + name + `\b`
	return regexp.MustCompile(pattern).MatchString(a.Text())
}

// link checks the graph, and adds to each step's Needs the steps that it reads or tests.
func (p *Plan) link() error {
	switch count := len(p.Steps); {
	case count == 0:
		return errors.New("the plan has no steps")
	case count > MaxSteps:
		return fmt.Errorf("the plan has %d steps; the limit is %d", count, MaxSteps)
	}
	var ids []string
	for i, step := range p.Steps {
		if !validID().MatchString(step.ID) {
			return fmt.Errorf("step %d needs an id of letters, digits, _ and -, not %.70q", i+1, step.ID)
		}
		if slices.ContainsFunc(ids, func(id string) bool { return variableName(id) == variableName(step.ID) }) {
			return fmt.Errorf("two steps have the id %q", step.ID)
		}
		ids = append(ids, step.ID)
	}
	for i := range p.Steps {
		if err := p.Steps[i].link(ids, ids[:i]); err != nil {
			return fmt.Errorf("step %q %w", ids[i], err)
		}
	}
	if cycle := p.findCycle(); cycle != nil {
		return fmt.Errorf("the steps need each other in a cycle: %s", strings.Join(cycle, " → "))
	}
	return nil
}

// link completes a step's Needs. It gets the ids of all the steps, and of those listed before this
// one. Its error continues a sentence that starts with the step's name.
func (s *Step) link(all, earlier []string) error {
	for _, id := range all {
		readsByID := strings.Contains(s.Text(), "$"+id) || strings.Contains(s.Text(), "${"+id)
		if readsByID && id != variableName(id) {
			return fmt.Errorf("must read the result of %s as $%s", id, variableName(id))
		}
	}
	otherStepsReadBy := func(action Action) []string {
		return slices.DeleteFunc(stepsReadBy(action, all), func(id string) bool {
			// In `for f in *; do cat $f; done`, f is the action's own, even if a later step has that id.
			isUnrelated := !slices.Contains(earlier, id) && !slices.Contains(s.Needs, id)
			return id == s.ID || isUnrelated && action.assigns(variableName(id))
		})
	}
	read := otherStepsReadBy(s.Action)
	needs := slices.Concat(s.Needs, read)
	if s.When != nil {
		needs = append(needs, s.When.Step)
	}
	if s.Rollback != nil {
		needs = append(needs, otherStepsReadBy(*s.Rollback)...)
	}
	s.Needs = nil
	for _, id := range needs {
		if !slices.Contains(all, id) {
			return fmt.Errorf("names an unknown step, %.70q; did you mean %q?", id, fuzzy.Nearest(id, all))
		}
		if !slices.Contains(s.Needs, id) {
			s.Needs = append(s.Needs, id)
		}
	}
	for _, id := range read {
		_, inherited := os.LookupEnv(id)
		if s.Run != "" && (inherited || slices.Contains(shellVariables, id)) {
			return fmt.Errorf("reads $%s, which is also a variable of the shell's; give that step another id", id)
		}
	}
	return nil
}

// findCycle returns the ids along a cycle of Needs, such as a, b, a, or nil if there is none.
func (p *Plan) findCycle() []string {
	needs := map[string][]string{}
	for _, step := range p.Steps {
		needs[step.ID] = step.Needs
	}
	var visit func(path []string, id string) []string
	visit = func(path []string, id string) []string {
		if at := slices.Index(path, id); at >= 0 {
			return append(path[at:], id)
		}
		for _, need := range needs[id] {
			if cycle := visit(append(path, id), need); cycle != nil {
				return cycle
			}
		}
		delete(needs, id) // No cycle can be reached from here, so a later visit need not look again.
		return nil
	}
	for _, step := range p.Steps {
		if cycle := visit(nil, step.ID); cycle != nil {
			return cycle
		}
	}
	return nil
}
