package shellint

import (
	"fmt"
	"path/filepath"
	"strings"
)

// HasAutostart reports whether a line in the shell's rc file can put it under termlsp.
func (s *Shell) HasAutostart() bool {
	return s.Integration != nil && s.Integration.autostart.source != ""
}

// AutostartLine returns the line for an rc file that runs [Shell.Autostart]'s. It needs no PATH, and does nothing once
// the program has been removed. A program in the home directory is written with ~, so that dotfiles can be shared.
func (s *Shell) AutostartLine(self, home string) string {
	integration := s.Integration
	if integration.guarded == "" {
		return integration.EvalOutput(s.Join([]string{self, "autostart", s.Name}))
	}
	program := s.Quote(filepath.ToSlash(self))
	if relative, err := filepath.Rel(home, self); err == nil && filepath.IsLocal(relative) {
		program = "~/" + s.Quote(filepath.ToSlash(relative))
	}
	return fmt.Sprintf(integration.guarded, program, integration.EvalOutput(program+" autostart "+s.Name))
}

// Autostart returns the lines that put an interactive shell under termlsp, whose program is self.
//
// They act on the variables that `termlsp join` prints: ScriptsVariable has the shell load its script, and failing
// that, StartVariable has it replaced by `termlsp shell`. If those variables are given, they spare it that process,
// unless they may be out of date by the time that the lines run.
func (s *Shell) Autostart(self string, known map[string]string) string {
	text, _ := s.Integration.autostart.read() // The file is embedded.
	var lines strings.Builder
	for line := range strings.Lines(string(text)) {
		switch code := strings.TrimSpace(line); {
		case strings.HasPrefix(code, "#"): // An interactive zsh would run a comment.
		case known != nil && !s.Integration.defersAutostart && strings.Contains(code, "SELF join"):
			lines.WriteString(s.Dialect().Export(known))
		default:
			lines.WriteString(strings.ReplaceAll(line, "SELF", s.Quote(self)))
		}
	}
	return lines.String()
}

// IsRepeatable reports whether a second shell with some arguments would read the files that the first has read.
func (s *Shell) IsRepeatable(args []string) bool {
	return s.Integration.isRepeatable == nil || s.Integration.isRepeatable(args)
}
