package quickfix

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/policy"
	"github.com/termlsp/termlsp/internal/record"
	"github.com/termlsp/termlsp/internal/sys/gitdir"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

// surroundings answers what exists round one command. It is shared by the inquiries into its fixes.
type surroundings struct {
	Setting
	index    *inventory.Index
	command  record.Command
	listings map[string][]string
	judged   map[[2]string]policy.Effects // by line and directory
}

// elsewhere is a directory in which nothing exists.
const elsewhere = "\x00"

func newSurroundings(index *inventory.Index, command record.Command, setting Setting) *surroundings {
	s := &surroundings{Setting: setting, index: index, command: command, listings: map[string][]string{}}
	s.judged = map[[2]string]policy.Effects{}
	if command.Host != "" { // what exists here says nothing about there
		s.command.Cwd, s.Home, s.Names.Path = elsewhere, elsewhere, ""
	}
	return s
}

func (s *surroundings) once(key string, list func() []string) []string {
	names, found := s.listings[key]
	if !found {
		names = list()
		s.listings[key] = names
	}
	return names
}

// effects is what the policy makes of a line that would run in dir.
func (s *surroundings) effects(line, dir string) policy.Effects {
	key := [2]string{line, dir}
	effects, found := s.judged[key]
	if !found {
		request := policy.Request{Line: line, Shell: s.command.Shell}
		if s.command.Host == "" {
			request.Cwd = dir
			request.Home = s.Home
		}
		effects = policy.EffectsOf(request)
		s.judged[key] = effects
	}
	return effects
}

func (s *surroundings) entries(dir string) []string {
	return s.once("in "+dir, func() []string { return inventory.Names(dir) })
}

// shellNames are what the shell runs itself.
func (s *surroundings) shellNames() []string {
	return s.once("shell", func() []string {
		return slices.Concat(words().Builtins["all"], words().Builtins[s.command.Shell], s.Names.Aliases, s.Names.Functions)
	})
}

func (s *surroundings) programs() []string {
	return s.once("programs", func() []string {
		return slices.Concat(s.shellNames(), s.index.Programs(s.Names.Path, s.command.Cwd))
	})
}

// installed reports whether the shell would find a program by its bare name.
func (s *surroundings) installed(name string) bool {
	return slices.Contains(s.shellNames(), name) || inventory.LookPath(s.Names.Path, s.command.Cwd, name) != ""
}

// usedWith lists the words that followed a program in lines that worked, or with "" the programs.
func (s *surroundings) usedWith(program string) []string {
	return s.once("used "+program, func() (used []string) {
		for _, line := range s.Worked {
			fields := strings.Fields(line)
			for i, field := range fields {
				switch {
				case program == "" && (i == 0 || slices.Contains([]string{"|", "&&", "sudo"}, fields[i-1])):
					used = append(used, field)
				case program != "" && i > 0 && fields[0] == program && !strings.ContainsAny(field, "'\"$`\\*?;|&<>(){}"):
					name, _, _ := strings.Cut(field, "=")
					used = append(used, name)
				}
			}
		}
		return used
	})
}

// refs lists what git would take for a revision, local branches first.
func (s *surroundings) refs(dir string) []string {
	return s.once("refs "+dir, func() []string {
		repo := gitdir.Find(dir)
		remote := slices.DeleteFunc(repo.Refs("remotes"), func(name string) bool { return strings.HasSuffix(name, "/HEAD") })
		names := repo.Refs("heads")
		for _, name := range remote {
			if _, branch, found := strings.Cut(name, "/"); found {
				names = append(names, branch)
			}
		}
		return slices.Concat(names, remote, repo.Refs("tags"), []string{"HEAD"})
	})
}

func (s *surroundings) scripts(dir string) []string {
	return s.once("scripts "+dir, func() []string { return inventory.FindPackage(dir).ScriptNames() })
}

