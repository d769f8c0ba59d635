// Package plan reads, rates, runs and resumes plans: graphs of steps that an Executor performs.
package plan

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/termlsp/termlsp/internal/fuzzy"
)

// MaxSteps is how many steps a plan may have.
const MaxSteps = 100

// Plan is what is to be done.
type Plan struct {
	Reason Reason `json:"reason,omitzero"`
	Steps  []Step `json:"steps"`
}

// Reason is its author's account of a plan. Nothing is decided by it.
type Reason struct {
	Intent  string `json:"intent,omitzero"`
	Targets string `json:"targets,omitzero"`
	Access  string `json:"access,omitzero"`
	Risk    string `json:"risk,omitzero"`
}

// Action is a shell command or a script of the console's.
type Action struct {
	Run     string `json:"run,omitzero"`
	Console string `json:"console,omitzero"`
}

// Text is the command or the script.
func (a Action) Text() string { return a.Run + a.Console }

// Step is one node of the graph.
type Step struct {
	ID string `json:"id"`
	Action
	Description string     `json:"description,omitzero"`
	Needs       []string   `json:"needs,omitzero"` // with the steps that it reads or tests
	When        *Condition `json:"when,omitzero"`
	Rollback    *Action    `json:"rollback,omitzero"`
}

// Condition holds if a step has ended with one of some statuses.
type Condition struct {
	Step   string   `json:"step"`
	Status []Status `json:"status"`
}

func (c Condition) String() string {
	names := make([]string, len(c.Status))
	for i, status := range c.Status {
		names[i] = string(status)
	}
	return c.Step + " " + strings.Join(names, " or ")
}

func (p *Plan) index(id string) int {
	return slices.IndexFunc(p.Steps, func(s Step) bool { return s.ID == id })
}

var (
	reference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\(\(([^\n]*?)\)\)|\$(?:\{#?)?(\w+)`) })
	stepID    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w.-]{0,63}$`) })
)

// variable is the name under which a step's result is read.
func variable(id string) string { return strings.NewReplacer("-", "_", ".", "_").Replace(id) }

// Variables lists the names that a text reads, as $name, ${name} or in $((name)). $1 is the shell's.
func Variables(text string) (names []string) {
	for _, match := range reference().FindAllStringSubmatch(text, -1) {
		for name := range strings.FieldsFuncSeq(match[1]+match[2], func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
			if name[0] > '9' && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// reads lists those of some steps whose results an action reads.
func reads(action Action, ids []string) (read []string) {
	for _, name := range Variables(action.Text()) {
		if at := slices.IndexFunc(ids, func(id string) bool { return variable(id) == name }); at >= 0 {
			read = append(read, ids[at])
		}
	}
	return read
}

// sets reports whether an action seems to give a variable of that name a value itself.
func (a Action) sets(name string) bool {
	assigns := `(?:^|[;&(\n]|\bexport |\blocal )\s*\$?` + name + ` ?=|\bfor ` + name + ` in |\bread(?: -\w+)* ` + name + `\b`
	return regexp.MustCompile(assigns).MatchString(a.Text())
}

// link checks the graph, and adds to each step's needs the steps that it reads or tests.
func (p *Plan) link() error {
	switch count := len(p.Steps); {
	case count == 0:
		return fmt.Errorf("the plan has no steps")
	case count > MaxSteps:
		return fmt.Errorf("the plan has %d steps; the limit is %d", count, MaxSteps)
	}
	var ids []string
	for i, step := range p.Steps {
		if !stepID().MatchString(step.ID) {
			return fmt.Errorf("step %d needs an id of letters, digits, _ and -, not %.70q", i+1, step.ID)
		} else if slices.ContainsFunc(ids, func(id string) bool { return variable(id) == variable(step.ID) }) {
			return fmt.Errorf("two steps have the id %q", step.ID)
		}
		ids = append(ids, step.ID)
	}
	for i := range p.Steps {
		if err := p.Steps[i].link(ids, ids[:i]); err != nil {
			return fmt.Errorf("step %q %w", ids[i], err)
		}
	}
	if cycle := p.cycle(); cycle != nil {
		return fmt.Errorf("the steps need each other in a cycle: %s", strings.Join(cycle, " → "))
	}
	return nil
}

func (s *Step) link(all, earlier []string) error {
	others := func(action Action) []string { // a later step's name may be meant for a variable of the action's own
		return slices.DeleteFunc(reads(action, all), func(id string) bool {
			return id == s.ID || !slices.Contains(earlier, id) && !slices.Contains(s.Needs, id) && action.sets(variable(id))
		})
	}
	read := others(s.Action)
	for _, id := range all {
		if text := s.Text(); id != variable(id) && (strings.Contains(text, "$"+id) || strings.Contains(text, "${"+id)) {
			return fmt.Errorf("must read the result of %s as $%s", id, variable(id))
		}
	}
	needs := slices.Concat(s.Needs, read)
	if s.When != nil {
		needs = append(needs, s.When.Step)
	}
	if s.Rollback != nil {
		needs = append(needs, others(*s.Rollback)...)
	}
	s.Needs = nil
	for _, id := range needs {
		if !slices.Contains(all, id) {
			return fmt.Errorf("names an unknown step, %.70q; did you mean %q?", id, fuzzy.Nearest(id, all))
		} else if !slices.Contains(s.Needs, id) {
			s.Needs = append(s.Needs, id)
		}
	}
	for _, id := range read {
		_, inherited := os.LookupEnv(id)
		if s.Run != "" && (inherited || slices.Contains([]string{"path", "status", "prompt", "options", "commands", "argv", "_"}, id)) {
			return fmt.Errorf("reads $%s, which is also a variable of the shell's; give that step another id", id)
		}
	}
	return nil
}

// cycle returns the ids round one, or nil.
func (p *Plan) cycle() []string {
	cleared := map[string]bool{}
	var visit func(path []string, id string) []string
	visit = func(path []string, id string) []string {
		if at := slices.Index(path, id); at >= 0 {
			return append(path[at:], id)
		} else if cleared[id] {
			return nil
		}
		for _, need := range p.Steps[p.index(id)].Needs {
			if found := visit(append(path, id), need); found != nil {
				return found
			}
		}
		cleared[id] = true
		return nil
	}
	for _, step := range p.Steps {
		if found := visit(nil, step.ID); found != nil {
			return found
		}
	}
	return nil
}
