package quickfix

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/termlsp/termlsp/internal/cmdline"
	"github.com/termlsp/termlsp/quickfix/internal/grammar"
	"github.com/termlsp/termlsp/quickfix/internal/inventory"
)

// denied offers chmod or sudo where this machine, and not a service, a container or another host, refused the user.
func (q *inquiry) denied() []proposal {
	if q.Privileged || len(q.line.Calls) == 0 || strings.Contains(q.line.Text, "sudo ") {
		return nil
	}
	phrases := words().Complaints
	if q.output.says(phrases.LocalSocket...) {
		return q.asRoot(q.failedCall(), byTool)
	}
	if q.output.says(phrases.NotLocal...) {
		return nil
	}
	for _, s := range q.slots {
		if !q.refused(s) {
			continue
		}
		file := q.line.Path(s.Word, s.Dir)
		if unlock := q.unlock(s, file); unlock != nil {
			return allBacked(byDisk, unlock)
		}
		switch {
		case q.Home != "" && strings.HasPrefix(file, q.Home+"/"), !q.installed("sudo"):
		case s.Kind == grammar.DeleteTarget && isSystemTree(file):
			return nil
		case s.Index < 0:
			return allBacked(byTool, q.redirectAsRoot(s))
		case s.Kind == grammar.Unknown && !strings.Contains(s.Text, "/") && isOwn(file):
			// The user may open that file, so the word named something else.
		case s.Kind == grammar.Unknown:
			return q.asRoot(s.Call, unsupported)
		default:
			return q.asRoot(s.Call, byTool)
		}
	}
	if call := q.failedCall(); q.output.says(phrases.NeedsRoot...) && !q.leavesThisMachine(call) {
		if q.mayWrap(call) {
			return q.asRoot(call, unsupported)
		}
		return q.asRoot(call, byTool)
	}
	return nil
}

func isOwn(file string) bool {
	info, err := os.Stat(file)
	return err == nil && inventory.Owned(info)
}

// isSystemTree reports whether a path is a directory such as /etc or /usr/lib, which nobody means to delete.
func isSystemTree(file string) bool {
	parent := filepath.ToSlash(filepath.Dir(file))
	tops := []string{"/", "/etc", "/home", "/usr", "/usr/local", "/var"}
	return inventory.IsDir(file) && slices.Contains(tops, parent)
}

// mayWrap reports whether a call runs commands that cannot be seen: a project's target or script,
// or what a program that the grammar does not know seems to be given.
func (q *inquiry) mayWrap(call *cmdline.Call) bool {
	return slices.ContainsFunc(q.slotsOf(call), func(s slot) bool {
		_, followed := q.next(s)
		given := s.Tool == nil && s.Operand && followed && grammar.Find(s.Text) != nil
		return given || s.Kind == grammar.Target || s.Kind == grammar.Script
	})
}

// leavesThisMachine reports whether a call's work may be done where sudo does not reach.
func (q *inquiry) leavesThisMachine(call *cmdline.Call) bool {
	return slices.ContainsFunc(q.slotsOf(call), func(s slot) bool { return worksElsewhere(s) || q.ranInside(s) })
}

// namesLocalPath reports whether a word is a path of this machine: by the grammar, or else because
// it is there, or would be made in a directory that is.
func (q *inquiry) namesLocalPath(s slot) bool {
	switch s.Kind {
	case grammar.Path, grammar.File, grammar.Dir, grammar.Workdir, grammar.Source,
		grammar.New, grammar.Into, grammar.DeleteTarget:
		// Of a copy between hosts, either side may have refused the same name.
		return s.Index < 0 || !slices.ContainsFunc(q.slotsOf(s.Call), func(other slot) bool {
			return (other.Kind == grammar.Path || other.Kind == grammar.New) && hasHost(other.Text)
		})
	case grammar.Unknown:
		file := q.line.Path(s.Word, s.Dir)
		parent := filepath.Dir(file)
		placed := strings.Contains(s.Text, "/") && parent != filepath.Dir(parent) && inventory.IsDir(parent)
		return (placed || inventory.Exists(file)) && !worksElsewhere(s) && !q.ranInside(s)
	}
	return false
}

// refused reports whether the output says that a slot's file is forbidden. For one that is to be
// made, it may name a directory above it, or a copy inside it.
func (q *inquiry) refused(s slot) bool {
	if !s.Literal || !q.output.says(words().Complaints.Forbidden...) || !q.namesLocalPath(s) {
		return false
	}
	made := s.Kind == grammar.New || s.Kind == grammar.Into
	if !made && !strings.Contains(s.Text, "/") && !inventory.Exists(q.line.Path(s.Word, s.Dir)) {
		return false
	}
	names := []string{s.Text}
	if made {
		for dir := path.Dir(s.Text); dir != path.Dir(dir); dir = path.Dir(dir) {
			names = append(names, dir)
		}
		for _, source := range q.slotsOf(s.Call) {
			names = append(names, path.Join(s.Text, path.Base(source.Text)))
		}
	}
	return slices.ContainsFunc(names, func(name string) bool {
		s.Text = name
		return q.output.about(s)&forbidden != 0
	})
}

// unlock gives back a right that the user has taken from a file of their own.
func (q *inquiry) unlock(s slot, file string) []proposal {
	name, right, bit := s.Text, "u+r", os.FileMode(0o400)
	if s.Kind == grammar.New || s.Kind == grammar.Into {
		if right, bit = "u+w", 0o200; !inventory.Exists(file) {
			name, file = path.Dir(name), filepath.Dir(file)
		}
	}
	if info, err := os.Stat(file); err != nil || !inventory.Owned(info) || info.Mode()&bit != 0 {
		return nil
	}
	return []proposal{q.before(s.Call, "chmod "+right+" "+q.line.Respell(s.Word, asOperand(name)), 1, "%s is yours, but locked", name)}
}

func (q *inquiry) asRoot(call *cmdline.Call, by support) []proposal {
	if !q.installed("sudo") {
		return nil
	}
	first := call.Words[0]
	if slices.Contains(q.shellNames(), first.Text) && inventory.LookPath(q.Names.Path, call.Dir, first.Text) == "" {
		return nil // sudo runs only programs
	}
	// It goes before any assignments, since it would drop them from the environment.
	start := cmdline.Span{Start: call.Start, End: call.Start}
	return []proposal{q.edit(call, start, "sudo ", 1, "it needs root").backed(by)}
}

// redirectAsRoot has tee or cat open a file. The shell opens a redirection, so sudo before the program would not help.
func (q *inquiry) redirectAsRoot(s slot) []proposal {
	call := s.Call
	redirect := call.Redirects[slices.IndexFunc(call.Redirects, func(r cmdline.Redirect) bool { return r.Target.Span == s.Span })]
	rest := strings.TrimSpace(strings.TrimRight(q.line.Text[call.Start:redirect.Start], " ") + q.line.Text[redirect.End:call.End])
	if !strings.HasPrefix(strings.TrimPrefix(q.line.Raw(redirect.Span), "1"), redirect.Op) { // another descriptor
		return nil
	}
	if redirect.Op == "<" {
		return []proposal{q.edit(call, call.Span, "sudo cat "+s.Raw+" | "+rest, 1, "only root may read %s", s.Text)}
	}
	if strings.HasPrefix(redirect.Op, "&") {
		rest += " 2>&1"
	}
	tee := " | sudo tee "
	if strings.HasSuffix(redirect.Op, ">>") {
		tee += "-a "
	}
	return []proposal{q.edit(call, call.Span, rest+tee+s.Raw, 1, "only root may write %s", s.Text)}
}