func (q *inquiry) subcommands(s slot) []string {
	names := s.Tool.Commands
	switch {
	case s.Tool.Scripts == "-":
		return slices.Concat(names, q.scripts(s.Dir))
	case s.Tool.Name == "git":
		names = slices.Concat(names, q.once("aliases", func() []string { return gitdir.Find(s.Dir).Aliases(q.Home) }))
	case s.Tool.Name != "cargo" && s.Tool.Name != "kubectl":
		return names
	}
	return slices.Concat(names, q.once("plugins "+s.Tool.Name, func() (plugins []string) {
		for _, program := range q.programs() {
			if name, found := strings.CutPrefix(program, s.Tool.Name+"-"); found {
				plugins = append(plugins, name)
			}
		}
		return plugins
	}))
}

// flags lists the flags that the tables, the program's own file and earlier lines know for a slot.
func (q *inquiry) flags(s slot) []string {
	if q.isSentElsewhere(s) { // The program only passes it on.
		return slices.Clone(q.usedWith(s.Program.Text))
	}
	return slices.Concat(s.Tool.Flags(), q.flagsInFile(s), q.usedWith(s.Program.Text))
}

func (q *inquiry) flagsInFile(s slot) []string {
	file := q.line.Path(s.Program, s.Dir)
	if !strings.Contains(s.Program.Text, "/") {
		if onPath := inventory.LookPath(q.Names.Path, s.Dir, s.Program.Text); onPath != "" {
			file = onPath
		}
	}
	if s.Tool != nil && len(s.Tool.Root().Commands) > 0 { // its file would mix those of all its subcommands
		return nil
	}
	return q.index.Flags(file)
}

// known lists what a slot may name, other than files. listed is false for a kind that has no such list.
func (q *inquiry) known(s slot) (names []string, listed bool) {
	switch s.Kind {
	case grammar.Subcommand:
		return q.subcommands(s), true
	case grammar.Ref, grammar.RefOrPath:
		return q.refs(s.Dir), true
	case grammar.Remote:
		return gitdir.Find(s.Dir).Remotes(), true
	case grammar.Script:
		return q.scripts(s.Dir), true
	case grammar.Target:
		return inventory.Targets(s.Dir, q.valueOf(s, "-f", "--file")), true
	case grammar.Module:
		local := inventory.Modules(s.Dir)
		if at := strings.LastIndexByte(s.Text, '.'); at > 0 {
			local = inventory.Modules(filepath.Join(s.Dir, strings.ReplaceAll(s.Text[:at], ".", "/")))
			for i := range local {
				local[i] = s.Text[:at+1] + local[i]
			}
		}
		return slices.Concat(words().PythonPrograms, local), true
	case grammar.Class:
		for _, entry := range q.entries(filepath.Join(s.Dir, q.valueOf(s, "-cp", "-classpath", "--class-path"))) {
			if class, found := strings.CutSuffix(entry, ".class"); found {
				names = append(names, class)
			}
		}
		return names, true
	}
	return nil, false
}

// valueOf returns the value of one of a call's flags, or "".
func (q *inquiry) valueOf(s slot, flags ...string) string {
	slots := q.slotsOf(s.Call)
	for i, other := range slots[:max(0, len(slots)-1)] {
		if slices.Contains(flags, other.Text) {
			return slots[i+1].Text
		}
	}
	return ""
}

// sound reports whether a slot is known to name something that exists.
func (q *inquiry) sound(s slot) bool {
	names, listed := q.known(s)
	switch {
	case s.Kind == grammar.Program:
		return q.runnable(s)
	case s.Kind == grammar.Flag:
		return s.Tool != nil && len(s.Text) <= len("-xzvf") || slices.Contains(q.flags(s), s.Text)
	case listed && s.Kind != grammar.RefOrPath:
		return slices.Contains(names, s.Text)
	}
	return slices.Contains(names, s.Text) || s.Text != "" && inventory.Exists(q.line.Path(s.Word, s.Dir))
}

func (q *inquiry) runnable(s slot) bool {
	if strings.ContainsAny(s.Text, `/\`) {
		return inventory.Executable(q.line.Path(s.Word, s.Dir)) || q.madeEarlier(s)
	}
	return !s.Literal || q.installed(s.Text) || q.command.Shell == "pwsh" && q.output.about(s) == 0 // cmdlets are not listed
}

// madeEarlier reports whether an earlier statement names the same thing, and so may make it.
func (q *inquiry) madeEarlier(s slot) bool {
	return q.unrun && strings.Contains(q.line.Text[:s.Call.Statement.Start], filepath.Base(s.Text))
}
